"""Which scores pass a filter: those from a threshold on, or the best share."""

from collections.abc import Callable

import numpy as np

from refree._util.progress import note
from refree.errors import InputError
from refree.scale import Scale
from refree.workflows.filter_corpus.journal import Journal

# Scores have at most six digits, so no two different ones share a step.
_STEPS = 2_000_000


def checked_threshold(
    scale: Scale, min_score: float | None, max_score: float | None, keep: float | None
) -> float | None:
    if [min_score, max_score, keep].count(None) != 2:
        raise InputError("give one of --min-score, --max-score and --keep.")
    if keep is not None and not 0 < keep <= 1:
        raise InputError(f"--keep is {keep:g}. Give a share above 0 and up to 1, such as 0.8.")
    if scale.lower_is_better:
        threshold, right, wrong = max_score, "--max-score", "--min-score"
    else:
        threshold, right, wrong = min_score, "--min-score", "--max-score"
    if threshold is None and keep is None:
        raise InputError(
            f"for this model {scale.direction}, so {wrong} would keep the worst rows. Use {right}."
        )
    if (
        threshold is not None
        and not 0.01 < (threshold - scale.lowest) / (scale.highest - scale.lowest) < 1
    ):
        note(f"This model's scores run from {scale.lowest:g} to {scale.highest:g}; check {right}.")
    return threshold


def best_share(
    journal: Journal, scale: Scale, wanted: int
) -> tuple[float | None, Callable[[float], bool]]:
    """Return the worst score kept, and a test that passes `wanted` rows; of ties, the first."""

    def step_of(score: float) -> int:
        return min(round(scale.share(score) * _STEPS), _STEPS)

    counts = np.zeros(_STEPS + 1, np.int64)
    for score, _ in journal.outcomes():
        if score is not None:
            counts[step_of(score)] += 1
    wanted = min(wanted, int(counts.sum()))
    from_best = counts[::-1].cumsum()
    if not wanted:
        return None, lambda score: False
    place = int(np.searchsorted(from_best, wanted))
    last = _STEPS - place
    ties = wanted - int(from_best[place] - counts[last])

    def passes(score: float) -> bool:
        nonlocal ties
        step = step_of(score)
        if step != last:
            return step > last
        ties -= 1
        return ties >= 0

    return next(s for s, _ in journal.outcomes() if s is not None and step_of(s) == last), passes
