"""Combine the best learners, with weights learned from their out-of-fold predictions."""

from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree.learning.ridge import Linear
from refree.learning.validation import Candidate, Validation

_MOST_MEMBERS = 4
# Each member slows scoring, so it must lower the error by at least this share.
_LEAST_GAIN = 5e-4


@dataclass(frozen=True)
class Stack:
    members: list[Candidate]
    blend: Linear
    predictions: Array
    """Out of fold for the blend as well as for its members."""


def choose_stack(candidates: list[Candidate], validation: Validation) -> Stack:
    """Start from the best candidate, and add others while the cross-validated error falls."""
    best = Stack(candidates[:1], Linear(np.ones(1), 0.0), candidates[0].predictions)
    while validation.tuning.stack and len(best.members) < min(_MOST_MEMBERS, len(candidates)):
        taken = {member.learner.name for member in best.members}
        others = (candidate for candidate in candidates if candidate.learner.name not in taken)
        stacks = (_stack([*best.members, other], validation) for other in others)
        wider = min(stacks, key=lambda stack: validation.error(stack.predictions))
        enough = validation.error(best.predictions) * (1 - _LEAST_GAIN)
        if validation.error(wider.predictions) >= enough:
            break
        best = wider
    return best


def _stack(members: list[Candidate], validation: Validation) -> Stack:
    columns = np.column_stack([member.predictions for member in members])
    labels = validation.labels
    by_median = validation.tuning.criterion == "mae"
    predictions = np.empty(len(labels))
    for held in validation.held_out():
        predictions[held] = _blend(columns[~held], labels[~held], by_median).predict(columns[held])
    predictions = predictions.clip(labels.min(), labels.max())
    return Stack(members, _blend(columns, labels, by_median), predictions)


def _blend(columns: Array, labels: Array, by_median: bool) -> Linear:
    from scipy.optimize import nnls

    weights = nnls(columns - columns.mean(axis=0), labels - labels.mean())[0]
    residuals = labels - columns @ weights
    return Linear(weights, float(np.median(residuals) if by_median else residuals.mean()))
