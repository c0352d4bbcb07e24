"""Dependency trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array, kernel
from refree.syntax.trees.brackets import Trees
from refree.syntax.trees.conllu import Sentence, depths_of
from refree.syntax.trees.words import keys_of
from refree.text.ragged import Ragged, offsets_of


@dataclass(frozen=True)
class Arcs:
    """Each word's tag, and its relation as `labels`, are places in `names`."""

    names: Sequence[str]
    tags: Ragged
    labels: Ragged
    heads: Array
    """Counted from 1 in each sentence, with 0 for the root."""
    depths: Array

    @staticmethod
    def of(sentences: Sequence[Sentence]) -> "Arcs":
        """A failed parse gets no words."""
        parsed, numbers = [s for s in sentences if s.heads], dict[str, int]()
        offsets = offsets_of(np.array([len(sentence.heads) for sentence in sentences], np.int64))
        tags, labels = (
            np.array([numbers.setdefault(n, len(numbers)) for row in rows for n in row], np.int32)
            for rows in ([s.tags for s in parsed], [s.relations for s in parsed])
        )
        heads = np.array([head for sentence in parsed for head in sentence.heads], np.int64)
        depths = np.array([depth for s in parsed for depth in depths_of(s.heads)], np.int64)
        return Arcs(list(numbers), Ragged(tags, offsets), Ragged(labels, offsets), heads, depths)

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def name_keys(self) -> Array:
        return keys_of(self.names)

    @cached_property
    def parents(self) -> Array:
        """Each word's head, counted through all sentences; -1 for the root."""
        firsts = np.repeat(self.tags.offsets[:-1], self.tags.lengths)
        return np.where(self.heads > 0, firsts + self.heads - 1, -1)

    @cached_property
    def extents(self) -> tuple[Array, Array]:
        """The start and end, in its sentence, of each word with its adjoining descendants."""
        firsts = np.repeat(self.tags.offsets[:-1], self.tags.lengths)
        starts, ends = _extents(self.parents, np.argsort(-self.depths, kind="stable"))
        return (starts - firsts).astype(np.int32), (ends - firsts).astype(np.int32)

    @cached_property
    def phrases(self) -> tuple[Trees, Array]:
        """Trees with a bracket for each head, named by its relation, and the word of each."""
        (starts, ends), rows = self.extents, self.tags.row_of_each_value()
        heads = np.flatnonzero(ends - starts > 1)
        heads = heads[np.lexsort((-ends[heads], starts[heads], rows[heads]))]
        offsets = offsets_of(np.bincount(rows[heads], minlength=len(self)))
        labels = Ragged(self.labels.values[heads], offsets)
        return Trees(self.names, self.tags, labels, starts[heads], ends[heads]), heads


@kernel
def _descends(parents: Array, word: int, ancestor: int) -> bool:
    while word >= 0 and word != ancestor:
        word = parents[word]
    return word >= 0


@kernel
def _extents(parents: Array, deepest_first: Array) -> tuple[Array, Array]:
    starts, ends = np.arange(len(parents)), np.arange(len(parents)) + 1
    for word in deepest_first:
        while starts[word] > 0 and _descends(parents, starts[word] - 1, word):
            starts[word] = starts[starts[word] - 1]
        while ends[word] < len(parents) and _descends(parents, ends[word], word):
            ends[word] = ends[ends[word]]
    return starts, ends
