"""Which scores pass a filter: those from a threshold on, or the best share."""

from collections.abc import Callable
from typing import Any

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
    right, wrong = ("--min-score", "--max-score")[:: -1 if scale.lower_is_better else 1]
    if (min_score if scale.lower_is_better else max_score) is not None:
        raise InputError(
            f"for this model {scale.direction}, so {wrong} would keep the worst rows. Use {right}."
        )
    threshold = max_score if scale.lower_is_better else min_score
    if (
        threshold is not None
        and not 0.01 < (threshold - scale.lowest) / (scale.highest - scale.lowest) < 1
    ):
        note(f"This model's scores run from {scale.lowest:g} to {scale.highest:g}; check {right}.")
    return threshold


def at_least(scale: Scale, threshold: Any) -> Callable[[float], bool]:
    return lambda score: score <= threshold if scale.lower_is_better else score >= threshold


def best_share(
    journal: Journal, scale: Scale, wanted: int
) -> tuple[float | None, Callable[[float], bool]]:
    """Return the worst score kept, and a test that passes `wanted` rows; of ties, the first."""

    def step_of(score: float) -> int:
        return min(round(scale.share(score) * _STEPS), _STEPS)

    counts = np.zeros(_STEPS + 1, np.int64)
    for score, _ in journal.marks():
        if score is not None:
            counts[step_of(score)] += 1
    wanted, from_best = min(wanted, int(counts.sum())), counts[::-1].cumsum()
    if not wanted:
        return None, lambda score: False
    place = int(np.searchsorted(from_best, wanted))
    last, ties = _STEPS - place, wanted - int(from_best[place] - counts[_STEPS - place])

    def passes(score: float) -> bool:
        nonlocal ties
        ties -= (step := step_of(score)) == last
        return step > last or (step == last and ties >= 0)

    return next(s for s, _ in journal.marks() if s is not None and step_of(s) == last), passes
