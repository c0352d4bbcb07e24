"""The views of a batch's parses that several families share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from refree._util.arrays import Array
from refree.features.evidence import Evidence, gather_evidence
from refree.records import PARSER_SCORE, SECOND_PARSE, Segment
from refree.resources.building import CCL, Resources
from refree.resources.treebank import TREEBANK
from refree.syntax.parsers.ccl import Links
from refree.syntax.trees import Parses
from refree.syntax.trees.words import Words
from refree.text.ragged import Ragged

SCHEME, SECOND_SCHEME, UNIT_MODEL, STRUCTURES = "scheme", "second-scheme", "units", "structures"
OF_LABELLED_PARSES = (SCHEME, SECOND_SCHEME, UNIT_MODEL, STRUCTURES)
EVIDENCE = (TREEBANK, CCL, SECOND_SCHEME)
"""Resources that add to the evidence on units, if they are there."""


class UnitRater(Protocol):
    def probabilities(self, units: Ragged, matrix: Array, keys: Array, sentences: Array) -> Array:
        """Return each unit's probability of being right, given its sentence's fingerprint."""


@dataclass(frozen=True)
class Parsed:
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
    def evidence(self) -> Evidence:
        scores = {
            name: [segment.numbers.get(name, float("nan")) for segment in self.segments]
            for name in self.inputs
            if name.startswith(PARSER_SCORE)
        }
        return gather_evidence(
            self.parses,
            self.resources.get(TREEBANK),
            self.links if CCL in self.resources else None,
            self.second if SECOND_PARSE in self.inputs else None,
            scores,
        )

    @cached_property
    def rightness(self) -> Ragged:
        """The probability that each bracket or arc is right."""
        rater: UnitRater = self.resources[UNIT_MODEL]
        units, evidence = self.parses.units, self.evidence
        prints = self.words.fingerprints()
        return units.with_values(
            rater.probabilities(units, evidence.matrix(), evidence.keys, prints)
        )
