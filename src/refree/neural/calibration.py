"""From a network's outputs for a pair of sentences to a score on raters' scale and a risk."""

from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Floats, require
from refree._util.storage import stored

MAJOR_ERROR_SCORE = 33
"""What raters give a translation with a major error."""
_FAULTLESS_SCORE = 95


@stored("network-calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    risk_blend: Floats
    """The weight of each sentence output in the log-odds of `risk`, and then the intercept."""
    length_weight: float
    """Added to the blended score for each unit of the log of the pair's subwords."""
    blended_knots: Floats
    score_knots: Floats
    """A rising curve through these points puts the blended score on raters' scale."""
    risk_share: float
    """How far a certain error pulls a score towards `MAJOR_ERROR_SCORE`."""
    worst_share: float
    """How far a sentence with a certain error pulls its paragraph's score towards its own."""

    def validate(self) -> None:
        require(
            len(self.blended_knots) == len(self.score_knots) > 1
            and (np.diff(self.blended_knots) > 0).all()
            and 0 <= self.score_knots.min() <= self.score_knots.max() <= 100
            and 0 <= self.risk_share <= 1
            and 0 <= self.worst_share <= 1,
            "the network's calibration is not a rising curve from 0 to 100",
        )

    def risks(self, outputs: Array) -> Array:
        """Return the probability of a major error of meaning, for each row of sentence outputs."""
        return sigmoid(outputs @ self.risk_blend[:-1] + self.risk_blend[-1])

    def scores(self, blended: Array, risks: Array, subwords: Array) -> Array:
        corrected = blended + self.length_weight * np.log(subwords)
        scores = np.interp(corrected, self.blended_knots, self.score_knots)
        # A small risk says little about quality, and would only disturb the ranking.
        return scores - self.risk_share * risks**2 * np.maximum(scores - MAJOR_ERROR_SCORE, 0)

    def of_paragraph(self, scores: Array, risks: Array, subwords: Array) -> tuple[float, float]:
        """Combine its sentences: their mean score less part of the worst, and the top risk."""
        typical = np.average(scores, weights=subwords)
        loss = self.worst_share * np.max(risks * (typical - scores))
        return float(typical - loss), float(risks.max())


def of_adaptation(changed: Array) -> tuple[Array, Array]:
    """Return scores and risks within one language, from the log-odds that the meaning changed."""
    risks = sigmoid(changed)
    return _FAULTLESS_SCORE - risks * (_FAULTLESS_SCORE - MAJOR_ERROR_SCORE), risks


def sigmoid(log_odds: Array) -> Array:
    # This form cannot overflow.
    return (np.tanh(log_odds / 2) + 1) / 2
