"""From doubts about subwords to spans of words."""

from collections.abc import Sequence

import numpy as np
import regex

from refree._util.arrays import Array, ratio
from refree.records import Span
from refree.text.characters import UNSPACED_SCRIPTS

# Where a script has no spaces, each character stands for a word.
_WORD = regex.compile(
    rf"(?:[[\p{{L}}\p{{N}}]--[{UNSPACED_SCRIPTS}]][\p{{M}}\u200c\u200d]*)+|(?![\s\p{{C}}])\X",
    regex.V1,
)


def doubtful_spans(
    text: str, offsets: Sequence[tuple[int, int]], doubts: Array, threshold: float
) -> list[Span]:
    """A word's probability is its characters' mean. Words with no space between make one span."""
    characters, read = np.zeros((2, len(text) + 1))
    for (start, end), doubt in zip(offsets, doubts.tolist(), strict=True):
        characters[start + 1 : end + 1], read[start + 1 : end + 1] = doubt, 1
    starts, ends = np.array([word.span() for word in _WORD.finditer(text)], int).reshape(-1, 2).T
    totals, counts = characters.cumsum(), read.cumsum()
    words = ratio(totals[ends] - totals[starts], counts[ends] - counts[starts])
    marked = words > threshold
    starts, ends, words = starts[marked], ends[marked], words[marked]
    firsts = np.flatnonzero(starts != np.append(-1, ends[:-1]))
    found = starts[firsts], np.maximum.reduceat(ends, firsts), np.maximum.reduceat(words, firsts)
    return [
        Span(start, end, text[start:end], round(probability, 3))
        for start, end, probability in zip(*(part.tolist() for part in found), strict=True)
    ]
