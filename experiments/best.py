"""The expert MQM penalty of the MT output that `best` chooses, against a random choice."""

import argparse
import hashlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
from tabulate import tabulate

import refree
from experiments.checkpoints import kept
from experiments.measures import Row, rows_by_pair, score_rows, seeded_sample
from refree.records import Finding
from refree.workflows.best import Weights, agreements, ranking

HUMAN = ("Human", "ref")
RESAMPLES = 1000

Rated = list[tuple[Row, refree.Estimate]]


def candidates(split: str, count: int | None) -> dict[str, list[list[Row]]]:
    """Return the MT systems' rows for each source, by language pair."""
    found = {}
    for pair, rows in rows_by_pair("expert-mqm-spans", split).items():
        by_source: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
        for row in rows:
            if not row["system"].startswith(HUMAN):
                by_source[row["group"], row["source"]].setdefault(row["system"], row)
        groups = [list(own.values()) for own in by_source.values() if len(own) > 1]
        found[pair] = seeded_sample(groups, count or len(groups))
    return found


def with_estimates(model: "refree.Model", groups: list[list[Row]], cache: Path) -> list[Rated]:
    """A few rows are always scored again, so that new weights never meet old estimates."""
    rows = [row for group in groups for row in group]
    probe = score_rows(model, rows[:8], threads=None)
    digest = hashlib.sha256(repr((probe, rows)).encode()).hexdigest()

    def score() -> list[tuple[float | None, float | None, list[tuple[str, str]]]]:
        return [
            (one.score, one.risk, [(found.flag, found.severity) for found in one.findings])
            for one in score_rows(model, rows, threads=None)
        ]

    estimates = (
        refree.Estimate(
            value, None, None, [], risk=risk, findings=[Finding(*one, "") for one in findings]
        )
        for value, risk, findings in kept(cache, f"best-{digest[:16]}", score)
    )
    return [[(row, next(estimates)) for row in group] for group in groups]


def rules(model: "refree.Model") -> dict[str, Callable[[Rated], int]]:
    def weighted(weights: Weights) -> Callable[[Rated], int]:
        def choose(group: Rated) -> int:
            targets = [row["target"] for row, _ in group]
            return ranking(targets, [found for _, found in group], model.scale, weights)[0]

        return choose

    return {
        "best": weighted(Weights()),
        "without agreement": weighted(Weights(agreement=0)),
        "score alone": weighted(Weights(0, 0, 0)),
        "agreement alone": lambda group: agreements([row["target"] for row, _ in group]).argmax(),
        "the experts' choice": lambda group: np.argmin([row["label"] for row, _ in group]),
    }


def gain(groups: list[Rated], choose: Callable[[Rated], int]) -> str:
    """Return how far the mean penalty is below a random choice, with a 95% bootstrap interval."""
    chosen = np.array([group[choose(group)][0]["label"] for group in groups])
    chance = np.array([fmean(row["label"] for row, _ in group) for group in groups])
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    gains = 1 - chosen[draws].mean(axis=1) / chance[draws].mean(axis=1)
    low, high = np.quantile(gains, [0.025, 0.975])
    share = 1 - chosen.mean() / chance.mean()
    return f"{chosen.mean():.2f}, {share:.1%} below {chance.mean():.2f} ({low:.0%} to {high:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("--split", choices=["train", "dev"], default="dev")
    parser.add_argument("--sources", type=int, help="for each language pair; by default all")
    parser.add_argument("--cache", type=Path, default=Path("build/estimates"))
    arguments = parser.parse_args()
    model = refree.load(arguments.model)
    rated = {
        pair: with_estimates(model, groups, arguments.cache)
        for pair, groups in candidates(arguments.split, arguments.sources).items()
    }
    rated["all"] = [group for groups in rated.values() for group in groups]
    table = [
        [name, *(gain(groups, choose) for groups in rated.values())]
        for name, choose in rules(model).items()
    ]
    print(tabulate(table, ["", *(f"{pair}, {len(own)} sources" for pair, own in rated.items())]))


if __name__ == "__main__":
    main()
