"""Loops: a stretch of the target that comes again straight after itself."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from refree.checks.batch import Batch
from refree.checks.check import FAILURE, MODERATE, NO_CAP, SEVERE, Check, Fault, quoted
from refree.checks.shared.character_counts import GRAM, CharacterCounts
from refree.checks.shared.scripts import DIGIT, INVISIBLE, WEIGHTS, kinds_of
from refree.text.characters import code_points
from refree.text.offsets import Range

# A lead is a place that may be in a loop. Each costs a pass over its text, so only the longest
# few are followed.
_MOST_LEADS = 8
_SURE_LEAD = 12
_SENTENCE_ENDS = frozenset(map(ord, ".!?。！？।؟"))


class _Loop(NamedTuple):
    copies: float
    unit: float
    """The length of one copy, in English letters."""
    has_letters: bool
    is_sentence: bool
    start: int
    period: int
    """Where it starts and the length of one copy, in visible characters."""

    @property
    def surplus(self) -> float:
        return self.unit * (self.copies - 1)

    @property
    def is_odd(self) -> bool:
        """Whether it goes beyond what emphasis, laughter and doubled words explain."""
        if not self.has_letters:
            return self.copies >= 8 and self.surplus >= 12
        if self.copies >= 2.9:
            return self.surplus >= 10 or (self.unit >= 2 and self.copies >= 4.9)
        return self.copies >= 1.9 and self.unit >= (5 if self.is_sentence else 16)


def find(batch: Batch) -> Iterator[Fault]:
    counts = batch.counts
    leads = _leads(counts)
    for text in leads:
        if text % 2 == 0:
            continue
        loops = [loop for loop in _loops(counts, text, leads[text]) if loop.is_odd]
        if not loops:
            continue
        own = list(_loops(counts, text - 1, leads.get(text - 1, [])))
        loops = [loop for loop in loops if not any(_explains(other, loop) for other in own)]
        if loops:
            ceiling = min(_ceiling(loop, *counts.lengths[text - 1 : text + 1]) for loop in loops)
            longest, target = max(loops, key=lambda loop: loop.surplus), batch.texts[text]
            first_copy, whole = _ranges(longest, target)
            message = (
                f"{quoted([target[slice(*first_copy)]])} comes {longest.copies:.0f} times in a row"
            )
            yield Fault(text // 2, message, target=[whole], ceiling=ceiling)


def _ranges(loop: _Loop, text: str) -> tuple[Range, Range]:
    """Return where a loop's first copy is in the text, and where all its copies are."""
    lowered = text.lower()
    offsets = np.arange(len(text))
    if len(lowered) != len(text):
        # The lower case of İ has two characters.
        offsets = np.repeat(offsets, [len(character.lower()) for character in text])
    visible = offsets[kinds_of(code_points(lowered)) != INVISIBLE][loop.start :]
    start, length = int(visible[0]), round(loop.copies * loop.period)
    return (start, int(visible[loop.period - 1]) + 1), (start, int(visible[length - 1]) + 1)


def _explains(in_source: _Loop, loop: _Loop) -> bool:
    if in_source.copies < 1.6:
        return False
    if not loop.has_letters and not in_source.has_letters and in_source.is_odd:
        return True
    return loop.copies < 1.5 * in_source.copies + 0.5 and loop.unit < 4 * in_source.unit + 8


def _ceiling(loop: _Loop, source_length: float, target_length: float) -> float:
    share = loop.surplus / target_length
    if loop.copies >= 3.9 and share >= 0.3:
        return FAILURE
    # Two sentences that mean the same may rightly get one translation, but that adds no length.
    if loop.copies < 2.9 and target_length < source_length + loop.surplus / 4:
        return NO_CAP
    if share >= (0.3 if loop.copies >= 2.9 else 0.4):
        return SEVERE
    return MODERATE if loop.has_letters and (loop.copies >= 3.9 or loop.surplus >= 30) else NO_CAP


def _leads(counts: CharacterCounts) -> dict[int, list[tuple[int, int]]]:
    """Return, for each text that may loop, places in it with the period that they suggest."""
    later, earlier = counts.repeats
    within = counts.owners[later] == counts.owners[earlier]
    places, periods = later[within], (later - earlier)[within]
    opens_run = (np.diff(places, prepend=-2) != 1) | (np.diff(periods, prepend=0) != 0)
    firsts = np.flatnonzero(opens_run)
    matched = np.diff(firsts, append=len(places)) + GRAM - 1
    likely = matched >= np.minimum(0.6 * periods[firsts], _SURE_LEAD)
    firsts = firsts[likely][np.argsort(-matched[likely], kind="stable")]
    leads: dict[int, list[tuple[int, int]]] = {}
    for place, period in zip(places[firsts].tolist(), periods[firsts].tolist(), strict=True):
        of_text = leads.setdefault(int(counts.owners[place]), [])
        if len(of_text) < _MOST_LEADS:
            of_text.append((place, period))
    return leads


def _loops(counts: CharacterCounts, text: int, leads: list[tuple[int, int]]) -> Iterator[_Loop]:
    start, end = counts.starts[text : text + 2]
    points = counts.points[start:end]
    for place, period in leads:
        at = place - start - period
        same = points[period:] == points[:-period]
        first = at - _leading_run(same[:at][::-1])
        copies = 1 + _leading_run(same[first:]) / period
        if copies >= 1.6:
            unit = points[first : first + period]
            kinds = kinds_of(unit)
            length = WEIGHTS[kinds].sum()
            is_whole = copies == len(points) / period == 2 and length >= 10
            is_sentence = first == 0 and (is_whole or int(unit[-1]) in _SENTENCE_ENDS)
            yield _Loop(copies, length, bool(kinds.min() < DIGIT), is_sentence, first, period)


def _leading_run(truths: NDArray[Any]) -> int:
    return len(truths) if truths.all() else int(truths.argmin())


CHECK = Check(
    flag="repetition",
    severity="error",
    ceiling=FAILURE,
    message="the target repeats itself where the source does not",
    find=find,
    needs_review=False,
)
