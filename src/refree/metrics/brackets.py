"""PARSEVAL: compare the brackets of trees with those of gold trees, as EVALB does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array, kernel, ratio
from refree.formats.treebanks.evalb import Parameters
from refree.syntax.trees.brackets import EMPTY_TAG, Trees, category, is_phrase
from refree.syntax.trees.notation import Notation
from refree.syntax.trees.words import comparable
from refree.text.ragged import Ragged

VALID, ERROR, SKIPPED, OTHER_TEXT = range(4)

_QUOTES = ("'", '"', "/")


@dataclass(frozen=True)
class Comparison:
    """Parses and gold trees with only the words and brackets that count."""

    trees: Trees
    gold: Trees
    labelled: bool
    statuses: Array
    failed: Array
    lengths: Array
    """Of the gold sentences, for the cut-off."""
    kept: Array
    """Which of the brackets that were written are in `trees`."""

    @cached_property
    def right(self) -> Array:
        return self.trees.matches(self.gold, labelled=self.labelled)

    @cached_property
    def counts(self) -> tuple[Array, Array, Array]:
        """Each sentence's matched, gold and predicted brackets."""
        matched = self.trees.labels.sum(self.right).astype(np.int64)
        return matched, self.gold.labels.lengths, self.trees.labels.lengths

    def f1(self) -> Array:
        matched, gold, predicted = self.counts
        return np.where(gold + predicted > 0, ratio(2 * matched, gold + predicted), ~self.failed)

    def crossing(self) -> Array:
        return self.trees.labels.sum(self.trees.crosses(self.gold))

    def right_tags(self) -> Array:
        own, theirs = self.trees.tags, self.gold.tags
        if (own.lengths != theirs.lengths).any():
            rows = np.where(own.lengths == theirs.lengths, np.arange(len(own)), -1)
            own, theirs = own.take(rows), theirs.take(rows)
        return own.sum(self.trees.name_keys[own.values] == self.gold.name_keys[theirs.values])


def compare(parses: Notation, gold: Notation, rules: Parameters, *, strict: bool) -> Comparison:
    """Where the two disagree on which words are punctuation, the gold tags decide.

    If `strict`, such a sentence is an error and a failed one is skipped, words must be spelled
    alike, and an outer bracket counts unless the rules delete it.
    """
    equal_words = {word: pair[0] for pair in rules.equal_words for word in pair}

    def agree(masks: list[Array], rows: Array, plain: Callable[[str], str] = comparable) -> Array:
        return _same_words(parses, gold, masks, rows, lambda w: plain(equal_words.get(w, w)))

    pair = (parses, gold)
    every = np.arange(len(gold))
    deleted = rules.deleted | {EMPTY_TAG}
    counted = [~_tagged(written.trees, deleted) for written in pair]
    failed = parses.trees.tags.sum(parses.is_word) == 0
    disputed = every[~agree(counted, every, str if strict else comparable) & ~failed]
    same_text = agree([written.is_word for written in pair], disputed)
    statuses = np.full(len(gold), VALID)
    statuses[disputed[~same_text]] = OTHER_TEXT
    disputed = disputed[same_text]
    # With no tree on either side, the row is not a sentence.
    is_blank = failed & (gold.trees.tags.sum(gold.is_word) == 0)
    statuses[is_blank] = SKIPPED
    failed = failed & ~is_blank

    own, theirs = (_places(written, written.is_word, disputed).values for written in pair)
    if rules.quote_tags:
        quotes = _tagged(parses.trees, rules.quote_tags)[own]
        quotes &= _tagged(gold.trees, rules.quote_tags)[theirs]
        quotes &= counted[0][own] != counted[1][theirs]
        quotes[quotes] = [gold.spelling(word) in _QUOTES for word in theirs[quotes]]
        counted[0][own[quotes]] = counted[1][theirs[quotes]] = True
    if strict:
        statuses[disputed[~agree(counted, disputed, str)]] = ERROR
        is_empty = parses.trees.tags.sum(counted[0]) == 0
        statuses[is_empty & (statuses != OTHER_TEXT)] = SKIPPED
    else:
        counted[0][own] = counted[1][theirs]

    equal_labels = {label: pair[0] for pair in rules.equal_labels for label in pair}
    dropped = {equal_labels.get(label, label) for label in deleted}

    def pruned(trees: Trees, words: Array) -> tuple[Trees, Array]:
        trees = trees.relabelled(lambda name: equal_labels.get(category(name), category(name)))
        counts = trees.named(lambda name: name not in dropped and (strict or is_phrase(name)))
        return trees.pruned(words, counts[trees.labels.values])

    trees, kept = pruned(parses.trees, counted[0])
    lengths = gold.trees.tags.sum(~_tagged(gold.trees, rules.deleted_for_length))
    gold_trees = pruned(gold.trees, counted[1])[0]
    return Comparison(trees, gold_trees, rules.labelled, statuses, failed, lengths, kept)


def _tagged(trees: Trees, tags: frozenset[str]) -> Array:
    return trees.named(tags.__contains__)[trees.tags.values]


def _places(written: Notation, mask: Array, rows: Array) -> Ragged:
    """Return the numbers of the marked words in each of the given rows."""
    places, offsets = written.trees.tags.places_of(rows)
    return Ragged(places, offsets).where(mask[places])


def _same_words(
    one: Notation, other: Notation, masks: list[Array], rows: Array, plain: Callable[[str], str]
) -> Array:
    """Tell for each of the rows whether the marked words are the same."""
    same, differing = _differences(
        (one.word_keys, one.trees.tags.offsets, masks[0]),
        (other.word_keys, other.trees.tags.offsets, masks[1]),
        rows,
    )
    for row, own, theirs in differing.tolist():
        if same[row] and plain(one.spelling(own)) != plain(other.spelling(theirs)):
            same[row] = False
    return same


@kernel
def _differences(
    one: tuple[Array, Array, Array], other: tuple[Array, Array, Array], rows: Array
) -> tuple[Array, Array]:
    """Find the rows with as many words on both sides, and list their words that differ."""
    keys, offsets, mask = one
    other_keys, other_offsets, other_mask = other
    same = np.empty(len(rows), np.bool_)
    differing = np.empty((len(keys), 3), np.int64)
    count = 0
    for index, row in enumerate(rows):
        own = offsets[row]
        theirs = other_offsets[row]
        before = count
        while True:
            while own < offsets[row + 1] and not mask[own]:
                own += 1
            while theirs < other_offsets[row + 1] and not other_mask[theirs]:
                theirs += 1
            if own == offsets[row + 1] or theirs == other_offsets[row + 1]:
                break
            if keys[own] != other_keys[theirs]:
                differing[count, 0], differing[count, 1], differing[count, 2] = index, own, theirs
                count += 1
            own, theirs = own + 1, theirs + 1
        same[index] = own == offsets[row + 1] and theirs == other_offsets[row + 1]
        count = count if same[index] else before
    return same, differing[:count]
