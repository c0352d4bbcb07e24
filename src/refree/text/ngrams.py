"""Number, count and look up n-grams."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array, kernel
from refree._util.schema import Hashes, Int32s, require, within
from refree._util.storage import stored
from refree.text.keytable import KeyTable
from refree.text.ragged import Ragged

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@dataclass(frozen=True)
class Ngrams:
    """Sentences as n-gram ids: `ids[n - 1, p]` is the n-gram that ends at token p, or -1."""

    ids: Array
    offsets: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def words(self) -> Ragged:
        return Ragged(self.ids[0], self.offsets)

    def take(self, rows: Array) -> "Ngrams":
        """Return the given sentences; -1 gives an empty one."""
        places, offsets = self.words.places_of(rows)
        return Ngrams(self.ids.take(places, axis=1), offsets)

    def up_to(self, order: int) -> "Ngrams":
        return Ngrams(self.ids[:order], self.offsets)

    def of_orders(self, *orders: int) -> Ragged:
        """Return each sentence's n-grams of the given orders."""
        interleaved = self.ids[[order - 1 for order in orders]].T.ravel()
        return Ragged(*_without_gaps(interleaved, self.offsets * len(orders)))

    def types(self, *orders: int) -> Ragged:
        """Return each sentence's distinct n-grams of the given orders."""
        grams = self.of_orders(*orders)
        return grams.where(occurrence_numbers(grams) == 1)

    def counts(self, size: int) -> Array:
        """Return how often each id below `size` occurs."""
        return _counts(self.ids.ravel(), size)


@stored("ngram-table")
@dataclass(frozen=True)
class NgramTable:
    """A set of n-grams. Words have the first ids, then bigrams, and so on.

    A longer n-gram is the id of its prefix and the id of its last word.
    """

    word_keys: Hashes
    prefixes: Int32s
    last_words: Int32s
    order_starts: tuple[int, ...]
    """The first id of each order, then the size of the table."""
    holds_suffixes: bool = True
    """Whether each n-gram less its first word is in the table too, which saves look-ups."""

    def validate(self) -> None:
        words = len(self.word_keys)
        require(
            self.order_starts[:2] == (0, words)
            and self.order <= np.iinfo(np.int8).max
            and sorted(self.order_starts) == list(self.order_starts)
            and len(self.prefixes) == len(self.last_words) == len(self) - words,
            "a table's n-grams do not fit its orders",
        )
        for order in range(2, self.order + 1):
            prefixes, last_words = self.parts_of_order(order)
            shorter = self.ids_of_order(order - 1)
            require(
                within(prefixes, shorter.start, shorter.stop) and within(last_words, 0, words),
                "a table's n-grams do not fit each other",
            )

    @staticmethod
    def build(sentences: Ragged, order: int) -> "tuple[NgramTable, Ngrams]":
        """Collect the n-grams of token keys, and return the sentences in the new ids too."""
        ids = np.full((order, len(sentences.values)), -1, np.int32)
        vocabulary = KeyTable()
        ids[0] = vocabulary.add(sentences.values)
        starts = [0, len(vocabulary)]
        prefixes, last_words = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        for n in range(1, order):
            keys, ends = _extensions(ids[n - 1], ids[0], ids[0], sentences.offsets)
            table = KeyTable(len(keys) // 2)
            numbers = table.add(keys)
            ids[n, ends] = numbers + starts[-1]
            example = np.empty(len(table), np.int32)
            example[numbers] = ends
            prefixes.append(ids[n - 1, example - 1])
            last_words.append(ids[0, example])
            starts.append(starts[-1] + len(table))
        parts = np.concatenate(prefixes), np.concatenate(last_words)
        return NgramTable(vocabulary.keys(), *parts, tuple(starts)), Ngrams(ids, sentences.offsets)

    def __len__(self) -> int:
        return self.order_starts[-1]

    @property
    def order(self) -> int:
        return len(self.order_starts) - 1

    def ids_of_order(self, order: int) -> slice:
        return slice(self.order_starts[order - 1], self.order_starts[order])

    def parts_of_order(self, order: int) -> tuple[Array, Array]:
        """Return the prefixes and the last words of one order above 1."""
        ids = self.ids_of_order(order)
        words = len(self.word_keys)
        rows = slice(ids.start - words, ids.stop - words)
        return self.prefixes[rows], self.last_words[rows]

    def orders(self) -> Array:
        """Return the order of each n-gram."""
        return np.repeat(np.arange(1, self.order + 1, dtype=np.int8), np.diff(self.order_starts))

    def subset(self, keep: Array) -> "NgramTable":
        """Drop n-grams by a mask that keeps all words, and the parts of whatever it keeps."""
        kept_before = np.concatenate([[0], np.cumsum(keep)]).astype(np.int32)
        rows = keep[len(self.word_keys) :]
        starts = tuple(kept_before[list(self.order_starts)].tolist())
        return NgramTable(
            self.word_keys, kept_before[self.prefixes[rows]], self.last_words[rows], starts
        )

    def find_words(self, sentences: Ragged) -> Ragged:
        """Turn token keys into word ids, -1 where unknown."""
        return sentences.with_values(self._lookup(1).find(sentences.values))

    def find(self, words: Ragged, order: int | None = None) -> Ngrams:
        """Look up the n-grams of word ids; those not in the table are -1."""
        ids = np.full((order or self.order, len(words.values)), -1, np.int32)
        ids[0] = words.values
        for n in range(1, min(len(ids), self.order)):
            suffixes = ids[n - 1 if self.holds_suffixes else 0]
            keys, ends = _extensions(ids[n - 1], ids[0], suffixes, words.offsets)
            _place(ids[n], ends, self._lookup(n + 1).find(keys), self.order_starts[n])
        return Ngrams(ids, words.offsets)

    def number(self, sentences: Ragged) -> Ngrams:
        """Look up token keys, giving unknown n-grams ids past the table, equal where they are."""
        known = self.find(self.find_words(sentences)).ids
        own = NgramTable.build(sentences, self.order)[1].ids
        ids = np.where((known < 0) & (own >= 0), own + np.int32(len(self)), known)
        return Ngrams(ids, sentences.offsets)

    def _lookup(self, order: int) -> KeyTable:
        if order not in self._tables:
            keys = self.word_keys if order == 1 else pair_keys(*self.parts_of_order(order))
            self._tables[order] = KeyTable.of(keys)
        return self._tables[order]

    @cached_property
    def _tables(self) -> dict[int, KeyTable]:
        return {}


def first_in_row(sentences: Ragged) -> Array:
    """Return a mask of each token key's first occurrence in its sentence."""
    return occurrence_numbers(NgramTable.build(sentences, 1)[1].words) == 1


def kept_apart(sentences: Ragged, groups: Array) -> Ragged:
    """Change token keys so that they are equal only within a group of sentences."""
    salts = np.repeat(groups.astype(np.uint64), sentences.lengths)
    return sentences.with_values(mixed_keys(salts, sentences.values))


def mixed_keys(first: Array, second: Array) -> Array:
    """Hash each pair of keys into one."""
    mixed = (first * _MULTIPLIER + second) * _MULTIPLIER
    return ((mixed ^ (mixed >> _HALF)) * _MULTIPLIER) | np.uint64(1)


def number_together(parts: list[Ragged], order: int) -> tuple[NgramTable, list[Ngrams]]:
    """Give the n-grams of several sets of sentences ids from one table."""
    table, joined = NgramTable.build(Ragged.join(parts), order)
    bounds = np.cumsum([len(part.values) for part in parts])[:-1]
    pieces = zip(np.split(joined.ids, bounds, axis=1), parts, strict=True)
    return table, [Ngrams(np.ascontiguousarray(ids), part.offsets) for ids, part in pieces]


def occurrence_numbers(ids: Ragged) -> Array:
    """Return 1 for an id's first occurrence in its row, 2 for its second, and so on."""
    return _occurrence_numbers(ids.values, ids.offsets, int(ids.values.max(initial=0)) + 1)


@kernel
def _pair_key(first: np.int32, second: np.int32) -> np.uint64:
    # Each step can be undone, so different pairs never share a key.
    key = ((np.uint64(first + 1) << _HALF) | np.uint64(second)) * _MULTIPLIER
    return (key ^ (key >> _HALF)) * _MULTIPLIER


@kernel
def pair_keys(first: Array, second: Array) -> Array:
    """Return a KeyTable key for each pair of non-negative 32-bit numbers."""
    keys = np.empty(len(first), np.uint64)
    for index in range(len(keys)):
        keys[index] = _pair_key(first[index], second[index])
    return keys


@kernel
def _extensions(
    shorter: Array, words: Array, suffixes: Array, offsets: Array
) -> tuple[Array, Array]:
    """Return the key and the end of each longer n-gram whose prefix and suffix are known."""
    keys, ends = np.empty(len(words), np.uint64), np.empty(len(words), np.uint32)
    count = np.uint64(0)
    for row in range(len(offsets) - 1):
        for end in range(np.uint64(offsets[row] + 1), np.uint64(offsets[row + 1])):
            prefix = shorter[end - np.uint64(1)]
            # Writing first and counting afterwards avoids a branch that cannot be predicted.
            keys[count], ends[count] = _pair_key(prefix, words[end]), end
            count += np.uint64((prefix | suffixes[end]) >= 0)
    return keys[:count], ends[:count]


@kernel
def _place(ids: Array, ends: Array, numbers: Array, first_id: int) -> None:
    for index in range(len(ends)):
        ids[ends[index]] = (numbers[index] + first_id) | (numbers[index] >> 31)


@kernel
def _without_gaps(ids: Array, offsets: Array) -> tuple[Array, Array]:
    kept, kept_offsets = np.empty(len(ids), np.int32), np.zeros(len(offsets), np.int64)
    count = np.uint64(0)
    for row in range(len(offsets) - 1):
        for gram in ids[offsets[row] : offsets[row + 1]]:
            kept[count] = gram
            count += np.uint64(gram >= 0)
        kept_offsets[row + 1] = count
    return kept[:count].copy(), kept_offsets


@kernel
def _counts(ids: Array, size: int) -> Array:
    counts = np.zeros(size + 1, np.int32)
    for gram in ids:
        counts[min(gram + 1, size)] += gram < size
    return counts[1:]


@kernel
def _occurrence_numbers(ids: Array, offsets: Array, size: int) -> Array:
    numbers = np.empty(len(ids), np.int32)
    seen = np.zeros(size, np.int32)
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            seen[ids[at]] += 1
            numbers[at] = seen[ids[at]]
        for at in range(offsets[row], offsets[row + 1]):
            seen[ids[at]] = 0
    return numbers
