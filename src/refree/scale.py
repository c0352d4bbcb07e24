"""The range and direction of a set of labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from refree._util.arrays import Array
from refree._util.schema import require
from refree._util.storage import stored

_SIGNIFICANT_DIGITS = 6


@stored("scale")
@dataclass(frozen=True)
class Scale:
    """What labels looked like, and which end is the good one."""

    lowest: float
    highest: float
    mean: float
    deviation: float
    lower_is_better: bool

    def validate(self) -> None:
        require(0 < self.highest - self.lowest < np.inf, "its scale has no range")

    @classmethod
    def of(cls, labels: Array, lower_is_better: bool) -> Self:
        summary = (labels.min(), labels.max(), labels.mean(), labels.std())
        lowest, highest, mean, deviation = map(float, summary)
        return cls(lowest, highest, mean, deviation, lower_is_better)

    @property
    def worst(self) -> float:
        return self.highest if self.lower_is_better else self.lowest

    @property
    def direction(self) -> str:
        return "lower is better" if self.lower_is_better else "higher is better"

    @cached_property
    def decimals(self) -> int:
        """A score's digits past these are rounding noise, which varies with its row's batch."""
        return _SIGNIFICANT_DIGITS - int(np.ceil(np.log10(self.highest - self.lowest)))

    def at(self, share: float) -> float:
        """Return the value that lies this share of the way from the worst to the best."""
        span = self.highest - self.lowest
        return self.worst + share * (-span if self.lower_is_better else span)

    def share(self, value: float) -> float:
        """Return how far a value lies on the way from the worst to the best."""
        return abs(value - self.worst) / (self.highest - self.lowest)

    def reaches(self, score: float, threshold: float) -> bool:
        """Tell whether a score is at least as good as the threshold."""
        return score <= threshold if self.lower_is_better else score >= threshold

    def clip(self, values: ArrayLike) -> Array:
        return np.clip(values, self.lowest, self.highest)

    def could_hold(self, values: Array) -> bool:
        """Tell whether values can be on this scale.

        They are not if a quarter lie far outside it, as 0-100 does against 0-1; if nearly all lie
        outside it, as 0-1 does against 1-5; or if they huddle in a far corner of it, as 0-1 does
        against 0-100.
        """
        span, excess = self.highest - self.lowest, np.abs(values - self.clip(values))
        outside = (excess > span / 2).mean() > 0.25 or (excess > 0).mean() > 0.8
        huddled = len(values) >= 10 and 0 < np.ptp(values) < span / 15
        far = abs(values.mean() - self.mean) > 1.25 * self.deviation
        return not (outside or (huddled and far))
