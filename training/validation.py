"""Figures on held-out training rows, by which designs are compared."""

from typing import Any

import numpy as np
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import matthews_corrcoef

from training.sets import UNSEEN
from training.tensors import Array, Tensors

KINDS = ("mlqe", "mqm", "critical", *UNSEEN)


def by_pair(scores: Array, examples: Tensors, rows: Array, kind: str) -> dict[str, float]:
    """Return Pearson for assessments of MLQE and Spearman for other labels."""
    measure, found = pearsonr if kind == "mlqe" else spearmanr, {}
    for pair in np.unique(examples.pairs[rows][examples.kinds[rows] == kind]):
        own = (examples.kinds[rows] == kind) & (examples.pairs[rows] == pair)
        found[str(pair)] = float(measure(scores[own], examples.labels[rows][own])[0])
    return found


def summary(scores: Array, examples: Tensors, rows: Array) -> dict[str, float]:
    return {kind: np.mean(list(by_pair(scores, examples, rows, kind).values())) for kind in KINDS}


def best_threshold(probabilities: Array, bad: Array, pairs: Array) -> tuple[float, float]:
    """Return the one threshold with the highest mean MCC over pairs, and that MCC."""

    def mean_mcc(threshold: float) -> Any:
        marked = probabilities > threshold
        return np.mean([matthews_corrcoef(bad[own] > 0, marked[own]) for own in masks])

    masks = [pairs == pair for pair in np.unique(pairs)]
    mcc, threshold = max((mean_mcc(t), t) for t in np.arange(0.2, 0.65, 0.025))
    return round(float(threshold), 3), float(mcc)


def held_out_rows(examples: Tensors) -> Array:
    """Return every held-out assessment of MLQE, and half of the other kinds, to save time."""
    wanted = (examples.kinds == "mlqe") | (examples.indices % 2 == 0)
    return np.flatnonzero(examples.held_out & np.isin(examples.kinds, KINDS) & wanted)
