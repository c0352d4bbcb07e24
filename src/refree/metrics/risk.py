"""Learn then Test (Angelopoulos et al. 2021): a threshold whose accepted rows are rarely bad."""

from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array

CONFIDENCE = 0.9

# A first test on very few labels would end the sequence by bad luck.
_FIRST_SHARE, _FIRST_ALLOWANCE = 0.2, 4


@dataclass(frozen=True)
class Passed:
    threshold: float
    labels: int
    """At or above the threshold."""
    bad: int


def labels_needed(risk: float, bad: int = 0) -> int:
    """Return the fewest accepted labels that support the guarantee if this many of them are bad."""
    from scipy.stats import nbinom

    return int(nbinom.ppf(CONFIDENCE, bad + 1, risk)) + bad + 1


def thresholds(job: Array, labels: int, risk: float) -> Array:
    """Return the thresholds to test, strictest first. They do not depend on the labels.

    Each is the job's score above which just enough labels are expected to allow one more bad one.
    """
    sizes = [labels_needed(risk, bad) for bad in range(int(labels * risk) + 1)]
    small = sum(size <= _FIRST_SHARE * labels for size in sizes[1 : _FIRST_ALLOWANCE + 1])
    # The count above a threshold varies by about its square root.
    shares = [min((size + size**0.5) / labels, 1) for size in sizes[small:]]
    return np.unique(np.quantile(job, 1 - np.array([*shares, 1]), method="lower"))[::-1]


def loosest_threshold(job: Array, scores: Array, is_bad: Array, risk: float) -> Passed | None:
    """Test each threshold in turn by an exact binomial test, and stop at the first that fails.

    Higher scores are better. `job` has those of all rows that could be accepted.
    """
    from scipy.stats import binom

    if not (len(job) and len(scores)):
        return None
    passed = None
    for threshold in thresholds(job, len(scores), risk).tolist():
        count = int((scores >= threshold).sum())
        bad = int(is_bad[scores >= threshold].sum())
        if count < labels_needed(risk):
            # It could not pass whatever the labels are, so skipping it does not count as a test.
            continue
        if binom.cdf(bad, count, risk) > 1 - CONFIDENCE:
            break
        passed = Passed(threshold, count, bad)
    return passed
