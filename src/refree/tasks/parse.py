"""The task `parse`: how good is a sentence's tree? Its units are brackets or arcs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from refree._util.arrays import Array
from refree.checks import TEXT_CHECKS, Check
from refree.features.extractor import Extracted, Extractor
from refree.features.unit_spans import likely_errors
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.formats.treebanks.parses import ParseReading, holds_trees
from refree.learning.totals import TotalError
from refree.metrics.gold import Gold
from refree.metrics.parse_scores import ParseScores, score_parses, with_labels
from refree.records import Locations, Segment
from refree.resources.annotation_scheme import SCHEME
from refree.scale import Scale
from refree.syntax.trees.words import Words
from refree.tasks.labelled_parses import read_labelled_parses
from refree.tasks.labelled_rows import Labelled, LabelRequest

FAILED_PARSE = "failed-parse"

_IMPLYING_OPTIONS = ("parser", "second_parse", "parser_scores")
_ROWS_TO_JUDGE_A_SCHEME = 50


class ParseTask:
    name = "parse"
    options = frozenset({*_IMPLYING_OPTIONS, "measure", "prm", "strict", "summary", "tokenised"})
    checks: Sequence[Check] = TEXT_CHECKS
    may_share_language = True
    example: tuple[str, str] | None = None
    spans_remedy = (
        "it has learned nothing of single brackets or arcs. Train `auto` with --gold trees."
    )

    def recognises(self, data: Data, options: Mapping[str, object]) -> bool:
        if any(options.get(name) is not None for name in _IMPLYING_OPTIONS):
            return True
        return holds_trees(data, self.reading(options))

    def reading(self, options: Mapping[str, object]) -> ParseReading:
        return ParseReading.of(options)

    def true_scores(self, data: Data, gold: Gold, reading: Reading) -> Iterator[ParseScores]:
        assert isinstance(reading, ParseReading)
        return score_parses(data, gold, reading)

    def with_true_scores(
        self, data: Data, gold: Gold, reading: Reading
    ) -> tuple[Iterator[Row], str]:
        return with_labels(self.true_scores(data, gold, reading), "label"), "label"

    def read_labelled(self, data: Data, request: LabelRequest, reading: Reading) -> Labelled:
        assert isinstance(reading, ParseReading)
        return read_labelled_parses(data, request, reading)

    def scale_of(self, labels: Array, lower_is_better: bool) -> Scale:
        """A parse can score anywhere from 0 to 1, also where none of the labelled ones does."""
        scale = Scale.of(labels, lower_is_better)
        return replace(scale, lowest=min(scale.lowest, 0.0), highest=max(scale.highest, 1.0))

    def fit_total_error(self, labelled: Labelled, out_of_fold: Array) -> TotalError:
        words = Words([segment.source for segment in labelled.segments]).keys.lengths
        known = ~np.isnan(out_of_fold)
        sizes = None if labelled.sizes is None else labelled.sizes[known]
        return TotalError.fit(out_of_fold[known], words[known], labelled.labels[known], sizes)

    def text_to_check(self, segment: Segment) -> Segment:
        return Segment(segment.source, segment.source)

    def failure(self, segment: Segment) -> str | None:
        return FAILED_PARSE if segment.parse == "" else None

    def unfamiliar(
        self, extractor: Extractor, batch: Extracted[Row], is_first: bool
    ) -> Mapping[int, str]:
        parsed = batch.views.parsed
        # A few odd trees at the end of a file must not stop the run.
        if is_first or len(batch.segments) >= _ROWS_TO_JUDGE_A_SCHEME:
            parsed.check_schemes(batch.tags[0].place)
        if SCHEME not in extractor.resources:
            return {}
        is_unknown = extractor.resources[SCHEME].rows_with_unknown_labels(parsed.parses)
        return dict.fromkeys(np.flatnonzero(is_unknown).tolist(), "unknown-labels")

    def gives_risk(self, extractor: Extractor) -> bool:
        return False

    def locations(
        self, extractor: Extractor, batch: Extracted[Row], position: int, device: str
    ) -> Locations:
        return Locations(likely_errors(batch.views.parsed, position))


TASK = ParseTask()
