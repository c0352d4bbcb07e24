"""Features of words and of pairs of words, written as templates.

A template is `FIRST / SECOND / TRAIT`. Each of the first two lists facts about a word, or about its
neighbour so many places away: `w` the word, `t` its tag, `s` its shape, `p` its beginning and `e`,
`f`, `g` and `h` its last 1 to 4 characters. So `t-1 w / t / width` joins the first word, the tag
before it, the second word's tag and the trait `width` of the pair.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from refree._util.arrays import Array, kernel
from refree.resources.log_linear import Candidates
from refree.syntax.trees.words import Words
from refree.text.characters import SYMBOL
from refree.text.ngrams import mixed_keys
from refree.text.ragged import offsets_of

_SIZE_STEPS = np.array([2, 3, 4, 5, 6, 8, 11, 15, 21, 30])
_TAG_GROUPS, _TAGS_IN_GROUP = 6, 4
INSIDE = tuple(f"inside{group}" for group in range(_TAG_GROUPS))
"""Traits that say which of the commonest tags lie in a run of words."""


def templates(text: str) -> list[tuple[str, ...]]:
    """Read comma-separated templates."""
    return [tuple(map(str.strip, f"{one}//".split("/")[:3])) for one in text.split(",")]


def size_class(sizes: Array) -> Array:
    return np.searchsorted(_SIZE_STEPS, sizes, "right")


@dataclass(frozen=True)
class Tagged:
    """Words with their tags, numbered from the commonest."""

    words: Words
    tags: Array
    _facts: dict[str, Array] = field(default_factory=dict, init=False)

    def keys(self, facts: Sequence[str]) -> Array:
        """Return a column for each list of facts, with one more row for no word at all."""
        keys = np.empty((len(self.tags) + 1, len(facts)), np.uint64)
        for column, names in enumerate(facts):
            joined = np.full(len(keys), column + 1, np.uint64)
            for name in names.split():
                joined[:-1] = mixed_keys(joined[:-1], self._fact(name))
            keys[:, column] = mixed_keys(joined, joined)
        return keys

    def candidates(
        self,
        features: Sequence[tuple[str, ...]],
        pairs: tuple[Array, Array],
        traits: Mapping[str, Array],
        offsets: Array | None = None,
    ) -> Candidates:
        """With no `offsets`, each pair is a group by itself."""
        firsts, seconds, kinds = zip(*features, strict=True)
        names = ["", *traits]
        count = len(pairs[0])
        table = np.zeros((count, len(names)), np.uint32)
        for column, values in enumerate(traits.values(), 1):
            table[:, column] = values
        return Candidates(
            self.keys(firsts),
            self.keys(seconds),
            np.column_stack(pairs).astype(np.int64, copy=False),
            table,
            np.array(list(map(names.index, kinds))),
            np.arange(count + 1) if offsets is None else offsets,
        )

    def traits_of_runs(self, starts: Array, ends: Array) -> dict[str, Array]:
        """Describe the words from each start up to each end."""
        bits = np.left_shift(1, np.minimum(self.tags, 31), dtype=np.int64)
        found, sequences = _tags_in(bits, self.tags, starts, ends)
        mask = (1 << _TAGS_IN_GROUP) - 1
        return {
            "size": size_class(ends - starts),
            "symbols": np.minimum(self._symbols_before[ends] - self._symbols_before[starts], 3),
            "sequence": sequences,
            **{name: found >> group * _TAGS_IN_GROUP & mask for group, name in enumerate(INSIDE)},
        }

    @cached_property
    def _symbols_before(self) -> Array:
        return offsets_of(self.words.tokens.kinds == SYMBOL)

    def _fact(self, name: str) -> Array:
        if name not in self._facts:
            if name[1:]:
                values = self.words.beside(self._fact(name[0]), int(name[1:]))
            elif name in "efgh":
                values = self.words.ending("efgh".index(name) + 1)
            elif name == "p":
                values = self.words.tokens.stems(3).values
            elif name == "t":
                values = self.tags.astype(np.uint64)
            else:
                values = self.words.lowered if name == "w" else self.words.shapes
            self._facts[name] = values
        return self._facts[name]


@kernel
def _tags_in(bits: Array, tags: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Return a bit for each tag in each run, and a hash of the tags of a short one."""
    found, sequences = np.zeros(len(starts), np.int64), np.zeros(len(starts), np.uint32)
    for run in range(len(starts)):
        for word in range(starts[run], ends[run]):
            found[run] |= bits[word]
        if ends[run] - starts[run] <= 5:
            for word in range(starts[run], ends[run]):
                sequences[run] = sequences[run] * 131 + tags[word] + 1
    return found, sequences
