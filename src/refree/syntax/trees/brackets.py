"""Constituency trees."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from refree._util.arrays import Array, kernel
from refree.syntax.trees.words import keys_of
from refree.text.ragged import Ragged

MAX_DEPTH = 1000
EMPTY_TAG = "-NONE-"
WRAPPERS = frozenset({"", "ROOT", "TOP", "S1", "VROOT", "START"})
"""Labels of an outer bracket that only holds the tree."""

_FUNCTION_TAGS = re.compile("[-=].*")


def category(label: str) -> str:
    """Return a phrase label without its function tags and indices."""
    return _FUNCTION_TAGS.sub("", label)


@dataclass(frozen=True)
class Trees:
    """A row of tags and a row of brackets for each sentence. A tag is not a bracket.

    Brackets are in the order in which they open. Each covers its sentence's words from `starts` up
    to `ends`. Tags and labels are places in `names`.
    """

    names: Sequence[str]
    tags: Ragged
    labels: Ragged
    starts: Array
    ends: Array

    def __len__(self) -> int:
        return len(self.tags)

    def named(self, test: Callable[[str], bool]) -> Array:
        """Mark the names that pass a test; index the result by tags or labels."""
        return np.array(list(map(test, self.names)), bool)

    def pruned(self, words: Array, brackets: Array) -> "tuple[Trees, Array]":
        """Keep what the masks mark, less brackets left empty. Also mark the brackets that stay."""
        kept, starts, ends, offsets, tags, tag_offsets = _prune(
            (self.tags.values, self.tags.offsets, words),
            (self.starts, self.ends, self.labels.offsets, brackets),
        )
        labels = Ragged(self.labels.values[kept], offsets)
        return Trees(self.names, Ragged(tags, tag_offsets), labels, starts, ends), kept

    def relabelled(self, rename: Callable[[str], str]) -> "Trees":
        """Change the labels, and leave the tags."""
        numbers = {name: number for number, name in enumerate(self.names)}
        changed = [numbers.setdefault(rename(name), len(numbers)) for name in self.names]
        labels = self.labels.with_values(np.array(changed, np.int32)[self.labels.values])
        return replace(self, names=list(numbers), labels=labels)

    def bare(self) -> "tuple[Trees, Array]":
        """Drop empty elements, function tags and the outer wrapper, as `pruned` would."""
        cut = self.relabelled(category)
        words = cut.named(lambda name: name != EMPTY_TAG)[cut.tags.values]
        return cut.pruned(words, cut.named(is_phrase)[cut.labels.values])

    def matches(self, other: "Trees", *, labelled: bool = True) -> Array:
        """Mark the brackets that the other trees have too, each of theirs serving once."""
        numbers = {name: number for number, name in enumerate(self.names)}
        shared = np.array([numbers.get(name, -1) for name in other.names], np.int32)
        labels = self.labels.values, shared[other.labels.values]
        own, theirs = (
            (values if labelled else np.zeros_like(values), trees.starts, trees.ends)
            for values, trees in zip(labels, (self, other), strict=True)
        )
        return _matches(own, self.labels.offsets, theirs, other.labels.offsets)

    def crosses(self, other: "Trees") -> Array:
        """Mark the brackets that overlap one of the other trees', with neither inside the other."""
        own, theirs = ((t.starts, t.ends, t.labels.offsets) for t in (self, other))
        longest = max(self.ends.max(initial=0), other.ends.max(initial=0))
        return _crosses(own, theirs, int(longest))

    @cached_property
    def name_keys(self) -> Array:
        return keys_of(self.names)

    @cached_property
    def first_words(self) -> Array:
        """Each bracket's first word, counted through all sentences."""
        return self.starts + np.repeat(self.tags.offsets[:-1], self.labels.lengths)

    @cached_property
    def last_words(self) -> Array:
        return self.first_words + (self.ends - self.starts - 1)

    @cached_property
    def nodes(self) -> "Nodes":
        """Needs trees with no empty bracket."""
        parents, depths = _parents(self.starts, self.ends, self.labels.offsets, self.tags.offsets)
        firsts = np.append(self.first_words, np.arange(len(self.tags.values)))
        rows = np.append(self.labels.row_of_each_value(), self.tags.row_of_each_value())
        families = np.where(parents < 0, len(self.starts) + rows, parents)
        sizes = np.bincount(families, minlength=len(self.starts) + len(self))
        children = Ragged(np.lexsort((firsts, families)), np.append(0, sizes.cumsum()))
        names = np.append(self.labels.values, self.tags.values)
        return Nodes(names, rows, families, depths, children)


def is_phrase(label: str) -> bool:
    return label.upper() not in WRAPPERS


@dataclass(frozen=True)
class Nodes:
    """All brackets and then all tags, numbered in one run."""

    names: Array
    rows: Array
    parents: Array
    """A bracket or, for an outermost node, the number of brackets plus its row."""
    depths: Array
    """1 for an outermost node."""
    children: Ragged
    """From left to right: of each bracket, and then of each sentence as a whole."""


@kernel
def _prune(
    words: tuple[Array, Array, Array], brackets: tuple[Array, Array, Array, Array]
) -> tuple[Array, Array, Array, Array, Array, Array]:
    tags, tag_offsets, keep_word = words
    starts, ends, offsets, keep = brackets
    new_tags, new_tag_offsets = np.empty(len(tags) + 1, np.int32), np.zeros_like(tag_offsets)
    new_starts, new_ends = np.empty(len(starts) + 1, np.int32), np.empty(len(starts) + 1, np.int32)
    new_offsets, kept = np.zeros_like(offsets), np.empty(len(starts), np.bool_)
    before = np.zeros(len(tags) + 1, np.int32)
    tag_count = count = 0
    for row in range(len(offsets) - 1):
        first = tag_offsets[row]
        for word in range(first, tag_offsets[row + 1]):
            new_tags[tag_count] = tags[word]
            tag_count += keep_word[word]
            before[word - first + 1] = tag_count - new_tag_offsets[row]
        for at in range(offsets[row], offsets[row + 1]):
            new_starts[count], new_ends[count] = before[starts[at]], before[ends[at]]
            kept[at] = keep[at] & (new_starts[count] < new_ends[count])
            count += kept[at]
        new_tag_offsets[row + 1], new_offsets[row + 1] = tag_count, count
    spans = new_starts[:count], new_ends[:count]
    return kept, spans[0], spans[1], new_offsets, new_tags[:tag_count], new_tag_offsets


@kernel
def _matches(
    own: tuple[Array, Array, Array],
    offsets: Array,
    other: tuple[Array, Array, Array],
    other_offsets: Array,
) -> Array:
    labels, starts, ends = own
    other_labels, other_starts, other_ends = other
    found, taken = np.zeros(len(labels), np.bool_), np.zeros(len(other_labels), np.bool_)
    for row in range(len(offsets) - 1):
        first, end = other_offsets[row], other_offsets[row + 1]
        for at in range(offsets[row], offsets[row + 1]):
            while first < end and other_starts[first] < starts[at]:
                first += 1
            for candidate in range(first, end):
                if other_starts[candidate] > starts[at]:
                    break
                same = (other_ends[candidate] == ends[at]) & (other_labels[candidate] == labels[at])
                if same & ~taken[candidate]:
                    found[at] = taken[candidate] = True
                    break
    return found


@kernel
def _crosses(
    own: tuple[Array, Array, Array], other: tuple[Array, Array, Array], longest: int
) -> Array:
    """Only the smallest bracket around each gap between words needs to be asked."""
    starts, ends, offsets = own
    other_starts, other_ends, other_offsets = other
    found = np.zeros(len(starts), np.bool_)
    around = np.empty((longest + 1, 2), np.int32)
    for row in range(len(offsets) - 1):
        last = 0
        for at in range(offsets[row], offsets[row + 1]):
            last = max(last, ends[at])
        for gap in range(last + 1):
            around[gap, 0], around[gap, 1] = 0, longest
        for at in range(other_offsets[row], other_offsets[row + 1]):
            for gap in range(other_starts[at] + 1, other_ends[at]):
                around[gap, 0], around[gap, 1] = other_starts[at], other_ends[at]
        for at in range(offsets[row], offsets[row + 1]):
            found[at] = (around[starts[at], 1] < ends[at]) | (around[ends[at], 0] > starts[at])
    return found


@kernel
def _parents(
    starts: Array, ends: Array, offsets: Array, word_offsets: Array
) -> tuple[Array, Array]:
    parents = np.empty(len(starts) + word_offsets[-1], np.int64)
    depths = np.empty(len(parents), np.int32)
    for row in range(len(offsets) - 1):
        at, parent, depth = offsets[row], -1, 1
        for word in range(word_offsets[row + 1] - word_offsets[row]):
            while parent >= 0 and ends[parent] <= word:
                parent, depth = parents[parent], depth - 1
            while at < offsets[row + 1] and starts[at] == word:
                parents[at], depths[at] = parent, depth
                at, parent, depth = at + 1, at, depth + 1
            node = len(starts) + word_offsets[row] + word
            parents[node], depths[node] = parent, depth
    return parents, depths
