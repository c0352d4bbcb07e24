"""Plain rules that every model applies beside its learner."""

from collections.abc import Callable
from dataclasses import dataclass

import regex

from refree.segment import Segment

_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}]")


@dataclass(frozen=True)
class Check:
    flag: str
    fails: Callable[[Segment], bool]
    scores_worst: bool
    """Whether a failing segment gets the worst score of the model's scale."""


def _has_an_empty_side(segment: Segment) -> bool:
    return not (_VISIBLE.search(segment.source) and _VISIBLE.search(segment.target))


CHECKS = (Check("empty", _has_an_empty_side, scores_worst=True),)
