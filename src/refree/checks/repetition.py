"""Loops: a stretch of the target that comes again straight after itself."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from refree.checks.scripts import DIGIT, WEIGHTS, kinds_of
from refree.checks.survey import GRAM, Survey
from refree.checks.verdict import ERROR, FAILURE, NO_CAP, SEVERE, Finding

# Each lead costs a pass over its text, so a text follows only the longest few.
_MOST_LEADS = 8
_SURE_LEAD = 12
_SENTENCE_ENDS = frozenset(map(ord, ".!?。！？।؟"))


class _Loop(NamedTuple):
    copies: float
    unit: float
    """The length of one copy, in English letters."""
    has_letters: bool
    is_sentence: bool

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


def find_repetition(survey: Survey) -> Iterator[tuple[int, Finding]]:
    leads = _leads(survey)
    for text in leads:
        if text % 2 == 0:
            continue
        loops = [loop for loop in _loops(survey, text, leads[text]) if loop.is_odd]
        if not loops:
            continue
        own = list(_loops(survey, text - 1, leads.get(text - 1, [])))
        loops = [loop for loop in loops if not any(_explains(other, loop) for other in own)]
        if loops:
            ceiling = min(_ceiling(loop, *survey.lengths[text - 1 : text + 1]) for loop in loops)
            yield text // 2, Finding("repetition", ceiling)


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
    return ERROR if loop.has_letters and (loop.copies >= 3.9 or loop.surplus >= 30) else NO_CAP


def _leads(survey: Survey) -> dict[int, list[tuple[int, int]]]:
    """Return, for each text that may loop, places in it with the period that they suggest."""
    later, earlier = survey.echoes
    within = survey.owners[later] == survey.owners[earlier]
    places, periods = later[within], (later - earlier)[within]
    opens_run = (np.diff(places, prepend=-2) != 1) | (np.diff(periods, prepend=0) != 0)
    firsts = np.flatnonzero(opens_run)
    matched = np.diff(firsts, append=len(places)) + GRAM - 1
    likely = matched >= np.minimum(0.6 * periods[firsts], _SURE_LEAD)
    firsts = firsts[likely][np.argsort(-matched[likely], kind="stable")]
    leads: dict[int, list[tuple[int, int]]] = {}
    for place, period in zip(places[firsts].tolist(), periods[firsts].tolist(), strict=True):
        of_text = leads.setdefault(int(survey.owners[place]), [])
        if len(of_text) < _MOST_LEADS:
            of_text.append((place, period))
    return leads


def _loops(survey: Survey, text: int, leads: list[tuple[int, int]]) -> Iterator[_Loop]:
    start, end = survey.starts[text : text + 2]
    points = survey.points[start:end]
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
            yield _Loop(copies, length, bool(kinds.min() < DIGIT), is_sentence)


def _leading_run(truths: NDArray[Any]) -> int:
    return len(truths) if truths.all() else int(truths.argmin())
