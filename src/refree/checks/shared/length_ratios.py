"""Find the rows whose sides differ too much in length."""

import re
from typing import NamedTuple

import numpy as np

from refree.checks.batch import Batch
from refree.checks.check import FAILURE, MODERATE, NO_CAP, SEVERE
from refree.checks.shared.literals import without_markup
from refree.checks.shared.scripts import weighed_kinds

# Added to both lengths: a short label may well be a third or three times as long as its source.
_SLACK = 15
# Ratios of the longer side to the shorter, with the ceiling from each on.
_STEPS = ((3.2, FAILURE), (2.6, SEVERE), (2.3, MODERATE), (2.1, NO_CAP))
# Less is needed where the punctuation, too, shows that something was lost or added.
_BACKED_STEPS = ((2.4, FAILURE), (1.8, SEVERE), (1.55, MODERATE), (1.45, NO_CAP))
# Formal Chinese is terse, and joins with commas what other languages make sentences of.
_CHINESE_COMMA = "，"
_TERSENESS = 1.15

_FINISHED = re.compile(r"""[.!?…:;。．！？।॥۔؟։።។။།෴|]\W{0,4}$""")
# A full stop after a short word or a few consonants marks an abbreviation: Dr., bzw.
_NEXT_SENTENCE = re.compile(
    r"""(?<=\S{3})(?<!\b[^\Waeiouy]{3}(?=\.))[.!?।۔؟]["'”»)]?\s+[^\sa-z]|[。！？]\W?\w"""
)


class OddLength(NamedTuple):
    row: int
    ratio: float
    """The target's length over the source's."""
    ceiling: float


def odd_lengths(batch: Batch) -> list[OddLength]:
    lengths = batch.counts.lengths.reshape(-1, 2) + _SLACK
    suspicious = lengths.max(axis=1) / lengths.min(axis=1) >= _BACKED_STEPS[-1][0]
    odd = []
    for row, source, target in batch.pairs(np.flatnonzero(suspicious).tolist()):
        # Lost markup has a flag of its own.
        expected, found = (weighed_kinds(without_markup(text)).sum() for text in (source, target))
        longer, shorter = (target, source) if found > expected else (source, target)
        excess = (max(found, expected) + _SLACK) / (min(found, expected) + _SLACK)
        if _CHINESE_COMMA in shorter:
            excess /= _TERSENESS
        is_backed = _has_more_sentences(longer, shorter) or (
            found < expected and _is_broken_off(source, target)
        )
        steps = _BACKED_STEPS if is_backed else _STEPS
        if ceilings := [ceiling for least, ceiling in steps if excess >= least]:
            is_doubtful = ceilings[0] > FAILURE and batch.segments[row].metadata.is_app_string
            odd.append(
                OddLength(row, found / max(expected, 1), NO_CAP if is_doubtful else ceilings[0])
            )
    return odd


def _is_broken_off(source: str, target: str) -> bool:
    ends = [bool(_FINISHED.search(text.rstrip()[-8:])) for text in (source, target)]
    return ends == [True, False] and _punctuates_sentences(target)


def _has_more_sentences(longer: str, shorter: str) -> bool:
    more = len(_NEXT_SENTENCE.findall(longer)) > len(_NEXT_SENTENCE.findall(shorter))
    return more and _punctuates_sentences(shorter)


def _punctuates_sentences(text: str) -> bool:
    """Thai and Lao end a sentence without punctuation."""
    return not re.search("[\u0e00-\u0eff]", text)
