"""Clean segments and divide them into the groups of sentences that a network judges one by one."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from refree._util.threads import one_blas_thread
from refree.neural.alignment import align
from refree.neural.runtime import Runtime
from refree.neural.windows import Text
from refree.records import Segment
from refree.text.cleaning import clean_pair
from refree.text.offsets import Range, TrackedText
from refree.text.sentences import sentences


class AlignedPair(NamedTuple):
    """A cleaned segment."""

    source: TrackedText
    target: TrackedText
    groups: list[tuple[Range, Range]]
    """Of the cleaned source and target, in order. One of the two ranges may be empty."""
    is_adaptation: bool
    """Whether both sides are declared to be in one language, as with en-US and en-GB."""

    def texts(self) -> list[tuple[str, str]]:
        source, target = self.source.text, self.target.text
        return [(source[slice(*own)], target[slice(*other)]) for own, other in self.groups]


def aligned_pairs(segments: Sequence[Segment], runtime: Runtime) -> list[AlignedPair]:
    @cache
    def rarity(word: str) -> float:
        # A vocabulary lists its subwords from the most frequent down, so Zipf's law applies.
        return float(np.log1p(runtime.subwords.ids(word)).sum())

    pairs = []
    with one_blas_thread(with_scipy=False):
        for segment in segments:
            source, target = clean_pair(segment.source, segment.target, rarity)
            languages = [tag.partition("-")[0] for tag in segment.languages or ("", "")]
            groups = _groups(source.text, target.text, languages, runtime)
            is_adaptation = languages[0] == languages[1] != ""
            pairs.append(AlignedPair(source, target, groups, is_adaptation))
    return pairs


def _groups(
    source: str, target: str, languages: Sequence[str], runtime: Runtime
) -> list[tuple[Range, Range]]:
    # Beside a single sentence, the network finds what is lost or added better than alignment does.
    source_ranges = sentences(source, languages[0])
    if len(source_ranges) == 1 or len(target_ranges := sentences(target, languages[1])) == 1:
        return [((0, len(source)), (0, len(target)))]
    sources, targets = (
        [Text(text[start:end], runtime.subwords.ids(text[start:end])) for start, end in ranges]
        for text, ranges in ((source, source_ranges), (target, target_ranges))
    )
    words = runtime.words(np.concatenate([sentence.ids for sentence in sources + targets]))
    return [
        (_extent(source_ranges, top, bottom), _extent(target_ranges, left, right))
        for top, bottom, left, right in align(sources, targets, words)
    ]


def _extent(ranges: Sequence[Range], start: int, end: int) -> Range:
    """Return the characters of some sentences or, for none, the place where they would stand."""
    if start < end:
        return ranges[start][0], ranges[end - 1][1]
    place = ranges[start - 1][1] if start else 0
    return place, place
