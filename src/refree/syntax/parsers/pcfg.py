"""A plain probabilistic context-free grammar: a treebank's rules, at their relative frequencies."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Float32s, Int32s, require, within
from refree._util.storage import stored
from refree.syntax.parsers.chart import ROOT, Tables, best_tree, tables_of
from refree.syntax.parsers.lexicon import MOST_COUNT, TagLexicon
from refree.syntax.trees.brackets import Trees
from refree.syntax.trees.words import Words
from refree.text.ragged import Ragged, offsets_of

MOST_WORDS = 100
"""A longer sentence is parsed in pieces, since time grows with the cube of the length."""


@stored("pcfg")
@dataclass(frozen=True)
class Pcfg:
    """Symbols are indices into `names`: the root, the other phrases, and then the tags."""

    names: tuple[str, ...]
    phrases: int
    lefts: Int32s
    rights: Ragged
    counts: Float32s
    lexicon: TagLexicon

    def validate(self) -> None:
        require(
            len(self.lefts) == len(self.rights) == len(self.counts) > 0
            and self.phrases + len(self.lexicon.totals) == len(self.names) > self.phrases
            and within(self.lefts, 0, self.phrases)
            and self.rights.holds_ids(len(self.names))
            and self.rights.lengths.min() > 0
            and ROOT not in self.rights.values
            and within(self.counts, 1, MOST_COUNT),
            "the grammar's rules do not fit its symbols",
        )

    @staticmethod
    def train(trees: Trees, words: Words) -> "Pcfg":
        """Learn from bare trees."""
        used_labels, labels = np.unique(trees.labels.values, return_inverse=True)
        used_tags, tags = np.unique(trees.tags.values, return_inverse=True)
        phrases = 1 + len(used_labels)
        children = trees.nodes.children
        symbols = np.append(1 + labels, phrases + tags)[children.values].tolist()
        lefts = [*(1 + labels).tolist(), *[ROOT] * len(trees)]
        bounds = children.offsets.tolist()
        rules = Counter(
            (left, *symbols[start:end])
            for left, start, end in zip(lefts, bounds, bounds[1:], strict=False)
            if end > start
        )
        rights = Ragged(
            np.array([symbol for rule in rules for symbol in rule[1:]], np.int32),
            offsets_of(np.array([len(rule) - 1 for rule in rules])),
        )
        return Pcfg(
            ("TOP", *(trees.names[name] for name in (*used_labels, *used_tags))),
            phrases,
            np.array([rule[0] for rule in rules], np.int32),
            rights,
            np.array(list(rules.values()), np.float32),
            TagLexicon.train(words, tags),
        )

    def parse(self, words: Words) -> tuple[Trees, Array]:
        """Return the best trees, and the natural log of the probability of each with its words."""
        return self.search(words)[:2]

    def search(self, words: Words) -> tuple[Trees, Array, Array]:
        """Like `parse`, and also return whether the grammar derives each sentence's tree.

        A sentence that is too long, or that the grammar has no tree for, gets its best pieces under
        the commonest outermost label, and the sum of their log probabilities.
        """
        scores = self.lexicon.log_probabilities(words)
        bounds = words.keys.offsets.tolist()
        tags = np.zeros(len(scores), np.int32)
        totals = np.zeros(len(words))
        found = [np.empty((0, 3), np.int64)]
        lengths = np.zeros(len(words), np.int64)
        are_whole = np.zeros(len(words), bool)
        for row, (first, end) in enumerate(pairwise(bounds)):
            parts = []
            is_whole = end - first <= MOST_WORDS
            for piece in words.tokens.pieces(first, end, MOST_WORDS):
                brackets, total, fits = best_tree(self._tables, scores[piece], tags[piece])
                brackets[:, 1:] += piece.start - first
                parts.append(brackets)
                totals[row] += total
                is_whole = is_whole and fits
            if not is_whole and self._commonest_top != ROOT:
                parts.insert(0, np.array([[self._commonest_top, 0, end - first]]))
            are_whole[row] = is_whole
            lengths[row] = sum(map(len, parts))
            found += parts
        labels, starts, ends = np.ascontiguousarray(np.concatenate(found).T, np.int32)
        rows = Ragged(labels, offsets_of(lengths))
        return (
            Trees(self.names, words.keys.with_values(tags), rows, starts, ends),
            totals,
            are_whole,
        )

    @cached_property
    def _tables(self) -> Tables:
        logs = np.log(self.counts / np.bincount(self.lefts, self.counts)[self.lefts])
        return tables_of(self.phrases, len(self.names), self.lefts, self.rights, logs)

    @cached_property
    def _commonest_top(self) -> int:
        firsts = self.rights.values[self.rights.offsets[:-1]]
        own = (self.lefts == ROOT) & (firsts < self.phrases)
        return int(np.bincount(firsts[own], self.counts[own], 1).argmax())
