"""Ranges of a text, and how to follow them through the substitutions made in it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

Range = tuple[int, int]
"""The start and the end of a slice."""

_Replacement = str | Callable[[re.Match[str]], str]


class _Edit(NamedTuple):
    start: int
    end: int
    old_start: int
    old_end: int


class TrackedText:
    """A text that remembers its substitutions. Offsets cost nothing until they are asked for.

    >>> edited = TrackedText("<b>15</b> mg").sub(re.compile("<.*?>"), " ")
    >>> edited.text, edited.original(1, 3)
    (' 15  mg', (3, 5))
    """

    def __init__(
        self, text: str, made_by: "tuple[TrackedText, re.Pattern[str], _Replacement] | None" = None
    ) -> None:
        self.text = text
        self._made_by = made_by

    def sub(self, pattern: re.Pattern[str], replacement: _Replacement) -> "TrackedText":
        """Replace every match by a plain string, or by what a function makes of it."""
        text, count = pattern.subn(replacement, self.text)
        return TrackedText(text, (self, pattern, replacement)) if count else self

    def original(self, start: int, end: int) -> Range:
        """Return the range in the first text. A replacement stands for all that it replaced."""
        if self._made_by is None:
            return start, end
        edits = self._edits
        first = edits[bisect_right(edits, start, key=lambda edit: edit.start) - 1]
        last = edits[max(bisect_left(edits, end, key=lambda edit: edit.start) - 1, 0)]
        return self._made_by[0].original(
            first.old_start if start < first.end else first.old_end + start - first.end,
            last.old_end + max(end - last.end, 0),
        )

    def originals(self, ranges: Iterable[Range]) -> list[Range]:
        return [self.original(start, end) for start, end in ranges]

    @cached_property
    def _edits(self) -> list[_Edit]:
        assert self._made_by
        before, pattern, replacement = self._made_by
        edits = [_Edit(0, 0, 0, 0)]
        for match in pattern.finditer(before.text):
            new = replacement if isinstance(replacement, str) else replacement(match)
            if new != match[0]:
                start = edits[-1].end + match.start() - edits[-1].old_end
                edits.append(_Edit(start, start + len(new), *match.span()))
        return edits


def surplus(
    items: Sequence[tuple[Hashable, Range]], others: Sequence[tuple[Hashable, Range]]
) -> list[Range]:
    """Return the ranges of the items that are left once each is paired with an equal other."""
    available = Counter(key for key, _ in others)
    left = []
    for key, place in items:
        available[key] -= 1
        if available[key] < 0:
            left.append(place)
    return left
