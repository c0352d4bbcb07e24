"""Turn the error probabilities of subwords into spans of words."""

from collections.abc import Sequence

import numpy as np
import regex

from refree._util.arrays import Array, ratio
from refree.records import Span
from refree.text.characters import UNSPACED_SCRIPTS
from refree.text.offsets import Range

# Where a script has no spaces, each character stands for a word.
_WORD = regex.compile(
    rf"(?:[[\p{{L}}\p{{N}}]--[{UNSPACED_SCRIPTS}]][\p{{M}}\u200c\u200d]*)+|(?![\s\p{{C}}])\X",
    regex.V1,
)


def error_spans(
    text: str, offsets: Sequence[Range], probabilities: Array, threshold: float
) -> list[Span]:
    """A word's probability is its characters' mean. Words with no space between make one span."""
    starts, ends = np.array([word.span() for word in _WORD.finditer(text)], int).reshape(-1, 2).T
    words = means_over(starts, ends, len(text), offsets, probabilities)
    marked = words > threshold
    starts, ends, words = starts[marked], ends[marked], words[marked]
    firsts = np.flatnonzero(starts != np.append(-1, ends[:-1]))
    found = starts[firsts], np.maximum.reduceat(ends, firsts), np.maximum.reduceat(words, firsts)
    return [
        Span(start, end, text[start:end], round(probability, 3))
        for start, end, probability in zip(*(part.tolist() for part in found), strict=True)
    ]


def means_over(
    starts: Array, ends: Array, length: int, offsets: Sequence[Range], probabilities: Array
) -> Array:
    """Return the mean over the characters of each range, given the probabilities of subwords."""
    characters, covered = np.zeros((2, length + 1))
    for (start, end), probability in zip(offsets, probabilities.tolist(), strict=True):
        characters[start + 1 : end + 1] = probability
        covered[start + 1 : end + 1] = 1
    totals, counts = characters.cumsum(), covered.cumsum()
    return ratio(totals[ends] - totals[starts], counts[ends] - counts[starts])


def with_neighbours_joined(spans: Sequence[Span], text: str) -> list[Span]:
    """Make one span of those that only a space separates, with the highest probability."""
    runs: list[list[Span]] = []
    for span in spans:
        if runs and text[runs[-1][-1].end : span.start].isspace():
            runs[-1].append(span)
        else:
            runs.append([span])
    return [
        Span(
            run[0].start,
            run[-1].end,
            text[run[0].start : run[-1].end],
            max(span.probability for span in run),
        )
        for run in runs
    ]
