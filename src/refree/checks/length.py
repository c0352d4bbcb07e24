"""Targets far too short or too long for their source."""

import re
from collections.abc import Iterator

import numpy as np

from refree.checks.literals import without_markup
from refree.checks.scripts import weighed_kinds
from refree.checks.survey import Survey
from refree.checks.verdict import ERROR, FAILURE, NO_CAP, SEVERE, Finding

# Added to both lengths: a short label may well be a third or three times as long as its source.
_SLACK = 15
# Ratios of the longer side to the shorter, with the ceiling from each on.
_STEPS = ((3.2, FAILURE), (2.6, SEVERE), (2.3, ERROR), (2.1, NO_CAP))
# Less is needed where the punctuation, too, shows that something was lost or added.
_BACKED_STEPS = ((2.4, FAILURE), (1.8, SEVERE), (1.55, ERROR), (1.45, NO_CAP))
# Formal Chinese is terse, and joins with commas what other languages make sentences of.
_CHINESE_COMMA, _TERSENESS = "，", 1.15

_FINISHED = re.compile(r"""[.!?…:;。．！？।॥۔؟։።។။།෴|]\W{0,4}$""")
# A full stop after a short word or a few consonants marks an abbreviation: Dr., bzw.
_NEXT_SENTENCE = re.compile(
    r"""(?<=\S{3})(?<!\b[^\Waeiouy]{3}(?=\.))[.!?।۔؟]["'”»)]?\s+[^\sa-z]|[。！？]\W?\w"""
)


def find_length_faults(survey: Survey) -> Iterator[tuple[int, Finding]]:
    lengths = survey.lengths.reshape(-1, 2) + _SLACK
    ratios = lengths.max(axis=1) / lengths.min(axis=1)
    for row in np.flatnonzero(ratios >= _BACKED_STEPS[-1][0]).tolist():
        source, target = survey.texts[2 * row : 2 * row + 2]
        # Lost markup has a flag of its own.
        expected, found = (
            weighed_kinds(without_markup(text)).sum() + _SLACK for text in (source, target)
        )
        if found > expected:
            flag, ratio, is_backed = "padded", found / expected, _has_more_sentences(target, source)
        else:
            flag, ratio = "truncated", expected / found
            is_backed = _is_broken_off(source, target) or _has_more_sentences(source, target)
        if _CHINESE_COMMA in (source if flag == "padded" else target):
            ratio /= _TERSENESS
        steps = _BACKED_STEPS if is_backed else _STEPS
        if ceilings := [ceiling for least, ceiling in steps if ratio >= least]:
            yield row, Finding(flag, ceilings[0])


def _is_broken_off(source: str, target: str) -> bool:
    ends = [bool(_FINISHED.search(text.rstrip()[-8:])) for text in (source, target)]
    return ends == [True, False] and _marks_sentences(target)


def _has_more_sentences(longer: str, shorter: str) -> bool:
    more = len(_NEXT_SENTENCE.findall(longer)) > len(_NEXT_SENTENCE.findall(shorter))
    return more and _marks_sentences(shorter)


def _marks_sentences(text: str) -> bool:
    """Thai and Lao end a sentence with no mark."""
    return not re.search("[\u0e00-\u0eff]", text)
