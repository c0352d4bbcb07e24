"""The held-out rows on which a network is calibrated, and its figures on them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import roc_auc_score

from refree._util.arrays import Array
from training.examples import Example, Family
from training.pooling import SYNTHETIC_FAMILIES

FAMILIES = {
    "mlqe": 2400,
    "mqm": 500,
    "bio": 400,
    "critical": 700,
    "wmt23-da": 600,
    "wmt22-mqm": 400,
    "good": 500,
    "edited": 700,
    "substituted": 80,
    "near sentence": 200,
    "near string": 300,
    "paraphrase": 100,
    "lost sentence": 40,
    "failure": 150,
}
"""The most of each kind."""
_RANKED_KINDS = ("mlqe", "mqm", "bio", "wmt23-da", "wmt22-mqm")


def validation_rows(held_out: Sequence[Family]) -> list[Example]:
    draw = random.Random(0)
    chosen = []
    for kind, count in FAMILIES.items():
        own = [family for family in held_out if family[0].kind == kind]
        chosen += draw.sample(own, min(count, len(own)))
    draw.shuffle(chosen)
    return [example for family in chosen for example in family]


def known(examples: Sequence[Example], output: str) -> Array:
    """Return the lower bound of each example's label for a sentence output, or NaN."""
    return np.array([example.bounds.get(output, [np.nan])[0] for example in examples], float)


def is_synthetic(examples: Sequence[Example]) -> Array:
    return np.array([example.kind in SYNTHETIC_FAMILIES for example in examples])


def summary(examples: Sequence[Example], scores: Array, risks: Array) -> dict[str, float]:
    """Return Pearson for MLQE, Spearman for other ratings, and the ROC AUC of `risk`."""
    by_pair = defaultdict(list)
    for index, example in enumerate(examples):
        by_pair[example.kind, example.pair].append(index)
    labels = np.array([example.label for example in examples])
    found = defaultdict(list)
    for (kind, _), rows in sorted(by_pair.items()):
        if kind in _RANKED_KINDS and len(set(labels[rows])) > 1:
            correlation = pearsonr if kind == "mlqe" else spearmanr
            found[kind].append(correlation(scores[rows], labels[rows])[0])
        elif kind == "critical":
            found[kind].append(roc_auc_score(-labels[rows], risks[rows]))
    figures = {kind: fmean(values) for kind, values in found.items()}

    kinds = np.array([example.kind for example in examples])
    is_wrong = known(examples, "risk") == 1
    for kind in ("edited", "near sentence", "near string"):
        if (kinds == kind).any():
            figures[kind] = roc_auc_score(is_wrong[kinds == kind], risks[kinds == kind])
    return figures
