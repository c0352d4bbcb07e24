"""Align the paragraphs of a document with those of its translation, with no model.

The evidence is their lengths, those of their first and last sentences, their kinds, and what they
share: numbers, punctuation, and the beginnings of names and cognates (Simard and others, 1992).
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args
from unicodedata import decimal, normalize

import numpy as np
import regex

from refree._util.arrays import Array
from refree.formats.documents.passages import Kind, Paragraph, length_of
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

# Chosen on documents of multi-way text: see experiments/documents.py.
_COSTS = Costs(merge=6.0, skip=5.0, further_skip=1.0)
_PAIR_BONUS = 3.0
_RATIO_VARIANCE = 0.006
_LENGTH_VARIANCE = 1.5
_LENGTH_TAIL = 4.0
_EDGE_WEIGHT = 1.0
_SENTENCE_COST = 0.7
_CLUE_WEIGHT = 2.0
_CHANCE_SHARE = 0.5
_LONE_NUMBER_COST = 1.0
_KIND_COST = 4.0

# A stretch grows while it aligns badly, as it does if a whole chapter is missing.
_STRETCHES = (48, 192, 768)
_GOOD_MERIT = 2.0
_MOST_CLUES = 200
_SHORT = 8
"""Added to each length, since the ratio of two short texts says little."""

_KINDS = get_args(Kind)
_CLUE = regex.compile(r"""\d+|[\p{Latin}\p{Cyrillic}\p{Greek}]{3,}|[?!:(%/@*`"\[]""")
_MARK = regex.compile(r"\p{Mn}")
_QUOTE = regex.compile(r"[“”„«»「」]")
_SENTENCE_BREAK = regex.compile(
    r"(?<=\w{3}\W{0,2})\p{Sentence_Terminal}\p{Quotation_Mark}?\s++(?!\p{Ll})|[。！？](?=.{4})"
)


@dataclass(frozen=True)
class _Side:
    """The measures of each paragraph of a document."""

    clues: list[list[str]]
    frequencies: Counter[str]
    kinds: Array
    lengths: Array
    sentences: Array
    first_lengths: Array
    last_lengths: Array

    @staticmethod
    def of(paragraphs: Sequence[Paragraph], others: Sequence[Paragraph]) -> "_Side":
        # The other document may be in a format that has no headings or lists.
        known = {"code", *(paragraph.kind for paragraph in others)}
        kinds = [_KINDS.index(one.kind if one.kind in known else "paragraph") for one in paragraphs]
        clues = [_clues(paragraph.text) for paragraph in paragraphs]
        frequencies = Counter(clue for own in clues for clue in own)
        split = [list(map(length_of, _SENTENCE_BREAK.split(one.text))) for one in paragraphs]
        measures = [(sum(own) + 2 * len(own), len(own), own[0], own[-1]) for own in split]
        return _Side(clues, frequencies, np.array(kinds), *np.transpose(measures))


def _clues(text: str) -> list[str]:
    plain = text if text.isascii() else _MARK.sub("", normalize("NFKD", _QUOTE.sub('"', text)))
    found = _CLUE.findall(plain.casefold())
    clues = dict.fromkeys(
        "".join(str(decimal(digit, 0)) for digit in clue) if clue.isdecimal() else clue[:4]
        for clue in found
    )
    return [*clues][:_MOST_CLUES]


def align_paragraphs(sources: Sequence[Paragraph], targets: Sequence[Paragraph]) -> list[Group]:
    """Return groups in order, which hold every paragraph of both documents once."""
    if not (sources and targets):
        return Group(0, len(sources), 0, len(targets)).one_by_one()
    source, target = _Side.of(sources, targets), _Side.of(targets, sources)

    def aligned(log_ratio: float) -> list[Group]:
        align_from = partial(_align_stretch, source, target, float(np.exp(log_ratio)))
        return align_in_stretches(len(sources), len(targets), align_from)

    # Lost paragraphs change the total length, but hardly that of a typical paragraph.
    typical = np.log(target.lengths).mean() - np.log(source.lengths).mean()
    count = min(len(sources), len(targets))
    guess = typical * count / (count + 20)
    groups = aligned(guess)
    log_ratios = [
        np.log(target.lengths[left:right].sum() / source.lengths[top:bottom].sum())
        for top, bottom, left, right in groups
        if top < bottom and left < right
    ]
    measured = float(np.median([*log_ratios, guess]))
    return groups if abs(measured - guess) < 0.03 else aligned(measured)


def _align_stretch(
    source: _Side, target: _Side, ratio: float, row: int, column: int
) -> list[Group]:
    for size in _STRETCHES:
        rows, columns = slice(row, row + size), slice(column, column + size)
        goes_on = (rows.stop < len(source.clues), columns.stop < len(target.clues))
        evidence = _Evidence(source, rows, target, columns, ratio)
        groups = settled(search(evidence.merit, *evidence.shape, _COSTS, goes_on), goes_on)
        if not any(goes_on) or evidence.is_convincing(groups):
            break
    return groups


class _Stretch:
    """Running totals over some paragraphs of one side."""

    def __init__(self, side: _Side, part: slice, other: _Side, scale: float) -> None:
        self.clues = side.clues[part]
        self.lengths = running_total(side.lengths[part] * scale)
        self.sentences = running_total(side.sentences[part])
        lone_numbers = [
            any(clue.isdigit() and len(clue) > 1 and clue not in other.frequencies for clue in own)
            for own in self.clues
        ]
        self.lone_numbers = running_total(np.array(lone_numbers))
        self.first_lengths = side.first_lengths[part] * scale
        self.last_lengths = side.last_lengths[part] * scale
        self.kinds = kinds = side.kinds[part]
        # Only running text and list items are merged and split freely.
        is_firm = ~np.isin(kinds, [_KINDS.index("paragraph"), _KINDS.index("item")])
        self._firm_breaks = running_total(is_firm[1:] | (kinds[1:] != kinds[:-1]))

    def cost(self, start: Place, end: Place) -> Array:
        """Return the evidence, from this side alone, against these paragraphs being in a pair."""
        breaks = self._firm_breaks[np.maximum(end - 1, 0)] - self._firm_breaks[start]
        lone_numbers = self.lone_numbers[end] - self.lone_numbers[start]
        return _KIND_COST * breaks + _LONE_NUMBER_COST * lone_numbers

    def holds(self, vocabulary: dict[str, int]) -> Array:
        """(paragraph, clue)"""
        matrix = np.zeros((len(self.clues), len(vocabulary)), np.float32)
        for row, clues in enumerate(self.clues):
            matrix[row, [vocabulary[clue] for clue in clues if clue in vocabulary]] = 1
        return matrix


class _Evidence:
    def __init__(
        self, source: _Side, rows: slice, target: _Side, columns: slice, ratio: float
    ) -> None:
        self._source = ours = _Stretch(source, rows, target, ratio**0.5)
        self._target = theirs = _Stretch(target, columns, source, ratio**-0.5)
        self.shape = len(ours.clues), len(theirs.clues)
        self._shared = RectangleSums(self._shared_clues())
        # By the first paragraphs of a group, and by its last ones.
        self._starts = _edge_fit(ours.first_lengths, theirs.first_lengths)
        self._starts -= _KIND_COST * (ours.kinds[:, None] != theirs.kinds)
        self._ends = _edge_fit(ours.last_lengths, theirs.last_lengths)

    def _shared_clues(self) -> Array:
        sides = self._source, self._target
        ours, theirs = ({clue for own in side.clues for clue in own} for side in sides)
        vocabulary = {clue: n for n, clue in enumerate(sorted(ours & theirs))}
        source, target = (side.holds(vocabulary) for side in sides)
        # A clue that many paragraphs have says little.
        rarity = 1 / np.maximum(source.sum(axis=0), target.sum(axis=0))
        shared = (source * rarity) @ target.T
        chance = np.outer(shared.sum(axis=1), shared.sum(axis=0)) / (shared.sum() + 1e-9)
        return shared - _CHANCE_SHARE * chance

    def merit(self, top: Place, bottom: Place, left: Place, right: Place) -> Array:
        source, target = self._source, self._target
        misfit = _misfit(
            source.lengths[bottom] - source.lengths[top],
            target.lengths[right] - target.lengths[left],
        )
        ours = source.sentences[bottom] - source.sentences[top]
        theirs = target.sentences[right] - target.sentences[left]
        return (
            _PAIR_BONUS
            + _CLUE_WEIGHT * self._shared.of(top, bottom, left, right)
            + self._starts[top, left]
            + self._ends[bottom - 1, right - 1]
            - _LENGTH_TAIL * np.log1p(misfit / (2 * _LENGTH_TAIL))
            - _SENTENCE_COST * np.minimum(np.abs(ours - theirs), 2)
            - source.cost(top, bottom)
            - target.cost(left, right)
        )

    def is_convincing(self, groups: Sequence[Group]) -> bool:
        paired = [group for group in groups if not group.is_one_sided]
        if len(paired) < 0.8 * len(groups):
            return False
        return bool(self.merit(*np.transpose(paired)).mean() >= _GOOD_MERIT)


def _misfit(source: Array, target: Array) -> Array:
    """Return the squared difference of two lengths, in standard deviations."""
    mean = (source + target) / 2 + _SHORT
    return (source - target) ** 2 / (mean * (_LENGTH_VARIANCE + _RATIO_VARIANCE * mean))


def _edge_fit(source: Array, target: Array) -> Array:
    """A bonus only, because translators also split and join sentences."""
    return _EDGE_WEIGHT * np.exp(-_misfit(source[:, None], target) / 4)
