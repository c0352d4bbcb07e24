"""Classifiers that learn from a treebank which tags, brackets and arcs a sentence should have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array, kernel
from refree._util.schema import Hashes, require
from refree._util.storage import stored
from refree.resources.log_linear import Candidates, Examples, LogLinear
from refree.resources.templates import INSIDE, Tagged, templates
from refree.syntax.trees import Parses
from refree.syntax.trees.arcs import Arcs
from refree.syntax.trees.brackets import Trees
from refree.syntax.trees.words import Words
from refree.text.keytable import KeyTable
from refree.text.ragged import Ragged, offsets_of

REACH = 40
"""Rivals to a bracket or an arc are sought among this many words."""

_OF_WORDS = templates(
    """, w, s, p, e, f, g, h, s f, w-1, w+1, w-2, w+2, w-1 w, w w+1, w-1 w+1, g-1, g+1, s-1 s s+1,
    w-1 f, f w+1, f-1 f, f f+1, w-2 w-1, w+1 w+2"""
)
_AFTER_A_FIRST_GUESS = templates("t-1, t+1, t-1 t+1, t-2 t-1, t+1 t+2, t-1 w, w t+1, t-1 f t+1")
_OF_SPANS = templates(
    """//size, //sequence, t-1 // sequence, / t+1 / sequence, t-1 / t+1 / sequence,
    w, / w, w-1, / w+1, t-1 t // size, / t t+1 / size, w-1 t, t-1 w, / w t+1, / t w+1, w-1 w,
    / w w+1, t-2 t-1 t, t-1 t t+1, / t-1 t t+1, / t t+1 t+2, w-2 w-1 t, / t w+1 t+2,
    t / t / size, t-1 / t+1 / size, t-1 t / t t+1, t-1 t / t+1, t / t t+1, t-1 t / t,
    w / t t+1, w / w+1, w-1 / w+1, w-1 t / t+1, t-1 t / w+1, t-1 t / w, w / w, w t+1 / t+1,
    t / t+1 / symbols, t-1 / w+1 / symbols, s-1 s / s s+1, g / g, """
    + ", ".join(f"t / t+1 / {name}, t-1 t // {name}" for name in INSIDE)
)
_OF_PHRASES = _OF_SPANS + templates("t // chain, t-1 t / t / chain, w // chain")
_OF_ARCS = templates(
    """t // size, / t / size, t / t / side, t / t / size, w / t / side, t / w / side, w / w / side,
    w / t / size, t / w / size, / w / side, g / t / side, t / g / side, f / f / side,
    t-1 t / t / side, t t+1 / t / side, t / t-1 t / side, t / t t+1 / side,
    t-1 t / t-1 t / side, t t+1 / t-1 t / side, t-1 t / t t+1 / side, t t+1 / t t+1 / side,
    t t+1 / t / size, t-1 t / t / size, w-1 t / t / side, t w+1 / t / side, t / w-1 t / side,
    t / t w+1 / side, w-1 t / w / side, w-2 t / t / side, w-2 t / w / side, t-2 t-1 t / t / side,
    t t+1 t+2 / t / side, t / t-2 t-1 t / side, t / t / sequence, t / t / symbols,
    t / t / like_head, w / t / like_head, t / t / like_word, f / t / like_head, """
    + ", ".join(f"t / t / {name}" for name in INSIDE)
)


@stored("classes")
@dataclass(frozen=True)
class Classes:
    """Tags or labels, commonest first."""

    keys: Hashes

    @staticmethod
    def of(keys: Sequence[Array]) -> "Classes":
        distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
        return Classes(distinct[np.argsort(-counts, kind="stable")])

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Array) -> Array:
        return self._table.find(keys)

    def pick(self, probabilities: Array, keys: Array) -> Array:
        """Return each row's probability of the given class; 0 for an unknown one."""
        found = self.find(keys)
        return np.where(found >= 0, probabilities[np.arange(len(found)), found], 0)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.keys)


@stored("tagger")
@dataclass(frozen=True)
class Tagger:
    """Tags each word by itself, and then again with its neighbours' first guesses."""

    classes: Classes
    first: LogLinear
    second: LogLinear

    def validate(self) -> None:
        require(
            len(self.classes) == self.first.classes == self.second.classes,
            "a tagger's classifiers do not fit its tags",
        )

    @staticmethod
    def train(classes: Classes, tagged: Sequence[Tagged], size: int) -> "Tagger":
        def fit(features: list[tuple[str, ...]]) -> LogLinear:
            def batches() -> Iterator[Examples]:
                return ((_word_candidates(one, features), one.tags) for one in tagged)

            return LogLinear.fit(batches, len(classes), size, passes=3, rate=0.3)

        return Tagger(classes, fit(_OF_WORDS), fit(_OF_WORDS + _AFTER_A_FIRST_GUESS))

    def probabilities(self, words: Words) -> Array:
        """Return an array of shape (word, tag)."""
        tagged = Tagged(words, np.zeros(len(words.keys.values), np.int32))
        guesses = self.first.probabilities(_word_candidates(tagged, _OF_WORDS)).argmax(axis=1)
        features = _OF_WORDS + _AFTER_A_FIRST_GUESS
        return self.second.probabilities(_word_candidates(Tagged(words, guesses), features))


def _word_candidates(tagged: Tagged, features: list[tuple[str, ...]]) -> Candidates:
    return Candidates.of_keys(tagged.keys([first for first, _, _ in features])[:-1])


@stored("judge")
@dataclass(frozen=True)
class UnitClassifier:
    """`finder` predicts which spans are phrases, or each word's head. `namer` predicts labels."""

    labels: Classes
    finder: LogLinear
    namer: LogLinear

    def validate(self) -> None:
        require(len(self.labels) == self.namer.classes, "a classifier does not fit its labels")

    @staticmethod
    def train(blocks: Sequence[Parses], tagged: Sequence[Tagged], size: int) -> "UnitClassifier":
        labels = Classes.of([block.label_keys for block in blocks])
        pairs = list(zip(tagged, blocks, strict=True))

        def finding() -> Iterator[Examples]:
            for tagged, block in pairs:
                trees = block.trees
                yield _heads(tagged, trees) if isinstance(trees, Arcs) else _spans(tagged, trees)

        def naming() -> Iterator[Examples]:
            return ((_units(tagged, b.trees), labels.find(b.label_keys)) for tagged, b in pairs)

        outcomes = 1 if isinstance(blocks[0].trees, Arcs) else 2
        return UnitClassifier(
            labels,
            LogLinear.fit(finding, outcomes, 2 * size, passes=2, rate=0.1),
            LogLinear.fit(naming, len(labels), size, passes=2, rate=0.1),
        )

    def of_labels(self, tagged: Tagged, parses: Parses) -> Array:
        """Return the probability of each unit's label, if the unit is there at all."""
        found = self.namer.probabilities(_units(tagged, parses.trees))
        return self.labels.pick(found, parses.label_keys)

    def of_heads(self, tagged: Tagged, arcs: Arcs) -> tuple[Array, Array]:
        """Return the probability of each word's head, and that of its likeliest rival."""
        candidates, places = _heads(tagged, arcs)
        found = Ragged(self.finder.probabilities(candidates)[:, 0], candidates.offsets)
        given = (candidates.offsets[:-1] + places)[places >= 0]
        own = np.zeros(len(places))
        own[places >= 0] = found.values[given]
        found.values[given] = 0
        return own, found.max(found.values)

    def of_spans(self, tagged: Tagged, trees: Trees) -> tuple[Array, Array, Array]:
        """Return three arrays.

        For each bracket, the probability that its words are a phrase. For each bracket, the largest
        and the total probability of the spans that cross it. For each word, the expected number of
        phrases that start there and that the tree lacks.
        """
        own = self.finder.probabilities(
            _span_candidates(tagged, trees.first_words, trees.last_words)
        )
        candidates, held = _spans(tagged, trees)
        found = self.finder.probabilities(candidates)[:, 1]
        firsts, lasts = candidates.pairs.T
        table = np.zeros((len(tagged.tags), REACH), np.float32)
        table[firsts, lasts - firsts] = found
        missing = np.bincount(firsts, found * (held == 0), len(table))
        return own[:, 1], _rivals(table, trees.first_words, trees.last_words), missing


def _span_candidates(tagged: Tagged, firsts: Array, lasts: Array) -> Candidates:
    return tagged.candidates(_OF_SPANS, (firsts, lasts), tagged.traits_of_runs(firsts, lasts + 1))


def _spans(tagged: Tagged, trees: Trees) -> Examples:
    """Every span within reach, and whether the trees have it."""
    words = trees.tags
    counts = np.minimum(np.repeat(words.lengths, words.lengths) - words.place_in_row(), REACH)
    spans = Ragged(np.repeat(np.arange(len(counts)), counts), offsets_of(counts))
    widths = trees.last_words - trees.first_words
    held = np.zeros(len(spans.values), np.int32)
    held[(spans.offsets[trees.first_words] + widths)[widths < REACH]] = 1
    return _span_candidates(tagged, spans.values, spans.values + spans.place_in_row()), held


def _heads(tagged: Tagged, arcs: Arcs) -> Examples:
    """Every head within reach, with a word standing for the root in its own place."""
    words = np.arange(len(arcs.heads))
    places = arcs.tags.place_in_row()
    before = np.minimum(places, REACH)
    after = np.minimum(np.repeat(arcs.tags.lengths, arcs.tags.lengths) - places - 1, REACH)
    groups = Ragged(np.repeat(words, before + after + 1), offsets_of(before + after + 1))
    heads = groups.values - before[groups.values] + groups.place_in_row()
    steps = np.where(arcs.parents < 0, 0, arcs.parents - words)
    right = np.where(np.abs(steps) <= REACH, before + steps, -1)
    return _arc_candidates(tagged, groups.values, heads, groups.offsets), right


def _arc_candidates(
    tagged: Tagged, words: Array, heads: Array, offsets: Array | None
) -> Candidates:
    ends = np.maximum(words, heads)
    starts = np.minimum(np.minimum(words, heads) + 1, ends)
    sides = np.sign(heads - words) + 1
    traits = tagged.traits_of_runs(starts, ends)
    for name, ones in (("like_head", heads), ("like_word", words)):
        traits[name] = _count_like(tagged.tags, ones, starts, ends)
    traits = {name: 3 * values + sides for name, values in traits.items()} | {"side": sides}
    seconds = np.where(heads == words, len(tagged.tags), heads)
    return tagged.candidates(_OF_ARCS, (words, seconds), traits, offsets)


def _units(tagged: Tagged, trees: Trees | Arcs) -> Candidates:
    if isinstance(trees, Arcs):
        words = np.arange(len(trees.heads))
        return _arc_candidates(
            tagged, words, np.where(trees.parents < 0, words, trees.parents), None
        )
    firsts, lasts = trees.first_words, trees.last_words
    # Brackets over the same words follow each other.
    repeats = (firsts[1:] == firsts[:-1]) & (lasts[1:] == lasts[:-1])
    chain = np.zeros(len(firsts), np.int64)
    chain[1:] += repeats
    chain[:-1] += 2 * repeats
    traits = tagged.traits_of_runs(firsts, lasts + 1) | {"chain": chain}
    return tagged.candidates(_OF_PHRASES, (firsts, lasts), traits)


@kernel
def _count_like(tags: Array, words: Array, starts: Array, ends: Array) -> Array:
    """Count, up to 2, the words in each run that have the given word's tag."""
    counts = np.zeros(len(words), np.int64)
    for run in range(len(words)):
        for word in range(starts[run], ends[run]):
            counts[run] += tags[word] == tags[words[run]]
    return np.minimum(counts, 2)


@kernel
def _rivals(table: Array, firsts: Array, lasts: Array) -> Array:
    found = np.zeros((2, len(firsts)))
    for at in range(len(firsts)):
        first, last = firsts[at], lasts[at]
        for start in range(max(first - REACH, 0), last + 1):
            low, high = (first, last) if start < first else (last + 1, start + REACH)
            for end in range(low, min(high, start + REACH) if start != first else low):
                found[0, at] = max(found[0, at], table[start, end - start])
                found[1, at] += table[start, end - start]
    return found
