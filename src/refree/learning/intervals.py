"""Prediction intervals: split conformal for trained models, and quantiles for pretrained ones."""

import math
from dataclasses import dataclass, replace

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Floats, require
from refree._util.storage import stored
from refree.learning.projection import Projection
from refree.learning.ridge import Linear, fit_ridge

COVERAGE = 0.9
_LEAST_WIDTH_SHARE = 0.3
# The score is one column among hundreds but often says most, so it is penalised less.
_SCORE_EMPHASIS = 10.0
# The score and its square.
_SCORE_COLUMNS = 2


@stored("intervals")
@dataclass(frozen=True)
class Intervals:
    """A linear model of the absolute error, and the multiple of it that covers 90% of rows."""

    projection: Projection
    score_mean: float
    score_deviation: float
    expected_error: Linear
    least_error: float
    multiple: float = 1.0

    def validate(self) -> None:
        require(
            self.expected_error.accepts(self.projection.dimensions + _SCORE_COLUMNS)
            and self.score_deviation > 0
            and min(self.least_error, self.multiple) >= 0,
            "the intervals' parts do not fit each other",
        )

    def accepts_features(self, columns: int) -> bool:
        return self.projection.accepts(columns)

    def bounds(self, matrix: Array, scores: Array) -> tuple[Array, Array]:
        margins = self.half_widths(matrix, scores)
        return scores - margins, scores + margins

    def half_widths(self, matrix: Array, scores: Array) -> Array:
        inputs = _inputs(self.projection(matrix), scores, self.score_mean, self.score_deviation)
        return self.multiple * np.maximum(self.expected_error.predict(inputs), self.least_error)

    def calibrated(self, matrix: Array, scores: Array, labels: Array) -> "Intervals":
        """Set the multiple on rows that neither the scores' model nor this one has seen."""
        ratios = np.sort(np.abs(labels - scores) / self.half_widths(matrix, scores))
        rank = min(math.ceil((len(ratios) + 1) * COVERAGE), len(ratios))
        return replace(self, multiple=self.multiple * float(ratios[rank - 1]))


@stored("quantile-intervals")
@dataclass(frozen=True, eq=False)
class QuantileIntervals:
    """The labels' 5th and 95th percentiles as curves over the score, so not symmetric."""

    knots: Floats
    lows: Floats
    highs: Floats

    def validate(self) -> None:
        require(
            len(self.knots) == len(self.lows) == len(self.highs) > 1
            and (np.diff(self.knots) > 0).all(),
            "the intervals' curves do not fit their knots",
        )

    def accepts_features(self, columns: int) -> bool:
        return True

    def bounds(self, matrix: Array, scores: Array) -> tuple[Array, Array]:
        lows, highs = (np.interp(scores, self.knots, ends) for ends in (self.lows, self.highs))
        return np.minimum(lows, scores), np.maximum(highs, scores)


def fit_intervals(projection: Projection, matrix: Array, scores: Array, labels: Array) -> Intervals:
    """Learn the widths from out-of-fold scores."""
    errors = np.abs(labels - scores)
    centre = float(labels.mean()), float(labels.std()) or 1.0
    expected = fit_ridge(_inputs(projection(matrix), scores, *centre), errors)
    least = max(_LEAST_WIDTH_SHARE * float(errors.mean()), 1e-6 * centre[1])
    return Intervals(projection, *centre, expected, least)


def _inputs(scaled: Array, scores: Array, mean: float, deviation: float) -> Array:
    standard = (scores - mean) / deviation
    return np.column_stack([scaled, _SCORE_EMPHASIS * standard, _SCORE_EMPHASIS * standard**2])
