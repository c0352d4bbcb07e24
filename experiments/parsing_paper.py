"""Tables 2 to 6 and Figures 3 and 4 of Biçici (2016), on open treebanks or the Penn Treebank.

By default the parsers learn from GUM's training split. The predictors learn from two thirds of its
dev split, taken in runs of 25 sentences, or from a fifth of those. The last third is the test in
domain, and MASC the one outside it.
"""

import argparse
import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

import refree
from experiments.checkpoints import kept
from experiments.parses import Output, Rows, read
from refree.learning.learners import COLUMN_LEARNERS
from refree.metrics.regression import measure
from refree.model.recipes import load_recipe
from refree.syntax.trees import BRACKETS, Parses
from refree.syntax.trees.shape import Shapes

SETTINGS = {"Text": "rtm-text", "Text+CCL": "rtm-ccl", "Text+CCL+Tree": "rtm-tree"}
TRAINING, TESTS = ("small", "large"), ("in domain", "out of domain")
METRICS = ("pearson", "rmse", "mae", "rae", "maer", "mraer")
_LEARNERS = [name for name in COLUMN_LEARNERS if name != "boosting"]


@dataclass(frozen=True)
class Data:
    treebank: list[Path]
    parses: dict[str, dict[str, Rows]]
    """By parser, and then by part."""


def open_data(work: Path) -> Data:
    parses = {}
    for parser, name in (("CCL", "ccl"), ("PCFG", "stanford"), ("CJ", "bllip")):
        gum, masc = Output("gum", name).rows(work), Output("masc", name, "gum").rows(work)
        runs = [gum[start : start + 25] for start in range(0, len(gum), 25)]
        large = [run for number, run in enumerate(runs) if number % 3 < 2]
        parts = [[row for run in part for row in run] for part in (large[::5], large, runs[2::3])]
        parses[parser] = dict(zip(TRAINING + TESTS, [*parts, masc], strict=True))
    return Data([Output("gum", "").treebank], parses)


def penn_data(folder: Path, outputs: Path | None) -> Data:
    """`folder` holds wsj/ and brown/. `outputs` holds a third parser's trees for each part."""

    def sections(*numbers: int) -> list[Path]:
        return [path for n in numbers for path in sorted(folder.glob(f"wsj/{n:02}/*.mrg"))]

    treebank, brown = sections(*range(2, 22)), sorted(folder.glob("brown/*/*.mrg"))
    parts = read(sections(24)), read(sections(0, 1, 22, 24)), read(sections(23)), read(brown)[9::10]
    gold, parses = dict(zip(TRAINING + TESTS, parts, strict=True)), {}
    for name in ("CCL", "PCFG"):
        parser = refree.train_parser(name.lower(), treebank)
        parses[name] = {part: list(parser.parse(rows)) for part, rows in gold.items()}
    if outputs:
        parses["CJ"] = {
            part: [
                parse | {"gold": true["target"]}
                for parse, true in zip(read(outputs / f"{part.split()[0]}.mrg"), rows, strict=True)
            ]
            for part, rows in gold.items()
        }
    return Data(treebank, parses)


def measure_of(parser: str) -> str:
    return "unlabelled-f1" if parser == "CCL" else "f1"


def fit_and_test(data: Data, size: str, setting: str, parser: str) -> dict[str, Any]:
    """As in the paper: one learner and no stack, with interpretants selected for the tests too."""
    parts, recipe = data.parses[parser], load_recipe(SETTINGS[setting])
    recipe = replace(recipe, tuning=replace(recipe.tuning, learners=_LEARNERS, stack=False))
    truth = {"gold_column": "gold", "measure": measure_of(parser)}
    upcoming = [row["source"] for test in TESTS for row in parts[test]]
    model = refree.train(
        parts[size], recipe=recipe, treebank=data.treebank, for_text=upcoming, **truth
    )
    found = {"member": model.training["members"][0], "top": model.training["top_features"][:2]}
    for test in TESTS:
        scores = [estimate.score for estimate in model.score(parts[test])]
        found[test] = scores, list(refree.label(parts[test], **truth))
    return found


def baselines(data: Data) -> Iterator[list[Any]]:
    for part in TRAINING + TESTS:
        totals = [
            refree.summarise(parts[part], gold_column="gold", measure=measure_of(parser))["all"]
            for parser, parts in data.parses.items()
        ]
        yield [part, totals[0]["sentences"], *(total["f1"] for total in totals)]


def shapes(data: Data) -> Iterator[dict[str, Any]]:
    sets = {"treebank": (read(data.treebank), "target")}
    for test in TESTS:
        sets[test] = data.parses["CCL"][test], "gold"
        sets |= {f"{test}, {name}": (parts[test], "target") for name, parts in data.parses.items()}
    for name, (rows, column) in sets.items():
        trees = Parses.read(*([row[key] for row in rows] for key in ("source", column)), BRACKETS)
        found = Shapes(trees.brackets).statistics()
        yield {"": name} | {key: values[found["numB"] > 0].mean() for key, values in found.items()}


def draw(runs: dict[str, Any], test: str, path: Path) -> None:
    """Plot each parser's errors against the prediction, with their distribution below."""
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(4, len(runs), figsize=(10, 8), height_ratios=[2, 1, 2, 1])
    for column, (parser, run) in zip(axes.T, runs.items(), strict=True):
        scores, labels = map(np.array, run[test])
        errors = np.abs(scores - labels)
        relative = errors / np.maximum(labels, errors.mean() / 2)
        column[0].set_title(parser)
        for (dots, bars), values, name in zip(
            column.reshape(2, 2),
            (errors, relative),
            ("absolute error", "relative error"),
            strict=True,
        ):
            dots.scatter(scores, values, s=4, alpha=0.4)
            dots.set(
                xlabel="predicted F1",
                ylabel=name,
                yscale="symlog" if values.max() > 1 else "linear",
            )
            bars.hist(np.minimum(values, 2), bins=40)
            bars.set(xlabel=name, ylabel="sentences")
    figure.tight_layout()
    figure.savefig(path, dpi=70)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--penn", type=Path, help="Treebank 3's folder parsed/mrg")
    options.add_argument("--cj", type=Path, help="with --penn: small, large, in and out .mrg")
    options.add_argument("--work", type=Path, default=Path("build/parsing"))
    given = options.parse_args()
    logging.disable(logging.WARNING)
    data = penn_data(given.penn, given.cj) if given.penn else open_data(given.work)
    work = given.work / ("penn" if given.penn else "open")

    def show(title: str, rows: Any, headers: Any) -> None:
        print(f"\n{title}\n\n{tabulate(rows, headers, 'github', floatfmt='.3f')}", flush=True)

    show("Table 2: bracketing F1", baselines(data), ["", "sentences", *data.parses])
    show("Table 3: tree shapes", shapes(data), "keys")
    runs = {
        key: kept(work, "-".join(key), partial(fit_and_test, data, *key))
        for key in product(TRAINING, SETTINGS, data.parses)
    }
    for number, test in enumerate(TESTS):
        rows = [
            [*key, run["member"]["learner"], run["member"]["dimensions"], *map(found.get, METRICS)]
            for key, run in runs.items()
            for found in [measure(*map(np.array, run[test]))]
        ]
        headers = ["training", "setting", "parser", "model", "dim", *METRICS]
        show(f"Table {4 + number}: {test}", rows, headers)
        best = {parser: runs["large", "Text+CCL+Tree", parser] for parser in data.parses}
        draw(best, test, work / f"figure-{3 + number}.png")
    top = (
        [parser, setting, *(f"{one['name']} {one['pearson']:.2f}" for one in run["top"])]
        for (size, setting, parser), run in runs.items()
        if size == "large"
    )
    show("Table 6: the top two features, with their correlation", sorted(top), ["", "", 1, 2])
    print(f"\nFigures 3 and 4 are in {work}.")


if __name__ == "__main__":
    main()
