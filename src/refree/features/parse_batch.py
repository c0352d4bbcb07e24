"""The views of a batch's parses that several families share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from refree._util.arrays import Array
from refree.features.unit_features import UnitFeatures, compute_unit_features
from refree.records import PARSER_SCORE, SECOND_PARSE, Segment
from refree.resources.annotation_scheme import SCHEME, SECOND_SCHEME
from refree.resources.links import CCL
from refree.resources.resource import Resources
from refree.resources.treebank import TREEBANK
from refree.syntax.parsers.ccl import Links
from refree.syntax.trees import Parses
from refree.syntax.trees.words import Words
from refree.text.ragged import Ragged

UNIT_MODEL = "units"
UNIT_FEATURE_SOURCES = (TREEBANK, CCL, SECOND_SCHEME)
"""Resources that add features of brackets and arcs, if they are present."""


class UnitRater(Protocol):
    def probabilities(self, units: Ragged, matrix: Array, keys: Array, sentences: Array) -> Array:
        """Return each unit's probability of being right, given its sentence's fingerprint."""


@dataclass(frozen=True)
class ParseBatch:
    segments: Sequence[Segment]
    resources: Resources
    inputs: Collection[str]

    @cached_property
    def words(self) -> Words:
        return Words([segment.source for segment in self.segments])

    @cached_property
    def links(self) -> Links:
        return self.resources[CCL].links(self.words)

    @cached_property
    def parses(self) -> Parses:
        trees = [segment.parse or "" for segment in self.segments]
        return self.resources[SCHEME].read(self.words.sentences, trees)

    @cached_property
    def second(self) -> Parses:
        trees = [segment.second_parse or "" for segment in self.segments]
        return self.resources[SECOND_SCHEME].read(self.words.sentences, trees)

    def check_schemes(self, place: str) -> None:
        if SCHEME in self.resources:
            self.resources[SCHEME].check(self.parses, f"{place}: the trees from here on")
        if SECOND_SCHEME in self.resources:
            self.resources[SECOND_SCHEME].check(self.second, f"{place}: the second parses")

    @cached_property
    def unit_features(self) -> UnitFeatures:
        scores = {
            name: [segment.numbers.get(name, float("nan")) for segment in self.segments]
            for name in self.inputs
            if name.startswith(PARSER_SCORE)
        }
        return compute_unit_features(
            self.parses,
            self.resources.get(TREEBANK),
            self.links if CCL in self.resources else None,
            self.second if SECOND_PARSE in self.inputs else None,
            scores,
        )

    @cached_property
    def unit_probabilities(self) -> Ragged:
        """The probability that each bracket or arc is right."""
        rater: UnitRater = self.resources[UNIT_MODEL]
        units = self.parses.units
        features = self.unit_features
        return units.with_values(
            rater.probabilities(units, features.matrix(), features.keys, self.words.fingerprints())
        )
