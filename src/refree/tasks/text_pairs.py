"""What the tasks share whose segments are two texts, and whose units are the second one's words."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from refree._util.arrays import Array
from refree.checks import Check
from refree.features.extractor import Extracted, Extractor
from refree.formats.inputs import Data, each_input
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.learning.splits import link_groups
from refree.metrics.gold import Gold
from refree.metrics.post_edit_scores import HTER, EditRate, edit_rates, with_edit_rates
from refree.neural.error_locations import error_locations
from refree.records import Locations, Segment, Span
from refree.scale import Scale
from refree.tasks.labelled_rows import (
    LEAST_ROWS,
    Labelled,
    LabelRequest,
    checked_labels,
    holds_edit_rates,
    is_within_limit,
    name_of_input,
    references_of,
    refuse_label_as_feature,
)
from refree.text.fingerprints import fingerprints
from refree.text.language_tags import parse_tags

PAIR_OPTIONS = frozenset({"langs", "tagged", "post_edits"})


@dataclass
class TextPairTask:
    name: str
    checks: Sequence[Check]
    example: tuple[str, str] | None
    options: frozenset[str] = PAIR_OPTIONS
    may_share_language: bool = False
    has_errors: bool = False
    """Whether a difference in meaning is an error, which has a risk and a severity."""
    spans_remedy: str = (
        "it has no pretrained network. Use base, lite or a model trained with `auto`."
    )

    def recognises(self, data: Data, options: Mapping[str, object]) -> bool:
        return False

    def reading(self, options: Mapping[str, object]) -> Reading:
        reading = Reading.of(options)
        if reading.langs:
            # Refuses what is not a pair, before any input is read.
            parse_tags(reading.langs, one_is_enough=self.may_share_language)
        return reading

    def true_scores(self, data: Data, gold: Gold, reading: Reading) -> Iterator[EditRate]:
        return edit_rates(reading.table(data, reading.target_column), gold, reading)

    def with_true_scores(
        self, data: Data, gold: Gold, reading: Reading
    ) -> tuple[Iterator[Row], str]:
        return with_edit_rates(data, gold, reading), HTER

    def read_labelled(self, data: Data, request: LabelRequest, reading: Reading) -> Labelled:
        label = request.label
        if request.gold.is_given:
            data, label = self.with_true_scores(data, request.gold, reading)
        refuse_label_as_feature(label, request.columns)
        needed = [label, *request.other_columns]
        all_rows = [row for part in each_input(data) for row in reading.rows(part, *needed)]
        all_segments = [
            reading.segment(row, request.columns, alternatives=True) for row in all_rows
        ]
        places = [n for n, row in enumerate(all_rows) if is_within_limit(row, all_segments[n])]
        rows = [all_rows[place] for place in places]
        segments = [all_segments[place] for place in places]
        labels = [row.number(label) for row in rows]
        sources = fingerprints([segment.source for segment in segments]).tolist()
        keys: list[Sequence[Hashable]] = [sources if reading.has_text else places]
        if request.group:
            # Two rows that both lack a group are not related by that.
            keys.append([row.text(request.group).strip() or n for n, row in enumerate(rows)])
        return Labelled(
            label,
            segments,
            checked_labels(labels, name_of_input(data, rows), label, LEAST_ROWS),
            link_groups(*keys),
            references=references_of(rows),
            edit_rates=holds_edit_rates(label, rows),
            inputs=request.sides,
            rows=all_rows,
            places=places,
        )

    def scale_of(self, labels: Array, lower_is_better: bool) -> Scale:
        return Scale.of(labels, lower_is_better)

    def fit_total_error(self, labelled: Labelled, out_of_fold: Array) -> None:
        return None

    def text_to_check(self, segment: Segment) -> Segment:
        return segment

    def failure(self, segment: Segment) -> None:
        return None

    def unfamiliar(
        self, extractor: Extractor, batch: Extracted[Row], is_first: bool
    ) -> Mapping[int, str]:
        return {}

    def gives_risk(self, extractor: Extractor) -> bool:
        network = extractor.network
        return self.has_errors and network is not None and network.calibration is not None

    def locations(
        self, extractor: Extractor, batch: Extracted[Row], position: int, device: str
    ) -> Locations:
        network, predictions = extractor.network, batch.views.predictions
        assert network and predictions
        found = error_locations(network, predictions, position, batch.segments[position], device)
        if self.has_errors:
            return found
        return Locations(
            [Span(one.start, one.end, one.text, one.probability) for one in found.spans]
        )
