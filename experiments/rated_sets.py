"""Agreement with human ratings and error spans, on the dev sets."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import f1_score, matthews_corrcoef, roc_auc_score

from experiments.measures import Figures, Row, Trial, risks, rows_by_pair, scale_figures, with_mean
from refree.metrics.regression import pearson, spearman
from training.sets import MISLABELLED_PAIR, is_for_settings

_PEER = "CometKiwi-XL"


class RatedSet(NamedTuple):
    """Sentence ratings, and the correlation by which they are usually reported."""

    column: str
    correlation: Callable[[np.ndarray, np.ndarray], float]
    lower_is_better: bool = False
    rows_a_pair: int = 1000
    """What a trial's share is taken of."""

    def correlate(self, scores: Sequence[float] | np.ndarray, rows: list[Row]) -> float:
        gold = np.array([row[self.column] for row in rows], dtype=float)
        return self.correlation(np.asarray(scores, float), -gold if self.lower_is_better else gold)


RATED_SETS = {
    "mlqe-da": RatedSet("z", pearson),
    "wmt23-da": RatedSet("z", spearman),
    "wmt22-mqm": RatedSet("z", spearman),
    "bio-mqm": RatedSet("label", spearman, lower_is_better=True, rows_a_pair=200),
    "news25-esa": RatedSet("label", spearman, rows_a_pair=120),
    "chat24": RatedSet("label", spearman, rows_a_pair=300),
}
_HALVED = ("news25-esa", "chat24")
_ON_OUR_SCALE = ("mlqe-da", *_HALVED)


def sentence_figures(name: str, trial: Trial) -> Figures:
    """Half of the groups of some sets fit the scale, so only the other half is reported."""
    rated = RATED_SETS[name]
    ours, peers = {}, {}
    all_rows, all_estimates = [], []
    for pair, rows in rows_by_pair(name).items():
        if pair == MISLABELLED_PAIR:
            continue
        reported = [row for row in rows if name not in _HALVED or not is_for_settings(row)]
        sample = trial.sample(reported, rated.rows_a_pair)
        estimates = trial.score(sample)
        ours[pair] = rated.correlate([found.score for found in estimates], sample)
        if "peers" in sample[0]:
            peers[pair] = rated.correlate([row["peers"][_PEER] for row in sample], sample)
        all_rows += sample
        all_estimates += estimates
    figures = {rated.correlation.__name__: with_mean(ours)}
    if peers:
        figures[_PEER] = with_mean(peers)
        figures[f"share of {_PEER}'s"] = {"mean": sum(ours.values()) / sum(peers.values())}
    if name in _ON_OUR_SCALE:
        figures["all rows"] = scale_figures(all_estimates, all_rows)
    return figures


def marked_characters(text: str, spans: Iterable[tuple[int, int]]) -> np.ndarray:
    marked = np.zeros(len(text), dtype=bool)
    for start, end in spans:
        marked[start:end] = True
    return marked


def word_figures(trial: Trial) -> Figures:
    """A space-separated word counts as marked if a span overlaps it."""
    by_pair = {}
    for pair, rows in rows_by_pair("mlqe-pe").items():
        sample = trial.sample(rows, 400)
        gold, found = [], []
        for row, estimate in zip(sample, trial.score(sample, spans=True), strict=True):
            marked = marked_characters(row["target"], ((s.start, s.end) for s in estimate.spans))
            words = re.finditer("[^ ]+", row["target"])
            found += [marked[slice(*word.span())].any() for word in words]
            gold += [tag == "BAD" for tag in row["tags"]]
        by_pair[pair] = matthews_corrcoef(gold, found)
    return {"word MCC": with_mean(by_pair)}


def span_figures(name: str, trial: Trial) -> Figures:
    """A target's character is in error if any rater marked it, whatever the severity."""
    by_pair = {}
    pairs = rows_by_pair(name)
    for pair, rows in pairs.items():
        sample = trial.sample(rows, 1600 // len(pairs))
        gold, found = [], []
        for row, estimate in zip(sample, trial.score(sample, spans=True), strict=True):
            errors = [(s["start"], s["end"]) for s in row["spans"] if s["side"] == "target"]
            gold += marked_characters(row["target"], errors).tolist()
            spans = [(span.start, span.end) for span in estimate.spans]
            found += marked_characters(row["target"], spans).tolist()
        by_pair[pair] = float(f1_score(gold, found))
    return {"F1 over characters": with_mean(by_pair)}


def critical_figures(trial: Trial) -> Figures:
    by_risk, by_score = {}, {}
    for pair, rows in rows_by_pair("mlqe-critical").items():
        sample = trial.sample(rows, 1700)
        estimates, labels = trial.score(sample), [row["label"] for row in sample]
        by_risk[pair] = roc_auc_score(labels, risks(estimates))
        by_score[pair] = roc_auc_score(labels, [-found.score for found in estimates])
    return {"ROC AUC of risk": with_mean(by_risk), "ROC AUC of score": with_mean(by_score)}
