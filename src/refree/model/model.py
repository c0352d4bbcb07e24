"""A fitted recipe: it scores segments, describes itself and saves itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import note
from refree._util.storage import stored
from refree._util.threads import one_blas_thread
from refree.checks import Verdict, review
from refree.checks.score_caps import bounded_estimate
from refree.checks.terms import Glossary
from refree.errors import InputError, ModelError
from refree.features.extractor import Extracted, Extractor, within_limit
from refree.features.parsed import SCHEME, UNIT_MODEL
from refree.features.unit_spans import doubtful_units
from refree.formats.inputs import Data
from refree.formats.localisation.glossaries import read_glossary
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.formats.tables.quest import QuestFiles
from refree.formats.treebanks.parses import ParseReading
from refree.learning.estimator import Estimator
from refree.learning.totals import TotalError
from refree.model.description import holdings
from refree.model.folder import (
    FORMAT_VERSION,
    PRETRAINED_FOLDER,
    holds_model,
    read_model,
    write_model,
)
from refree.model.parser import Parser
from refree.neural.network import NETWORK, PRETRAINED
from refree.records import PARSE, SIDES, Estimate, Segment, Side, Span, in_batches
from refree.resources.arpa import write_arpa
from refree.scale import Scale
from refree.tasks import TASKS, Task
from refree.text.languages import detect, parse_languages
from refree.translators import with_every_translation

FAILED_PARSE = "failed-parse"

_OF_SCORING = ("spans", "glossary", "threads", "device", "ray")
_ROWS_TO_JUDGE_A_SCHEME = 50
_NO_SPANS = {
    True: "it has no pretrained network. Use base, lite or a model trained with `auto`.",
    False: "it has learned nothing of single brackets or arcs. Train `auto` with --gold trees.",
}
_note_once = cache(note)


@stored("model")
@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """Get one from `refree.train` or `refree.load`.

    Methods that take `data` accept a file, a DataFrame, or any iterable of pairs or dicts. Their
    other keywords are the fields of `Reading`, such as `source_column`.
    """

    task: str
    recipe: str
    languages: str | None
    label: str
    extractor: Extractor
    estimator: Estimator
    training: dict[str, Any]
    """The data's size, the corpus's coverage, and how the learner was chosen."""
    rules: tuple[str, ...] = ("empty",)
    """The checks that may move a score. The others only flag."""
    total_error: TotalError | None = None
    """For the score of a whole file of parses."""
    trained_on: Array | None = None
    """The `pair_prints` of its training rows."""

    def __repr__(self) -> str:
        return f"<refree model: {self.recipe} for {self.task}, predicting '{self.label}'>"

    @property
    def scale(self) -> Scale:
        return self.estimator.ensemble.scale

    @property
    def columns(self) -> dict[str, str]:
        """The name and description of each feature, in order."""
        return self.extractor.columns

    @property
    def marks_spans(self) -> bool:
        return bool({NETWORK, UNIT_MODEL} & self.extractor.resources.keys())

    def score(self, data: Data, **options: Any) -> Iterator[Estimate]:
        """Yield an estimate for each row, in order. The options are those of `score_rows`."""
        return (estimate for _, estimate in self.score_rows(data, **options))

    def score_rows(
        self,
        data: Data,
        *,
        langs: str | None = None,
        spans: bool = False,
        glossary: Glossary | Data | None = None,
        threads: int | None = None,
        device: str = "cpu",
        **reading: Any,
    ) -> Iterator[tuple[Row, Estimate]]:
        """Yield each row with its estimate, holding only a few batches at a time.

        `langs`, such as "en-de", lets a target in any other language be flagged. `spans` asks for
        the doubtful words, brackets or arcs. `glossary` is a TBX file or a table of terms.
        """
        self.check_languages(langs)
        terms = self.open_glossary(glossary, reading.get("encoding"))
        if spans and not self.marks_spans:
            raise InputError(f"this model cannot mark spans: {_NO_SPANS[self._task.has_target]}")
        for batch in self._batches(data, reading | {"langs": langs}, threads, device):
            with one_blas_thread(with_scipy=False):
                predicted = np.transpose(self.estimator.predict(batch.table)).tolist()
            self._say_if_uncalibrated(batch.segments, langs)
            verdicts, lacking = self.review(batch.segments, langs, terms), batch.lacking.tolist()
            strange = self._strange_rows(batch).tolist()
            for index, row in enumerate(batch.tags):
                segment, found = batch.segments[index], list[Span]() if spans else None
                if skip := row.skip or self._reason_to_skip(row, segment):
                    yield row, Estimate(None, None, None, [skip], found)
                elif segment.parse == "":
                    worst = self.scale.worst
                    yield row, Estimate(worst, worst, worst, [FAILED_PARSE], found)
                else:
                    flags = [*verdicts[index].flags, *["missing-input"] * lacking[index]]
                    flags += ["unknown-labels"] * strange[index]
                    found = self._spans(batch, index, device) if spans else None
                    figures = bounded_estimate(
                        predicted[index], verdicts[index], self.scale, self.rules
                    )
                    yield row, Estimate(*figures, flags, found)

    def open_glossary(
        self, glossary: Glossary | Data | None, encoding: str | None
    ) -> Glossary | None:
        if self.task != "translation":
            self._task.refuse({"glossary": glossary})
        if glossary is None or isinstance(glossary, Glossary):
            return glossary
        return Glossary(read_glossary(glossary, encoding))

    def review(
        self,
        segments: Sequence[Segment],
        langs: str | None = None,
        glossary: Glossary | None = None,
    ) -> list[Verdict]:
        """Return what the checks make of each segment."""
        langs, network = langs or self.languages, self.extractor.network
        if not self.extractor.inputs:
            return [Verdict()] * len(segments)
        segments = within_limit(segments)
        return review(
            segments if self._task.has_target else [Segment(s.source, s.source) for s in segments],
            translation=self.task == "translation",
            languages=parse_languages(langs) if langs else None,
            known_languages=network.shape.encoder.languages if network else None,
            glossary=glossary,
        )

    def reading(self, options: Mapping[str, Any]) -> Reading:
        """Return how this model's input is read, given the options of scoring or reading it."""
        reading = self._task.reading({n: options[n] for n in options.keys() - _OF_SCORING})
        if isinstance(reading, ParseReading):
            return replace(reading, needs_trees=PARSE in self.extractor.inputs)
        return replace(reading, has_text=bool(self.extractor.inputs))

    def features(self, data: Data, *, threads: int | None = None, **reading: Any) -> Array:
        """Return a row of `columns` for each input row; NaN for one that is too long."""
        blocks = [matrix for _, matrix in self.feature_batches(data, threads=threads, **reading)]
        return np.concatenate([np.empty((0, len(self.columns)), np.float32), *blocks])

    def feature_batches(
        self, data: Data, *, threads: int | None = None, **reading: Any
    ) -> Iterator[tuple[list[Row], Array]]:
        """Yield rows with their features, a batch at a time."""
        for batch in self._batches(data, reading, threads, "cpu"):
            pairs = zip(batch.tags, batch.segments, strict=True)
            batch.table.matrix[[bool(row.skip) or one.too_long for row, one in pairs]] = np.nan
            yield batch.tags, batch.table.matrix

    def check_languages(self, langs: str | None) -> None:
        """Refuse a language pair other than the one that the model was said to be for."""
        if not self._task.has_target:
            self._task.refuse({"langs": langs})
        if langs and self.languages not in (None, "-".join(parse_languages(langs))):
            raise InputError(
                f"the model is for {self.languages}, not {langs}. Use a model trained on {langs}."
            )

    def save(self, path: PathLike) -> None:
        """Write the model into a new folder, an empty one or another model's."""
        write_model(self, path)

    def export_arpa(
        self,
        path: PathLike | None,
        side: Side = "target",
        *,
        order: int | None = None,
        backward: bool = False,
    ) -> None:
        """Write one of the model's language models as an ARPA file."""
        name = f"{side}-backward-lm" if backward else f"{side}-lm"
        if name not in self.extractor.resources:
            raise InputError(f"this model has no {name}. Train `rtm` with --corpus to get one.")
        write_arpa(self.extractor.resources[name], path, order)

    def info(self) -> dict[str, Any]:
        """Return what the model is and holds, as JSON values."""
        return {
            "format_version": FORMAT_VERSION,
            "task": self.task,
            "recipe": self.recipe,
            "languages": self.languages,
            "label": self.label,
            "scale": asdict(self.scale),
            "families": dict(self.extractor.families),
            "input_columns": list(self.extractor.numbers),
            **holdings(self.extractor, self.estimator.ensemble.reads_terms),
            "rules": list(self.rules),
            "training": self.training,
        }

    def _batches(
        self, data: Data, options: Mapping[str, Any], threads: int | None, device: str
    ) -> Iterator[Extracted[Row]]:
        extractor, reading = self.extractor, self.reading(options)
        if device != "cpu" and extractor.network is None:
            raise InputError("this model has no network to run on a GPU. Leave out --device.")
        if isinstance(reading, ParseReading):
            reading = reading.expecting(extractor.inputs)
        if isinstance(data, QuestFiles):
            data.check_columns(extractor.numbers if not reading.has_text else None)
        numbers, alternatives = extractor.numbers, extractor.uses_alternatives
        pairs = (
            (row, reading.segment(row, numbers, alternatives))
            for row in reading.rows(data, *numbers)
        )
        batches = in_batches(with_every_translation(pairs, extractor.resources, reading, threads))
        for count, batch in enumerate(extractor.extract(batches, threads, device)):
            # A few odd trees at the end of a file must not stop the run.
            if not count or len(batch.segments) >= _ROWS_TO_JUDGE_A_SCHEME:
                batch.views.parsed.check_schemes(batch.tags[0].place)
            yield batch

    def _reason_to_skip(self, row: Row, segment: Segment) -> str:
        """A memory may hold languages that the model is not for. Another file is refused."""
        pair = "-".join(segment.languages or ())
        if pair and self.languages not in (None, pair):
            if row.origin.format != "tmx":
                self.check_languages(pair)
            return "other-language"
        return "too-long" if segment.too_long else ""

    def _strange_rows(self, batch: Extracted[Row]) -> Array:
        if SCHEME not in self.extractor.resources:
            return np.zeros(len(batch.segments), bool)
        return self.extractor.resources[SCHEME].strange_rows(batch.views.parsed.parses)

    def _spans(self, batch: Extracted[Row], index: int, device: str) -> list[Span]:
        network, predictions = self.extractor.network, batch.views.predictions
        if network and predictions:
            return network.spans(
                batch.segments[index].target, predictions.target_errors[index], device
            )
        return doubtful_units(batch.views.parsed, index)

    @property
    def _task(self) -> Task:
        return TASKS[self.task]

    def _say_if_uncalibrated(self, segments: Sequence[Segment], langs: str | None) -> None:
        segments = [segment for segment in segments if segment.source and segment.target]
        if segments and (calibrated := self.training.get("calibrated_pairs")):
            langs = "-".join(segments[0].languages or ()) or langs
            sides = ([getattr(segment, side) for segment in segments] for side in SIDES)
            pair = "-".join(parse_languages(langs) if langs else map(detect, sides))
            if pair not in calibrated:
                _note_once(
                    f"The intervals were calibrated for {', '.join(calibrated)}, not for "
                    f"{pair}{'' if langs else ' (as detected)'}, so they may hold more or less "
                    "than 90%. `refree train` on a few hundred labels calibrates them."
                )


def load(model: Model | PathLike | None = None) -> Model:
    """Load `base` (the default), `lite` or a model's folder. No code in the folder is run."""
    if isinstance(model, Model):
        return model
    # A user's own model of that name comes first, but not any folder that happens to be so named.
    built_in = model is None or (model in PRETRAINED and not holds_model(model))
    model = "base" if model is None else model
    loaded = read_model(PRETRAINED_FOLDER / model if built_in else model)
    if isinstance(loaded, Parser):
        raise ModelError(f"{model} holds a parser, not a model. Use it with `refree parser run`.")
    if not isinstance(loaded, Model):
        raise ModelError(f"{model} holds no model. Train it again.")
    return loaded
