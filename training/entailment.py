"""Fit what `large` adds to `base`: linear heads on a frozen entailment model."""

import random
from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from refree._util.arrays import Array
from refree.neural import encoder_weights
from refree.neural.architecture import ENTAILMENT_CLASSES, Shape, entail, layout
from refree.neural.download import fetch
from refree.neural.encoders import WEIGHTS
from refree.neural.entailment import joined_ids
from refree.neural.subwords import Subwords
from training.examples import Example, Family, share_of, standard
from training.fitting import widen_ranges
from training.network import TorchOperations
from training.sets import EXPERT
from training.validation import known

SHAPE = Shape("xnli", layers=24, layers_apart=0, matched_layers=(12, 16, 20))

_ROWS_FOR_RANGES = 160
_ROWS_A_BATCH = 8
_FOLDS = 5
_RIDGE_PENALTY = 10_000
_LOGISTIC_PENALTY = 10_000
_LOGIT_EMPHASIS = 20


def measure_ranges(
    families: Sequence[Family], subwords: Subwords, words: Array, device: str
) -> dict[str, Array]:
    """Return the ranges within which scoring rounds the inputs of each product."""
    examples = [family[-1] for family in random.Random(0).sample(families, _ROWS_FOR_RANGES)]
    examples.sort(key=lambda one: len(joined_ids(subwords, one.source, one.target)))
    public = encoder_weights.read_layers(fetch(SHAPE.encoder, WEIGHTS), SHAPE.layers)
    ops = TorchOperations({}, public, device)
    batches = (
        batch_of(examples[start : start + _ROWS_A_BATCH], subwords)
        for start in range(0, len(examples), _ROWS_A_BATCH)
    )
    widen_ranges(ops, partial(entail, ops, SHAPE), batches, words)
    return ops.arrays()


def batch_of(examples: Sequence[Example], subwords: Subwords) -> dict[str, Array]:
    rows = [joined_ids(subwords, example.source, example.target) for example in examples]
    lengths = np.array([len(row) for row in rows])
    ids = np.array([np.pad(row, (0, lengths.max() - len(row))) for row in rows])
    # Padding has no place within a side, and nothing that is rounded depends on places.
    with np.errstate(divide="ignore", invalid="ignore"):
        return {"ids": ids, **layout(ids.shape[1], lengths, lengths)}


def fit_heads(features: Array, examples: Sequence[Example]) -> tuple[Array, Array]:
    """Return the heads, and each row's outputs by heads that did not see its source."""
    mean = features.mean(axis=0)
    scales = _feature_weights(features.shape[1]) / features.std(axis=0)
    scaled = (features - mean) * scales
    quality, risk = _quality_labels(examples), known(examples, "risk")
    risk[[example.kind == "mlqe" for example in examples]] = np.nan
    critical = known(examples, "critical")
    risk = np.where(np.isnan(critical), risk, critical)

    def fit(rows: Array) -> Array:
        rated, judged = rows & ~np.isnan(quality), rows & ~np.isnan(risk)
        ridge = Ridge(alpha=_RIDGE_PENALTY).fit(scaled[rated], quality[rated])
        logistic = LogisticRegression(C=1 / _LOGISTIC_PENALTY, max_iter=300)
        logistic.fit(scaled[judged], risk[judged] > 0.5)
        weights = np.column_stack([ridge.coef_, logistic.coef_[0]]) * scales[:, None]
        intercepts = np.array([ridge.intercept_, logistic.intercept_[0]]) - mean @ weights
        return np.vstack([weights, intercepts])

    folds = np.array([int(_FOLDS * share_of(one.group or one.source)) for one in examples])
    out_of_fold = np.empty((len(examples), 2))
    for fold in range(_FOLDS):
        heads = fit(folds != fold)
        out_of_fold[folds == fold] = features[folds == fold] @ heads[:-1] + heads[-1]
    return fit(folds >= 0).astype(np.float32), out_of_fold


def _feature_weights(count: int) -> Array:
    """The few logits say more than any other feature, so they are penalised less."""
    weights = np.ones(count, np.float32)
    weights[-ENTAILMENT_CLASSES:] = _LOGIT_EMPHASIS
    return weights


def _quality_labels(examples: Sequence[Example]) -> Array:
    """Put assessments, MQM penalties, human translations and plain failures on one scale."""
    labels = np.full(len(examples), np.nan)
    for index, example in enumerate(examples):
        if example.kind in EXPERT.values():
            labels[index] = standard(90) - 0.7 * example.bounds["mqm"][0]
        elif example.kind in ("mlqe", "good", "failure"):
            labels[index] = example.bounds["assessment"][0]
    return labels
