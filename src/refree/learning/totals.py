"""The score of a whole file, with an interval."""

from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import require
from refree._util.storage import stored
from refree.learning.intervals import COVERAGE

_BLOCK_ROWS, _LEAST_BLOCKS = 100, 5


@dataclass
class Tally:
    """Running sums over scored sentences, each weighted by its number of words."""

    sentences: int = 0
    weighed: int = 0
    weights: float = 0
    squares: float = 0
    scores: float = 0

    def add(self, score: float, weight: float) -> None:
        """A weight of 0 is a failed parse whose words are not known."""
        self.sentences += 1
        if weight > 0:
            self.weighed += 1
        self.weights += weight
        self.squares += weight**2
        self.scores += score * weight


@stored("total-error")
@dataclass(frozen=True)
class TotalError:
    """How far the weighted mean of scores lies from a file's true score.

    One part of the error is independent between sentences, and shrinks as a file grows. The other
    is common to the sentences of a document or genre, and does not.
    """

    bias: float
    shared_variance: float
    own_variance: float
    multiple: float
    weighs_words: bool

    def validate(self) -> None:
        spreads = self.shared_variance, self.own_variance, self.multiple
        require(min(spreads) >= 0, "the error of a total has a negative spread")

    @staticmethod
    def fit(scores: Array, words: Array, labels: Array, sizes: Array | None) -> "TotalError":
        """Learn from out-of-fold scores in the file's order, where documents stay together.

        `sizes` are the labels' weights in the true total; None if they are all equal.
        """
        from scipy.special import stdtrit

        count = max(len(scores) // _BLOCK_ROWS, _LEAST_BLOCKS)
        blocks = np.arange(len(scores)) * count // len(scores)
        weighs_words = sizes is not None
        if sizes is None:
            words = sizes = np.ones(len(scores))

        def means(values: Array, weights: Array) -> Array:
            return np.bincount(blocks, values * weights) / np.bincount(blocks, weights)

        errors = means(labels, sizes) - means(scores, words)
        bias = np.average(labels, weights=sizes) - np.average(scores, weights=words)
        own = np.average((labels - scores - errors[blocks]) ** 2, weights=words**2)
        expected = own * np.mean(np.bincount(blocks, words**2) / np.bincount(blocks, words) ** 2)
        # The bias is itself a mean of these blocks' errors.
        shared = max(errors.var(ddof=1) - expected, 0) + errors.var(ddof=1) / count
        multiple = stdtrit(count - 1, (1 + COVERAGE) / 2)
        return TotalError(float(bias), float(shared), float(own), float(multiple), weighs_words)

    def estimate(self, tally: Tally, worst: float) -> tuple[float, float]:
        """Return the expected score and the half-width of its interval."""
        if not tally.weighed:
            return worst, 0
        mean = tally.scores / tally.weights + self.bias
        variance = self.shared_variance + self.own_variance * tally.squares / tally.weights**2
        # A failed parse has gold brackets and none of its own, so it has half the weight.
        share = tally.weighed / (tally.weighed + (tally.sentences - tally.weighed) / 2)
        return share * mean + (1 - share) * worst, share * self.multiple * variance**0.5
