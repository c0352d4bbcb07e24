"""Seginer's unsupervised parser: it learns common cover links from text alone, in one pass."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Float32Matrix, Hashes, Int32Matrix, Int32s, require, within
from refree._util.storage import stored
from refree.syntax.parsers import cover_links
from refree.syntax.parsers.cover_links import IN, LEFT, RIGHT, TOP, Points
from refree.syntax.trees.brackets import Trees
from refree.syntax.trees.words import Words
from refree.text.keytable import KeyTable
from refree.text.ngrams import mixed_keys
from refree.text.ragged import Ragged, offsets_of

_STOPS = ". ? ! ; , -- 。 、 ， ！ ？ ； । ، ؛ ؟"
_IGNORED = ": ... ( ) { } `` '' ` ' - $ # 「 」 『 』 （ ） ："
# A longer sentence is parsed in pieces, which bounds the time and the depth of its tree.
_MOST_WORDS = 400
_LEARNED_AT_ONCE = 5000


class _Input(NamedTuple):
    """Pieces of sentences, without their punctuation."""

    keys: Ragged
    stops: Array
    """Whether there is a stop before each word."""
    places: Array
    """Each word's place among all words, punctuation included."""


@dataclass(frozen=True)
class Links:
    """The parses of some sentences. Words are counted through all of them."""

    words: Words
    bases: Array
    heads: Array
    depths: Array
    reaches: Array
    """For each word but punctuation: (side, by any link or by one of depth 0)."""

    @cached_property
    def by_sentence(self) -> Ragged:
        """The numbers of each sentence's links."""
        rows = self.words.keys.row_of_each_value()[self.bases]
        return Ragged(np.arange(len(rows)), offsets_of(np.bincount(rows, None, len(self.words))))

    @cached_property
    def keys(self) -> Ragged:
        """A key for each link's base word, head word, direction and depth."""
        words = self.words.lowered
        kinds = 2 * self.depths + (self.heads > self.bases)
        pairs = mixed_keys(words[self.bases], words[self.heads])
        return self.by_sentence.with_values(mixed_keys(kinds.astype(np.uint64), pairs))

    @cached_property
    def trees(self) -> Trees:
        """Every bracket is named NP and every tag X, as in the RTM paper."""
        words = self.words.keys
        size = len(self.words.keys.values) + 1
        filled = words.lengths > 0
        firsts = np.append(self.reaches[:, LEFT], words.offsets[:-1][filled])
        ends = np.append(self.reaches[:, RIGHT] + 1, words.offsets[1:][filled])
        # Sorted by start and then longest first, which is the order in which they open.
        codes = np.sort(firsts * size + size - 1 - ends)
        firsts, rests = np.divmod(codes[np.diff(codes, prepend=-1) > 0], size)
        offsets = np.searchsorted(firsts, words.offsets)
        shifts = np.repeat(words.offsets[:-1], np.diff(offsets))
        return Trees(
            ["X", "NP"],
            words.with_values(np.zeros(size - 1, np.int32)),
            Ragged(np.ones(len(firsts), np.int32), offsets),
            (firsts - shifts).astype(np.int32),
            (size - 1 - rests - shifts).astype(np.int32),
        )


@stored("ccl")
@dataclass(frozen=True)
class Ccl:
    """The lexicon; see `cover_links.Points`. The word after the last stands for unknown ones."""

    word_keys: Hashes
    totals: Float32Matrix
    labels: Int32Matrix
    counts: Float32Matrix
    following: Int32s

    def validate(self) -> None:
        size = len(self.following)
        of_words = 2 * len(self.word_keys) + 2
        require(
            size >= of_words
            and self.totals.shape == (size, IN + 1)
            and self.labels.shape == self.counts.shape == (size, TOP)
            and within(self.following, 0, size)
            and within(self.labels, -1, of_words),
            "the parser's points do not fit each other",
        )

    @staticmethod
    def train(words: Words) -> "Ccl":
        from numba import typed, types

        keys, stops, _ = _without_punctuation(words)
        table = KeyTable()
        ids = table.add(keys.values)
        size = 2 * len(table) + 2
        points = _blank(size)
        rest = typed.Dict.empty(types.int64, types.float64)
        for first in range(0, len(keys), _LEARNED_AT_ONCE):
            offsets = keys.offsets[first : first + _LEARNED_AT_ONCE + 1]
            own = slice(offsets[0], offsets[-1])
            if size + 2 * len(ids[own]) > len(points.following):
                more = _blank(size // 2 + 2 * len(ids[own]))
                points = Points(*map(np.concatenate, zip(points, more, strict=True)))
            sentences = ids[own], offsets - offsets[0], stops[own]
            size = cover_links.run(points, sentences, rest, size)[3]
        return Ccl(table.keys(), *(array[:size].copy() for array in points))

    def links(self, words: Words) -> Links:
        keys, stops, places = _without_punctuation(words)
        found = self._table.find(keys.values)
        ids = np.where(found < 0, np.int32(len(self.word_keys)), found)
        points = Points(self.totals, self.labels, self.counts, self.following)
        links, offsets, reaches, _ = cover_links.run(points, (ids, keys.offsets, stops), None, 0)
        ends = places[links[:, :2].T + np.repeat(keys.offsets[:-1], np.diff(offsets))]
        reaches = places[reaches + np.repeat(keys.offsets[:-1], keys.lengths)[:, None, None]]
        return Links(words, ends[0], ends[1], links[:, 2], reaches)

    def parse(self, words: Words) -> tuple[Trees, None]:
        """Return the trees. This parser has no score."""
        return self.links(words).trees, None

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.word_keys)


def _blank(size: int) -> Points:
    return Points(
        np.zeros((size, IN + 1), np.float32),
        np.full((size, TOP), -1, np.int32),
        np.zeros((size, TOP), np.float32),
        np.zeros(size, np.int32),
    )


@cache
def _punctuation() -> tuple[KeyTable, int]:
    punctuation = Words([_STOPS, _IGNORED])
    return KeyTable.of(punctuation.keys.values), int(punctuation.keys.lengths[0])


def _without_punctuation(words: Words) -> _Input:
    table, stop_count = _punctuation()
    # The original keeps curly quotes apart from straight ones, which `Words.lowered` does not.
    lowered = Words([sentence.lower() for sentence in words.sentences]).keys
    punctuation = table.find(lowered.values)
    places = np.flatnonzero(punctuation < 0)
    stops_before = offsets_of((punctuation >= 0) & (punctuation < stop_count))[places]
    kept = lowered.where(punctuation < 0)
    starts = np.flatnonzero(kept.place_in_row() % _MOST_WORDS == 0)
    pieces = Ragged(kept.values, np.append(starts, len(places)))
    return _Input(pieces, np.diff(stops_before, prepend=0) > 0, places)
