"""The one path from rows to estimates, for Python, the command line, the service and Ray."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import note
from refree._util.threads import one_blas_thread
from refree.checks.glossary import Glossary
from refree.checks.row_flags import finding_of, row_findings
from refree.checks.score_caps import bounded_estimate, bounded_risk, is_fine_copy
from refree.errors import InputError
from refree.features.extractor import Extracted
from refree.formats.estimate_fields import Field, fields_given
from refree.formats.inputs import Data
from refree.formats.localisation.glossaries import read_glossary
from refree.formats.reading import Reading
from refree.formats.row_languages import names_own_languages
from refree.formats.rows import Row
from refree.formats.tables.quest import QuestFiles
from refree.model.cluster import map_on_cluster
from refree.options import ScoringOptions
from refree.records import SIDES, Estimate, Locations, Segment, Span, in_batches
from refree.tasks import find_task, refuse_foreign_options
from refree.tasks.protocol import Task
from refree.text.language_tags import Tags, language_of, parse_tags
from refree.text.languages import detect
from refree.translators import with_every_translation

if TYPE_CHECKING:
    from refree.model.model import Model

Scored = tuple[Row, Estimate]

_note_once = cache(note)


@dataclass(frozen=True, eq=False)
class Scorer:
    """A model with its options checked and its glossary read, ready for any number of inputs."""

    model: "Model"
    reading: Reading
    spans: bool = False
    glossary: Glossary | None = None
    threads: int | None = None
    device: str = "cpu"
    ray: str | None = None
    """The address of a cluster to score on."""

    @staticmethod
    def of(model: "Model", options: ScoringOptions, ray: str | None = None) -> "Scorer":
        task = find_task(model.task)
        refuse_foreign_options(task, options)
        reading = task.reading(options).for_model(model.extractor.inputs)
        glossary = options.get("glossary")
        return Scorer(
            model,
            reading,
            spans=bool(options.get("spans")),
            glossary=None
            if glossary is None
            else Glossary(read_glossary(glossary, reading.encoding)),
            threads=options.get("threads"),
            device=options.get("device") or "cpu",
            ray=ray,
        )

    def __post_init__(self) -> None:
        model, reading = self.model, self.reading
        refuse_foreign_options(self.task, {"langs": reading.langs})
        if reading.langs:
            self._check_languages(
                parse_tags(reading.langs, one_is_enough=self.task.may_share_language)
            )
        if self.spans and not model.marks_spans:
            raise InputError(f"this model cannot mark spans: {self.task.spans_remedy}")
        if self.device != "cpu" and model.extractor.network is None:
            raise InputError("this model has no network to run on a GPU. Leave out --device.")
        if self.ray and "nbest:" in f"{reading.translator} {reading.third}":
            raise InputError(
                "an n-best list cannot be divided among workers with --ray. Give its texts as a "
                "column."
            )

    @property
    def task(self) -> Task:
        return find_task(self.model.task)

    @property
    def gives_risk(self) -> bool:
        return self.task.gives_risk(self.model.extractor)

    @property
    def fields(self) -> list[Field]:
        """Those that its estimates have."""
        return fields_given(spans=self.spans, risk=self.gives_risk)

    def require_risk(self, option: str) -> None:
        if not self.gives_risk:
            raise InputError(
                f"{option} needs a model that gives `risk`, and this one ({self.model.recipe}) "
                "gives none. Use a pretrained translation model, or train one again with `auto`."
            )

    def score(self, data: Data) -> Iterator[Scored]:
        """Yield each row of an input with its estimate, holding only a few batches at a time."""
        return self.score_rows(self.read(data))

    def read(self, data: Data, *more_columns: str) -> Iterator[Row]:
        """Stream the rows of an input, which must have the columns that the model reads."""
        numbers = self.model.extractor.numbers
        if isinstance(data, QuestFiles):
            data.check_columns(None if self.reading.has_text else numbers)
        return self.reading.rows(data, *more_columns, *numbers)

    def score_rows(self, rows: Iterable[Row]) -> Iterator[Scored]:
        """Do the same as `score` for rows that came from `read`."""
        if self.ray:
            worker = replace(self, reading=self.reading.without_side_files(), threads=1, ray=None)
            yield from map_on_cluster(worker.estimates, rows, self.ray)
            return
        for number, batch in enumerate(self._batches(rows)):
            yield from zip(batch.tags, self._estimates_of(batch, number == 0), strict=True)

    def estimates(self, rows: Iterable[Row]) -> list[Estimate]:
        return [estimate for _, estimate in self.score_rows(rows)]

    def features(self, data: Data) -> Iterator[tuple[list[Row], Array]]:
        """Yield rows with their features, a batch at a time; NaN for a row that gets no score."""
        for number, batch in enumerate(self._batches(self.read(data))):
            self.task.unfamiliar(self.model.extractor, batch, number == 0)
            pairs = zip(batch.tags, batch.segments, strict=True)
            is_skipped = [bool(row.skip) or segment.too_long for row, segment in pairs]
            batch.table.matrix[is_skipped] = np.nan
            yield batch.tags, batch.table.matrix

    def _batches(self, rows: Iterable[Row]) -> Iterator[Extracted[Row]]:
        extractor, reading = self.model.extractor, self.reading
        numbers, uses_alternatives = extractor.numbers, extractor.uses_alternatives
        pairs = ((row, reading.segment(row, numbers, uses_alternatives)) for row in rows)
        if own := self.model.language_pair:
            pairs = ((row, one._replace(languages=one.languages or own)) for row, one in pairs)
        translated = with_every_translation(pairs, extractor.resources, reading, self.threads)
        return extractor.extract(in_batches(translated), self.threads, self.device)

    def _estimates_of(self, batch: Extracted[Row], is_first: bool) -> Iterator[Estimate]:
        model, task = self.model, self.task
        unfamiliar = task.unfamiliar(model.extractor, batch, is_first)
        with one_blas_thread(with_scipy=False):
            predicted = np.transpose(model.estimator.predict(batch.table)).tolist()
        self._say_if_uncalibrated(batch.segments)
        verdicts = model.review(batch.segments, self.reading.langs, self.glossary)
        lacks_input = batch.lacking.tolist()
        risks = self._risks(batch)
        for position, (row, segment) in enumerate(zip(batch.tags, batch.segments, strict=True)):
            verdict = verdicts[position]
            skip = row.skip or self._reason_to_skip(row, segment)
            findings = row_findings(verdict, skip)
            if skip:
                yield self._located(Estimate(None, None, None, [skip], findings=findings))
                continue
            if failure := task.failure(segment):
                worst = model.scale.worst
                findings = [finding_of(failure)]
                yield self._located(Estimate(worst, worst, worst, [failure], findings=findings))
                continue
            if lacks_input[position]:
                findings.append(finding_of("missing-input"))
            if position in unfamiliar:
                findings.append(finding_of(unfamiliar[position]))
            flags = [finding.flag for finding in findings]
            figures = bounded_estimate(predicted[position], verdict, model.scale, model.rules)
            risk = bounded_risk(risks[position], verdict, model.rules) if risks else None
            found = None
            # To the network, a target that rightly repeats its source is untranslated.
            if self.spans and not (risks and is_fine_copy(verdict, model.rules)):
                found = task.locations(model.extractor, batch, position, self.device)
                found = self._with_protected_text(found, row) if row.masked else found
            yield self._located(Estimate(*figures, flags, risk=risk, findings=findings), found)

    def _risks(self, batch: Extracted[Row]) -> list[float] | None:
        if not self.gives_risk:
            return None
        predictions = batch.views.predictions
        assert predictions and predictions.risks is not None
        return predictions.risks.tolist()

    def _with_protected_text(self, found: Locations, row: Row) -> Locations:
        """The model saw spaces in its place, and a span may reach across them."""
        source, target = map(row.text, self.reading.text_columns)
        return found._replace(
            spans=[_cut_from(target, span) for span in found.spans],
            omissions=found.omissions and [_cut_from(source, span) for span in found.omissions],
        )

    def _located(self, estimate: Estimate, found: Locations | None = None) -> Estimate:
        """Add the fields that `spans` asks for, which are empty lists if nothing was found."""
        if not self.spans:
            return estimate
        found = found or (Locations([], [], []) if self.gives_risk else Locations([]))
        return replace(estimate, **found._asdict())

    def _check_languages(self, tags: Tags) -> None:
        """Refuse a language pair other than the one that the model was trained for."""
        if not self._is_trained_for(tags):
            own, pair = self.model.languages, "-".join(map(language_of, tags))
            raise InputError(f"the model is for {own}, not {pair}. Use a model trained on {pair}.")

    def _is_trained_for(self, tags: Tags) -> bool:
        own = self.model.language_pair
        return own is None or all(
            language_of(tag) in ("", language) for tag, language in zip(tags, own, strict=True)
        )

    def _reason_to_skip(self, row: Row, segment: Segment) -> str:
        """A memory or a table may mix languages. A file that is all in other ones is refused."""
        if segment.languages and not self._is_trained_for(segment.languages):
            if not names_own_languages(row):
                self._check_languages(segment.languages)
            return "other-language"
        return "too-long" if segment.too_long else ""

    def _say_if_uncalibrated(self, segments: Sequence[Segment]) -> None:
        calibrated = self.model.training.get("calibrated_pairs")
        segments = [segment for segment in segments if segment.source and segment.target]
        if not (segments and calibrated):
            return
        langs = self.reading.langs
        tags = segments[0].languages or (parse_tags(langs) if langs else ("", ""))
        pair = "-".join(
            language_of(tag) or detect([getattr(segment, side) for segment in segments])
            for side, tag in zip(SIDES, tags, strict=True)
        )
        if pair not in calibrated:
            _note_once(
                f"The intervals were calibrated for {', '.join(calibrated)}, not for "
                f"{pair}{'' if all(tags) else ' (as detected)'}, so they may hold more or less "
                "than 90%. `refree train` on a few hundred labels calibrates them."
            )


def _cut_from(text: str, span: Span) -> Span:
    return replace(span, text=text[span.start : span.end])
