"""Align the sentences of a source with those of its translation.

Dynamic programming, as in Gale and Church (1993), over lengths and over links between subwords.
Two subwords are linked if each is the other's nearest among the encoder's input vectors, which
holds for numbers, names and many translations. Where links are few, lengths decide.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from refree._util.arrays import Array
from refree.neural.windows import Text, subword_links
from refree.neural.word_table import Words
from refree.text.alignment import (
    Costs,
    Group,
    Place,
    RectangleSums,
    align_in_stretches,
    running_total,
    search,
    settled,
)
from refree.text.sentences import may_be_clause

_SHIFTS = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])

# Chosen on paragraphs of multi-way text, which experiments/sentence_alignment.py measures.
_LINK_WEIGHT = 2.5
_UNLINKED_COST = 1.0
_CHANCE_SHARE = 0.8
_MERGE_COST = 4.5
_SKIP_COST = 8.0
_ABSORB_COST = 1.5
_LEAST_MARGIN = 2.0
_LENGTH_VARIANCE = 0.85
_LENGTH_TAIL = 5.0
_RATIO_DOUBT = 60.0
_MOST_RATIO = 1.5
_MOST_SENTENCE_RATIO = 4

# A long text is aligned a stretch at a time, which keeps time and memory linear.
_MOST_SENTENCES = 256
_MOST_SUBWORDS = 6000
_SUBWORDS_READ = 150


def align(sources: Sequence[Text], targets: Sequence[Text], words: Words) -> list[Group]:
    """Return groups in order, which hold every sentence of both sides once."""
    source_size, target_size = (sum(len(one.ids) for one in side) for side in (sources, targets))
    ratio = _length_ratio(source_size, target_size, _RATIO_DOUBT)
    ratio = min(max(ratio, 1 / _MOST_RATIO), _MOST_RATIO)
    mean_sizes = source_size / len(sources), target_size / len(targets)
    if max(mean_sizes) > _MOST_SENTENCE_RATIO * min(mean_sizes):
        # One side's sentences were not found, as it has little punctuation.
        return [Group(0, len(sources), 0, len(targets))]

    def align_from(row: int, column: int) -> list[Group]:
        source_part, target_part = _stretch(sources, row), _stretch(targets, column)
        goes_on = row + len(source_part) < len(sources), column + len(target_part) < len(targets)
        evidence = _Evidence(source_part, target_part, words)
        return settled(evidence.best_groups(ratio, goes_on), goes_on)

    return align_in_stretches(len(sources), len(targets), align_from)


def _stretch(sentences: Sequence[Text], start: int) -> Sequence[Text]:
    part = sentences[start : start + _MOST_SENTENCES]
    totals = np.cumsum([min(len(sentence.ids), _SUBWORDS_READ) for sentence in part])
    return part[: int(np.searchsorted(totals, _MOST_SUBWORDS, side="right"))]


class _Side:
    def __init__(self, sentences: Sequence[Text]) -> None:
        read = [sentence.ids[:_SUBWORDS_READ] for sentence in sentences]
        self.vocabulary, columns = np.unique(np.concatenate(read), return_inverse=True)
        holds = np.zeros((len(read), len(self.vocabulary)), np.float32)
        holds[np.repeat(np.arange(len(read)), list(map(len, read))), columns] = 1
        # A subword that many sentences share says little, but a repeated sentence counts once.
        distinct = list({ids.tobytes(): n for n, ids in enumerate(read)}.values())
        self.rarity = holds[distinct].sum(axis=0) ** -0.5
        self.weights = holds * self.rarity
        """(sentence, subword)"""
        self.sizes = running_total(self.weights @ self.rarity)
        self.is_clause = [may_be_clause(sentence.text) for sentence in sentences]
        # Characters are the steadier measure, and subwords have about one scale in all languages.
        characters = running_total([len(sentence.text) for sentence in sentences])
        subwords = sum(len(sentence.ids) for sentence in sentences)
        self.lengths = characters * max(subwords, 1) / characters[-1]


class _Evidence:
    """Running totals over a stretch, from which any group's merit takes constant time."""

    def __init__(self, sources: Sequence[Text], targets: Sequence[Text], words: Words) -> None:
        self._source, self._target = source, target = _Side(sources), _Side(targets)
        links = subword_links(source.vocabulary, target.vocabulary, words)
        shared = source.weights @ links @ target.weights.T
        chance = np.outer(shared.sum(axis=1), shared.sum(axis=0))
        chance *= _CHANCE_SHARE / (shared.sum() + 1e-9)
        shared -= chance
        of_sources = source.weights @ (links @ target.rarity)
        of_targets = target.weights @ (source.rarity @ links)
        self._source_most = running_total(of_sources - chance.max(axis=1))
        self._target_most = running_total(of_targets - chance.max(axis=0))
        self._links = RectangleSums(shared)
        self._link_rate = max(
            shared.max(axis=1).sum() / max(source.sizes[-1], 1),
            shared.max(axis=0).sum() / max(target.sizes[-1], 1),
        )

    def best_groups(self, ratio: float, goes_on: tuple[bool, bool]) -> list[Group]:
        """`ratio` is a first guess at the length of a target over that of its source."""
        groups = self._search(ratio, goes_on)
        if all(group == (n, n + 1, n, n + 1) for n, group in enumerate(groups)):
            return groups
        # Lost or added sentences distort the ratio, so it is measured again where lengths agree.
        top, bottom, left, right = np.array(groups).T
        sources = self._source.lengths[bottom] - self._source.lengths[top]
        targets = self._target.lengths[right] - self._target.lengths[left]
        agree = np.abs(targets - ratio * sources) < (targets + ratio * sources) / 3
        ratio = _length_ratio(sources[agree].sum(), targets[agree].sum(), _RATIO_DOUBT / 4)
        groups = self._search(ratio, goes_on)
        return self._without_unsure_cuts(self._absorb(groups, ratio), ratio)

    def _merit(self, ratio: float, top: Place, bottom: Place, left: Place, right: Place) -> Array:
        """Return the evidence that these sources and targets translate each other."""
        source, target = self._source, self._target
        links = self._links.of(top, bottom, left, right)
        # A subword cannot be linked twice, however often the other side repeats its match.
        links = np.minimum(links, self._source_most[bottom] - self._source_most[top])
        links = np.minimum(links, self._target_most[right] - self._target_most[left])
        size = source.sizes[bottom] - source.sizes[top] + target.sizes[right] - target.sizes[left]
        source_length = (source.lengths[bottom] - source.lengths[top]) * ratio**0.5
        target_length = (target.lengths[right] - target.lengths[left]) / ratio**0.5
        variance = _LENGTH_VARIANCE * (source_length + target_length + 4)
        misfit = (source_length - target_length) ** 2 / variance
        return (
            _LINK_WEIGHT * links
            - _UNLINKED_COST * self._link_rate * size
            - _LENGTH_TAIL * np.log1p(misfit / _LENGTH_TAIL)
        )

    def _search(self, ratio: float, goes_on: tuple[bool, bool]) -> list[Group]:
        sources, targets = len(self._source.weights), len(self._target.weights)
        costs = Costs(_MERGE_COST, _SKIP_COST, _SKIP_COST)
        return search(partial(self._merit, ratio), sources, targets, costs, goes_on)

    def _absorb(self, groups: list[Group], ratio: float) -> list[Group]:
        """Join runs of unaligned sentences to a neighbour where they fit, however many they are.

        One side may have no punctuation. Unaligned sentences that face each other are joined too,
        and the network judges whether they are related.
        """
        merged: list[Group] = []
        was_one_sided = False
        for group in groups:
            if group.is_one_sided and was_one_sided:
                merged[-1] = merged[-1].joined(group)
            else:
                merged.append(group)
            was_one_sided = group.is_one_sided
        kept = merged[:1]
        for group in merged[1:]:
            last, both = kept[-1], kept[-1].joined(group)
            paired = group if last.is_one_sided else last
            if last.is_one_sided or group.is_one_sided:
                together, apart = self._merit(ratio, *np.array([both, paired]).T)
                if together - _ABSORB_COST > apart or self._is_stray_clause(group):
                    kept[-1] = both
                    continue
            kept.append(group)
        return [part for group in kept for part in group.one_by_one()]

    def _is_stray_clause(self, group: Group) -> bool:
        top, bottom, left, right = group
        return self._source.is_clause[top:bottom] + self._target.is_clause[left:right] == [True]

    def _without_unsure_cuts(self, groups: list[Group], ratio: float) -> list[Group]:
        """Join neighbours if the cut between them fits almost as well a sentence away.

        A wrong cut would make both look wrong, while joining only makes them longer.
        """
        kept = groups[:1]
        for before, after in pairwise(groups):
            top, bottom, left, right = before.joined(after)
            rows, columns = np.add(_SHIFTS, (after.source_start, after.target_start)).T
            is_inside = (top < rows) & (rows < bottom) & (left < columns) & (columns < right)
            if is_inside[0] and is_inside[1:].any():
                rows, columns = rows[is_inside], columns[is_inside]
                merits = self._merit(ratio, top, rows, left, columns)
                merits += self._merit(ratio, rows, bottom, columns, right)
                if merits[1:].max() > merits[0] - _LEAST_MARGIN:
                    kept[-1] = kept[-1].joined(after)
                    continue
            kept.append(after)
        return kept


def _length_ratio(source: float, target: float, doubt: float) -> float:
    """A short text says little about the ratio, which is then taken to be nearer to 1."""
    return (target + doubt) / (source + doubt)
