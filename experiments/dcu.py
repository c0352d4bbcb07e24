"""The DCU paper's Table 1, its future work, and what each of its feature groups adds.

English-Spanish needs Debian's apertium-eng-spa, and German-English the extra `neural`.
"""

import argparse
import logging
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from experiments.checkpoints import kept
from experiments.dcu_sets import ALL, GROUPS, NAMES, Features, features_of
from refree._util.threads import one_blas_thread
from refree.learning.estimator import fit_estimator
from refree.learning.feature_table import FeatureTable
from refree.learning.learners import LEARNERS
from refree.learning.projection import TrainingSet
from refree.learning.splits import calibration_rows
from refree.learning.validation import Tuning, Validation
from refree.metrics.regression import mae, rmse
from refree.model.recipes import load_recipe
from refree.scale import Scale

_TARGET = r"quest(17|30)\.10(02|07|08|12|13|14|15|75|78|81|84|90|91)"
_RTM = "|".join(rf"{family}\." for family in load_recipe("rtm").families)
SYSTEMS = {
    "Baseline 17, LR+SVR": ("quest17", "dcu-mixed", "lr+svr"),
    "ALL, LR+SVR": (ALL, "dcu-mixed", "lr+svr"),
    "ALL, LR>0.5+SVR": (ALL, "dcu-mixed", "lr0.5+svr"),
    "dcu-target": (_TARGET, "dcu-target", None),
    "dcu-mixed": (ALL, "dcu-mixed", None),
    "dcu-svr": (ALL, "dcu-svr", None),
    "quest17": ("quest17", "quest17", None),
    "quest47": ("quest", "quest47", None),
    "rtm": (_RTM, "rtm", None),
    "rtm-dcu": (f"{_RTM}|{ALL}", "rtm-dcu", None),
}
"""Columns, the recipe that tunes them, and any other learner. The first five are Table 1."""


def system(data: Features, columns: str, recipe: str, learner: str | None) -> dict[str, Any]:
    data, tuning = data.only(columns), load_recipe(recipe).tuning
    learners = [learner] if learner else [name for name in tuning.learners if name != "wording"]
    rows = data.labels, data.groups, calibration_rows(data.groups, 0), Scale.of(data.labels, False)
    estimator, report, _ = fit_estimator(
        FeatureTable(data.train), data.names, *rows, replace(tuning, learners=learners)
    )
    return {
        "cv": report["cross_validated"],
        "dev": estimator.predict(FeatureTable(data.dev))[0].tolist(),
    }


def svr(data: Features, grid: str) -> list[float]:
    """Tune SVR in QuEst's three folds, on its grid or on ours, and score the dev rows."""
    table, learner = FeatureTable(data.train), LEARNERS["svr"]
    validation = Validation(
        table, data.labels, data.groups, Tuning(["svr"], folds=3, criterion="mae")
    )
    everything = TrainingSet(table, data.labels, np.ones(len(table), bool))
    if grid == "ours":
        settings = validation.candidates()[0].settings
    else:
        # QuEst's values are absolute, and refree's are relative to the spread of the data.
        spread, columns = data.labels.std(), everything.scaling.dimensions
        grid_values = product((1e-4, 1e-2), (1, 10), (0.1, 0.2))
        options = (
            {"gamma": g * columns, "c": c / spread, "epsilon": e / spread}
            for g, c, e in grid_values
        )
        settings = min(options, key=lambda own: validation.error(validation.predict(learner, own)))
    scores = learner.fit(everything, settings, 0).predict(FeatureTable(data.dev))
    return scores.clip(data.labels.min(), data.labels.max()).tolist()


def gain(data: Features, before: Any, after: Any) -> str:
    """Return the fall in MAE in percent, with its 95% interval over resampled sources."""
    errors = [
        np.bincount(data.dev_groups, np.abs(data.dev_labels - one)) for one in (before, after)
    ]
    samples = np.random.default_rng(0).integers(len(errors[0]), size=(2000, len(errors[0])))
    falls = 100 * (1 - errors[1][samples].sum(axis=1) / errors[0][samples].sum(axis=1))
    low, high = np.quantile(falls, [0.025, 0.975])
    return f"{100 * (1 - errors[1].sum() / errors[0].sum()):+.1f} ({low:+.1f}, {high:+.1f})"


def compare_systems(name: str, data: Features, work: Path) -> None:
    runs = {
        key: kept(work, f"{name}-system-{n}", partial(system, data, *SYSTEMS[key]))
        for n, key in enumerate(SYSTEMS)
    }
    middle = np.full(len(data.dev), np.round(np.median(data.labels)))
    runs[f"always {middle[0]:g}"] = {"cv": {}, "dev": middle}
    baseline, rows = np.round(runs["quest17"]["dev"]), []
    for key, run in runs.items():
        scores = np.array(run["dev"])
        errors = [
            metric(own, data.dev_labels)
            for own in (scores, scores.round())
            for metric in (rmse, mae)
        ]
        rows.append(
            [
                key,
                *map(run["cv"].get, ("rmse", "mae")),
                *errors,
                gain(data, baseline, scores.round()),
            ]
        )
    headers = [
        name,
        "CV RMSE",
        "CV MAE",
        "RMSE",
        "MAE",
        "rounded RMSE",
        "rounded MAE",
        "gain on quest17, rounded",
    ]
    print(tabulate(rows, headers, "github", floatfmt=".3f"), end="\n\n", flush=True)


def ablate(name: str, data: Features, work: Path) -> None:
    def scores(key: object, columns: str, grid: str) -> list[float]:
        return kept(work, f"{name}-{grid}-{key}", partial(svr, data.only(columns), grid))

    baselines = {grid: scores("baseline", "quest17", grid) for grid in ("narrow", "ours")}
    rows = [
        [
            "MAE of quest17",
            *(f"{mae(np.array(s), data.dev_labels):.4f}" for s in baselines.values()),
        ]
    ]
    for key, (title, columns) in enumerate({**GROUPS, "All of the paper's": ALL}.items()):
        if data.only(columns).names:
            gains = (
                gain(data, own, scores(key, f"quest17|{columns}", grid))
                for grid, own in baselines.items()
            )
            rows.append([title, *gains, data.milliseconds.get(columns)])
    print(
        tabulate(rows, [name, "narrow", "ours", "ms a row"], "github", floatfmt=".2f"),
        end="\n\n",
        flush=True,
    )


def beside_base(name: str, data: Features, work: Path) -> None:
    """Choose for `auto`: the cross-validated error on the training rows with each group added."""

    def error(columns: str) -> float:
        own = data.only(f"{_RTM}|surface|pretrained|{columns}")
        table = FeatureTable(own.train, prior=own.names.index("pretrained.score"))
        validation = Validation(table, own.labels, own.groups, Tuning(["ridge", "prior+ridge"]))
        return validation.error(validation.candidates()[0].predictions)

    groups = {"auto": "$", **GROUPS, "All of the paper's": ALL}
    errors = {
        title: kept(work, f"{name}-auto-{n}", partial(error, groups[title]))
        for n, title in enumerate(groups)
    }
    rows = [[title, value, 100 * (1 - value / errors["auto"])] for title, value in errors.items()]
    print(
        tabulate(rows, [name, "CV RMSE", "gain %"], "github", floatfmt=".4f"),
        end="\n\n",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument(
        "--wmt14", type=Path, help="task 1.1's en-de_{source,target,score}.{training,test}"
    )
    parser.add_argument("--work", type=Path, default=Path("build/dcu"))
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    with one_blas_thread():
        for name in ["wmt14"] if given.wmt14 else given.sets:
            data = features_of(name, given.work, given.wmt14)
            ablate(name, data, given.work)
            if "pretrained.score" in data.names:
                beside_base(name, data, given.work)
            if name in ("mqm", "wmt12", "wmt14"):
                compare_systems(name, data, given.work)


if __name__ == "__main__":
    main()
