"""Features of each unit (bracket or arc) of a parse, for the unit model and `evidence`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array, ratio
from refree.resources.templates import Tagged
from refree.resources.treebank import Treebank
from refree.syntax.parsers.ccl import Links
from refree.syntax.trees import Parses
from refree.syntax.trees.arcs import Arcs
from refree.syntax.trees.brackets import Trees
from refree.syntax.trees.contexts import contexts
from refree.text.characters import SYMBOL
from refree.text.ragged import Ragged

_NO_NEIGHBOUR = 2.0


class UnitFeature(NamedTuple):
    name: str
    meaning: str
    values: Array
    of_sentence: bool = False
    """True for one value per sentence, False for one per unit."""
    with_neighbours: bool = False
    """Whether a unit also gets its parent's value, its children's least and its sentence's mean."""


@dataclass(frozen=True)
class UnitFeatures:
    units: Ragged
    parents: Array
    """Each unit's parent, or the number of units."""
    features: list[UnitFeature]
    keys: Array
    """The units' contexts, of shape (unit, kind)."""

    def matrix(self) -> Array:
        """Return a row of numbers for each unit."""
        rows = self.units.row_of_each_value()
        columns = []
        for feature in self.features:
            columns.append(
                np.nan_to_num(feature.values[rows]) if feature.of_sentence else feature.values
            )
            if feature.with_neighbours:
                of_children = np.full(len(self.parents) + 1, _NO_NEIGHBOUR)
                np.minimum.at(of_children, self.parents, feature.values)
                of_parent = np.append(feature.values, _NO_NEIGHBOUR)[self.parents]
                columns += of_parent, of_children[:-1], self.units.mean(feature.values)[rows]
        return np.array(columns, np.float32).T.copy()


def compute_unit_features(
    parses: Parses,
    treebank: Treebank | None,
    links: Links | None,
    second: Parses | None,
    scores: Mapping[str, Sequence[float]],
) -> UnitFeatures:
    trees = parses.trees
    lengths = parses.words.keys.lengths
    keys = contexts(parses)
    features = list(_of_shape(parses))
    if treebank:
        features += _of_counts(treebank, keys)
        features += _of_classifiers(parses, treebank)
    if treebank and treebank.pcfg:
        own, logs = treebank.pcfg.parse(parses.words)
        features += _of_agreement("pcfg", "refree's PCFG", parses, Parses(parses.words, own))
        meaning = "log probability per word of the PCFG's best tree"
        features.append(UnitFeature("pcfg.score", meaning, ratio(logs, lengths), of_sentence=True))
    if links:
        features += _of_agreement("ccl", "CCL", parses, Parses(parses.words, links.trees))
    if second:
        features += _of_agreement("second", "the second parse", parses, second)
    for name, values in scores.items():
        meaning = "the parser's own score"
        per_word = ratio(values, lengths)
        features += [
            UnitFeature(name, meaning, np.array(values), of_sentence=True),
            UnitFeature(f"{name}.per_word", f"{meaning} per word", per_word, of_sentence=True),
        ]
    size = len(parses.units.values)
    parents = trees.parents if isinstance(trees, Arcs) else trees.nodes.parents[:size]
    parents = np.where((parents < 0) | (parents > size), size, parents)
    return UnitFeatures(parses.units, parents, features, np.column_stack(list(keys.values())))


def _extents(trees: Trees | Arcs) -> tuple[Array, Array]:
    """Return each unit's first word and the one after its last, counted through all sentences."""
    if isinstance(trees, Trees):
        return trees.first_words, trees.last_words + 1
    shifts = np.repeat(trees.tags.offsets[:-1], trees.tags.lengths)
    return trees.extents[0] + shifts, trees.extents[1] + shifts


def _sum_over(values: Array, parses: Parses) -> Array:
    """Add up the words' values within each unit."""
    starts, ends = _extents(parses.trees)
    return np.add.reduceat(np.append(values, 0.0), np.column_stack([starts, ends]).ravel())[::2]


def _of_shape(parses: Parses) -> Iterator[UnitFeature]:
    trees = parses.trees
    words = parses.words.keys
    size = len(parses.units.values)
    rows = parses.units.row_of_each_value()
    starts, ends = _extents(trees)
    symbols = _sum_over(parses.words.tokens.kinds == SYMBOL, parses)
    yield UnitFeature("words", "words in the sentence", words.lengths, of_sentence=True)
    density = ratio(parses.units.lengths, words.lengths)
    yield UnitFeature("density", "units per word", density, of_sentence=True)
    yield UnitFeature("width", "words in the unit", ends - starts)
    yield UnitFeature("before", "words before the unit", starts - words.offsets[rows])
    yield UnitFeature("after", "words after the unit", words.offsets[rows + 1] - ends)
    yield UnitFeature("symbols", "symbols in the unit", symbols)
    if isinstance(trees, Arcs):
        steps = np.where(trees.parents < 0, 0, trees.parents - np.arange(size))
        yield UnitFeature("depth", "depth of the unit", trees.depths)
        children = np.bincount(trees.parents + 1, minlength=size + 1)[1:]
        yield UnitFeature("children", "children of the unit", children)
        yield UnitFeature("step", "words from the dependent rightward to its head", steps)
        yield UnitFeature("length", "length of the arc", np.abs(steps))
    else:
        yield UnitFeature("depth", "depth of the unit", trees.nodes.depths[:size])
        yield UnitFeature("children", "children of the unit", trees.nodes.children.lengths[:size])


def _of_counts(treebank: Treebank, keys: Mapping[str, Array]) -> Iterator[UnitFeature]:
    for name, own in keys.items():
        meaning = f"ln(1 + treebank count of {name.replace('+', ', ').replace('_', ' ')})"
        logs = np.log1p(treebank.count(own))
        yield UnitFeature(f"count.{name}", meaning, logs, with_neighbours=name == "label+rule")


def _of_classifiers(parses: Parses, treebank: Treebank) -> Iterator[UnitFeature]:
    trees = parses.trees
    classifier = treebank.judge
    tagger = treebank.tagger
    shares = tagger.probabilities(parses.words)
    tagged = Tagged(parses.words, shares.argmax(axis=1))
    given = tagger.classes.pick(shares, parses.tag_keys)
    named = classifier.of_labels(tagged, parses)
    if isinstance(trees, Arcs):
        found, rival = classifier.of_heads(tagged, trees)
        end_words = np.arange(len(given)), trees.parents
    else:
        found, (rival, crossing), missing = classifier.of_spans(tagged, trees)
        starts, ends = _extents(trees)
        end_words = starts, ends - 1
        yield UnitFeature("crossing", "phrases expected to cross the bracket", crossing)
        yield UnitFeature(
            "missing", "missed phrases expected in the bracket", _sum_over(missing, parses)
        )
        lacking = ratio(trees.tags.sum(missing), parses.units.lengths)
        yield UnitFeature(
            "all_missing", "missed phrases expected per bracket", lacking, of_sentence=True
        )
    yield UnitFeature("found", "probability of the unit, whatever its label", found)
    yield UnitFeature("named", "probability of the unit's label", named)
    yield UnitFeature(
        "likely", "probability of the unit with its label", found * named, with_neighbours=True
    )
    yield UnitFeature(
        "rival", "probability of the unit's likeliest rival", rival, with_neighbours=True
    )
    for name, meaning, values in (
        ("tags", "the parser's tag", given),
        ("sure_tags", "the likeliest tag", shares.max(axis=1)),
    ):
        meaning = f"the tagger's probability of {meaning}"
        yield UnitFeature(name, f"mean of {meaning}", trees.tags.mean(values), of_sentence=True)
        yield UnitFeature(f"{name}.doubt", f"sum of 1 - {meaning}", _sum_over(1 - values, parses))
        for end, words in zip(("one", "other"), end_words, strict=True):
            at_end = np.append(values, 1)[words]
            yield UnitFeature(f"{name}.{end}", f"{meaning} at the unit's {end} end", at_end)


def _of_agreement(name: str, who: str, parses: Parses, other: Parses) -> Iterator[UnitFeature]:
    """Compare with another parser's trees. Where it has no tree, agreement is 0.5."""
    own, theirs = parses.brackets, other.brackets
    units = parses.units
    agreements = {
        "span": ("has the unit's span", own.matches(theirs, labelled=False)),
        "label": ("has it with its label", own.matches(theirs)),
        "uncrossed": ("does not cross it", ~own.crosses(theirs)),
    }
    if isinstance(parses.trees, Arcs):
        heads = parses.trees.phrases[1]
        for key, (meaning, found) in agreements.items():
            # A word that heads no phrase has no span to disagree on.
            by_word = np.ones(len(units.values), bool)
            by_word[heads] = found
            agreements[key] = meaning, by_word
    has_tree = other.words.keys.lengths > 0
    shared = np.repeat(has_tree, parses.words.keys.lengths)
    same_tags = np.zeros(len(shared), bool)
    same_tags[shared] = parses.tag_keys[shared] == other.tag_keys
    if isinstance(parses.trees, Arcs) and isinstance(other.trees, Arcs):
        same_head, same_arc = np.zeros_like(shared), np.zeros_like(shared)
        same_head[shared] = parses.trees.heads[shared] == other.trees.heads
        same_arc[shared] = same_head[shared] & (parses.label_keys[shared] == other.label_keys)
        agreements |= {"head": ("has the same head", same_head), "arc": ("has the arc", same_arc)}
    known = np.repeat(has_tree, units.lengths)
    for key, (meaning, found) in agreements.items():
        yield UnitFeature(
            f"{name}.{key}",
            f"1 if {who} {meaning}",
            np.where(known, found, 0.5),
            with_neighbours=True,
        )
    yield UnitFeature(
        f"{name}.tags", f"words that {who} tags otherwise", _sum_over(~same_tags, parses)
    )
    recall = theirs.labels.mean(theirs.matches(own, labelled=False))
    yield UnitFeature(
        f"{name}.recall", f"share of the spans of {who} in the parse", recall, of_sentence=True
    )
