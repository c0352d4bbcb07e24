"""The probability of a word given its tag, guessed from its shape and ending if it is rare."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Float32s, Hashes, Integers, require, within
from refree._util.storage import stored
from refree.syntax.trees.words import Words
from refree.text.keytable import KeyTable
from refree.text.ngrams import mixed_keys
from refree.text.ragged import Ragged, offsets_of

MOST_COUNT = 2**40
"""More than any treebank has, and too little for sums to overflow."""

_RARE = 3
# The weight, in observations, of each back-off level's estimate in the next, more specific one.
_SMOOTHING = (1, 8, 8, 6, 1.5, 0.5)
# Tags less likely than this, relative to the best, cost time and are rarely chosen.
_LEAST_SHARE = 0.003


def _backoff_keys(words: Words) -> list[Array]:
    """From the most general to the word itself. All but the last two are learned on rare words."""
    endings = (mixed_keys(words.shapes, words.ending(length)) for length in (1, 2, 3))
    steps = [words.shapes, *endings, words.lowered, words.keys.values]
    return [mixed_keys(np.full_like(keys, step), keys) for step, keys in enumerate(steps)]


@stored("tag-lexicon")
@dataclass(frozen=True)
class TagLexicon:
    keys: Hashes
    tags: Ragged
    """The tags that were seen with each key."""
    counts: Float32s
    totals: Integers
    """How often each tag occurs."""

    def validate(self) -> None:
        # The search for the best tree would never end on a probability that is not a number.
        require(
            within(self.counts, 1, MOST_COUNT) and within(self.totals, 1, MOST_COUNT),
            "a lexicon's counts are out of range",
        )
        require(
            len(self.tags) == len(self.keys)
            and len(self.tags.values) == len(self.counts)
            and self.tags.holds_ids(len(self.totals)),
            "a lexicon's arrays do not fit each other",
        )

    @staticmethod
    def train(words: Words, tags: Array) -> "TagLexicon":
        ids = KeyTable().add(words.lowered)
        totals = np.bincount(tags)
        is_rare = np.bincount(ids)[ids] <= _RARE
        steps = _backoff_keys(words)
        keys = np.concatenate([*(step[is_rare] for step in steps[:-2]), *steps[-2:]])
        seen_with = np.concatenate([*[tags[is_rare]] * (len(steps) - 2), tags, tags])
        table = KeyTable()
        codes = table.add(keys).astype(np.int64) * len(totals) + seen_with
        codes, counts = np.unique(codes, return_counts=True)
        entries, found = np.divmod(codes, len(totals))
        rows = Ragged(found.astype(np.int32), offsets_of(np.bincount(entries)))
        return TagLexicon(table.keys(), rows, counts.astype(np.float32), totals)

    def log_probabilities(self, words: Words) -> Array:
        """Return ln P(word | tag) of shape (word, tag); -inf for tags that are ruled out."""
        shares = (self.totals / self.totals.sum()).astype(np.float32)
        given_word = np.tile(shares, (len(words.keys.values), 1))
        for keys, smoothing in zip(_backoff_keys(words), _SMOOTHING, strict=True):
            places, offsets = self.tags.places_of(self._table.find(keys))
            found = Ragged(self.counts[places], offsets)
            seen = found.sum(found.values)
            given_word *= smoothing
            given_word[found.row_of_each_value(), self.tags.values[places]] += found.values
            given_word /= (seen + smoothing)[:, None]
        likely = given_word >= _LEAST_SHARE * given_word.max(axis=1, keepdims=True)
        joint = given_word * (np.maximum(seen, 0.5) / self.totals.sum())[:, None]
        return np.where(likely, np.log(np.minimum(joint / shares, 1)), -np.inf).astype(np.float32)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.keys)
