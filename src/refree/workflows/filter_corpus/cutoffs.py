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
    scale: Scale,
    min_score: float | None,
    max_score: float | None,
    keep: float | None,
    max_risk: float | None,
) -> float | None:
    """Return the score to reach, if the options name one."""
    rules = sum(rule is not None for rule in (min_score, max_score, keep))
    if rules > 1 or (not rules and max_risk is None):
        raise InputError("give one of --min-score, --max-score and --keep, or --max-risk.")
    if max_risk is not None and not 0 <= max_risk <= 1:
        raise InputError(f"--max-risk is {max_risk:g}. Give a probability, such as 0.3.")
    if max_risk is not None and keep is not None:
        raise InputError("--keep sets the share itself. Use --max-risk alone or with a score.")
    if not rules:
        return None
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
    for score, _, _ in journal.outcomes():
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

    scores = (outcome.score for outcome in journal.outcomes() if outcome.score is not None)
    return next(score for score in scores if step_of(score) == last), passes
