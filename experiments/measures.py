"""What the experiments on pretrained models share: samples, scoring and a few measures."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypeVar

import numpy as np
from tabulate import tabulate

import refree
from experiments import datasets
from refree.learning.intervals import COVERAGE

Row = dict[str, Any]
Figures = dict[str, dict[str, float]]
"""By measure, then by language pair or kind of text."""

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Trial:
    """A model, which gets no language codes, and how much of each set it is to score."""

    model: "refree.Model"
    threads: int | None = None
    share: float = 1.0

    def sample(self, items: Sequence[_Item], most: int) -> list[_Item]:
        """Return all the items in a full trial, and else a seeded draw of `share * most`."""
        if self.share >= 1:
            return list(items)
        return seeded_sample(items, round(self.share * most))

    def score(self, rows: Sequence[Row], *, spans: bool = False) -> list[refree.Estimate]:
        return score_rows(self.model, rows, threads=self.threads, spans=spans)


def seeded_sample(items: Sequence[_Item], count: int) -> list[_Item]:
    """A smaller sample is part of every larger one."""
    return random.Random(0).sample(items, len(items))[:count]


def rows_by_pair(name: str, split: str = "dev") -> dict[str, list[Row]]:
    """Read one split of every language pair of a set, such as `mlqe-da`."""
    paths = sorted((datasets.DATA / "qe" / name).glob(f"*.{split}.jsonl.gz"))
    if not paths:
        raise SystemExit(f"{datasets.DATA} has no {split} split of {name}; set REFREE_DATA")
    pairs = [path.name.partition(".")[0] for path in paths]
    return {pair: datasets.rows(f"qe/{name}/{pair}.{split}") for pair in pairs}


def score_rows(
    model: "refree.Model", rows: Sequence[Row], *, threads: int | None, spans: bool = False
) -> list[refree.Estimate]:
    """Score each distinct pair once, since several systems often agree on a translation."""
    pairs = [(row["source"], row["target"]) for row in rows]
    distinct = list(dict.fromkeys(pairs))
    found = dict(zip(distinct, model.score(distinct, spans=spans, threads=threads), strict=True))
    return [found[pair] for pair in pairs]


def risks(estimates: Sequence[refree.Estimate]) -> np.ndarray:
    """A model without `risk` is judged by its score."""
    return np.array([-one.score if one.risk is None else one.risk for one in estimates])


def share_caught(wrong: np.ndarray, right: np.ndarray, false_alarms: float) -> float:
    """Return the share of errors above the risk that so many right translations exceed."""
    return float(np.mean(wrong > np.quantile(right, 1 - false_alarms)))


def winkler(labels: np.ndarray, low: np.ndarray | float, high: np.ndarray | float) -> float:
    """Return the mean interval score: the width, plus a penalty for each miss. Lower is better."""
    missed_by = np.maximum(low - labels, 0) + np.maximum(labels - high, 0)
    return float(np.mean(high - low + 2 / (1 - COVERAGE) * missed_by))


def scale_figures(estimates: Sequence[refree.Estimate], rows: Sequence[Row]) -> dict[str, float]:
    """Compare with ratings from 0 to 100, and with the best constant interval for these rows."""
    labels = np.array([row["label"] for row in rows])
    scores, low, high = np.array([(one.score, one.low, one.high) for one in estimates]).T
    tail = (1 - COVERAGE) / 2
    return {
        "rows": len(rows),
        "median score": float(np.median(scores)),
        "raters' median": float(np.median(labels)),
        "coverage": float(np.mean((low <= labels) & (labels <= high))),
        "Winkler": winkler(labels, low, high),
        "constant's Winkler": winkler(labels, *np.quantile(labels, [tail, 1 - tail])),
    }


def with_mean(by_pair: dict[str, float]) -> dict[str, float]:
    return {**by_pair, "mean": fmean(by_pair.values())}


def print_figures(name: str, figures: Figures) -> None:
    """Measures that have the same columns share a table."""
    tables: dict[tuple[str, ...], list[dict[str, Any]]] = {}
    for measure, by_pair in figures.items():
        tables.setdefault(tuple(by_pair), []).append({name: measure, **by_pair})
    for table in tables.values():
        print(tabulate(table, "keys", floatfmt=".3f"), end="\n\n", flush=True)
