"""Accuracy of pretrained models on the dev sets, given no language codes."""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import matthews_corrcoef, roc_auc_score
from tabulate import tabulate

import refree
from experiments import datasets
from refree.metrics.regression import pearson, spearman

Row = dict[str, Any]
Scorer = Callable[..., list[refree.Estimate]]
Figures = dict[str, dict[str, float]]
"""By measure, then by language pair."""


class RatedSet(NamedTuple):
    """Sentence ratings, and the correlation by which they are usually reported."""

    column: str
    correlation: Callable[[np.ndarray, np.ndarray], float]
    lower_is_better: bool = False

    def correlate(self, scores: Sequence[float] | np.ndarray, rows: list[Row]) -> float:
        gold = np.array([row[self.column] for row in rows], dtype=float)
        return self.correlation(np.asarray(scores, float), -gold if self.lower_is_better else gold)


RATED_SETS = {
    "mlqe-da": RatedSet("z", pearson),
    "wmt23-da": RatedSet("z", spearman),
    "wmt22-mqm": RatedSet("z", spearman),
    "bio-mqm": RatedSet("label", spearman, lower_is_better=True),
}


def rows_by_pair(name: str, split: str = "dev") -> dict[str, list[Row]]:
    """Read one split of every language pair of a set, such as `mlqe-da`."""
    paths = sorted((datasets.DATA / "qe" / name).glob(f"*.{split}.jsonl.gz"))
    if not paths:
        raise SystemExit(f"{datasets.DATA} has no {split} split of {name}; set REFREE_DATA")
    pairs = [path.name.partition(".")[0] for path in paths]
    return {pair: datasets.rows(f"qe/{name}/{pair}.{split}") for pair in pairs}


def with_mean(by_pair: dict[str, float]) -> dict[str, float]:
    return {**by_pair, "mean": fmean(by_pair.values())}


def print_figures(name: str, figures: Figures) -> None:
    table = [{name: measure, **by_pair} for measure, by_pair in figures.items()]
    print(tabulate(table, "keys", floatfmt=".3f"), end="\n\n", flush=True)


def score_rows(
    model: "refree.Model", rows: list[Row], *, threads: int | None, spans: bool = False
) -> list[refree.Estimate]:
    """Score each distinct pair once, since several systems often agree on a translation."""
    pairs = [(row["source"], row["target"]) for row in rows]
    distinct = list(dict.fromkeys(pairs))
    found = dict(zip(distinct, model.score(distinct, spans=spans, threads=threads), strict=True))
    return [found[pair] for pair in pairs]


def sentence_figures(name: str, score: Scorer) -> Figures:
    rated = RATED_SETS[name]
    correlations, covered = {}, {}
    for pair, rows in rows_by_pair(name).items():
        estimates = score(rows)
        correlations[pair] = rated.correlate([found.score for found in estimates], rows)
        covered[pair] = [
            found.low <= row["label"] <= found.high
            for found, row in zip(estimates, rows, strict=True)
        ]
    figures = {rated.correlation.__name__: with_mean(correlations)}
    # The intervals are on the scale of this set's raw assessments.
    if name == "mlqe-da":
        figures["coverage"] = {
            **with_mean({pair: fmean(hits) for pair, hits in covered.items()}),
            "all rows": fmean(hit for hits in covered.values() for hit in hits),
        }
    return figures


def marked_words(target: str, spans: Iterable[Any]) -> list[bool]:
    """Say for each space-separated word whether a span overlaps it."""
    marked = np.zeros(len(target), dtype=bool)
    for span in spans:
        marked[span.start : span.end] = True
    return [bool(marked[slice(*word.span())].any()) for word in re.finditer("[^ ]+", target)]


def word_figures(score: Scorer) -> Figures:
    by_pair = {}
    for pair, rows in rows_by_pair("mlqe-pe").items():
        words = [
            (tag == "BAD", marked)
            for found, row in zip(score(rows, spans=True), rows, strict=True)
            for tag, marked in zip(
                row["tags"], marked_words(row["target"], found.spans), strict=True
            )
        ]
        by_pair[pair] = matthews_corrcoef(*np.transpose(words))
    return {"word MCC": with_mean(by_pair)}


def critical_figures(score: Scorer) -> Figures:
    by_pair = {
        pair: roc_auc_score([row["label"] for row in rows], [-found.score for found in score(rows)])
        for pair, rows in rows_by_pair("mlqe-critical").items()
    }
    return {"ROC AUC": with_mean(by_pair)}


PARTS: dict[str, Callable[[Scorer], Figures]] = {
    **{name: partial(sentence_figures, name) for name in RATED_SETS},
    "mlqe-pe": word_figures,
    "mlqe-critical": critical_figures,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL", help="base, lite or a folder")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    for name in given.models:
        score = partial(score_rows, refree.load(name), threads=given.threads)
        for part in given.only:
            print_figures(f"{name}, {part}", PARTS[part](score))


if __name__ == "__main__":
    main()
