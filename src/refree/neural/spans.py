"""Turn the error probabilities of subwords into spans of words."""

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


def error_spans(
    text: str, offsets: Sequence[tuple[int, int]], probabilities: Array, threshold: float
) -> list[Span]:
    """A word's probability is its characters' mean. Words with no space between make one span."""
    characters, covered = np.zeros((2, len(text) + 1))
    for (start, end), probability in zip(offsets, probabilities.tolist(), strict=True):
        characters[start + 1 : end + 1] = probability
        covered[start + 1 : end + 1] = 1
    starts, ends = np.array([word.span() for word in _WORD.finditer(text)], int).reshape(-1, 2).T
    totals, counts = characters.cumsum(), covered.cumsum()
    words = ratio(totals[ends] - totals[starts], counts[ends] - counts[starts])
    marked = words > threshold
    starts, ends, words = starts[marked], ends[marked], words[marked]
    firsts = np.flatnonzero(starts != np.append(-1, ends[:-1]))
    found = starts[firsts], np.maximum.reduceat(ends, firsts), np.maximum.reduceat(words, firsts)
    return [
        Span(start, end, text[start:end], round(probability, 3))
        for start, end, probability in zip(*(part.tolist() for part in found), strict=True)
    ]
