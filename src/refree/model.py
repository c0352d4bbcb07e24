"""A fitted recipe: it scores segments, describes itself and saves itself."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from refree.arrays import Array
from refree.bounds import bounded
from refree.checks import Verdict, review
from refree.errors import InputError, ModelError
from refree.features.extractor import Extracted, Extractor, within_limit
from refree.formats import Data
from refree.formats.fields import Reading
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.learning.estimator import Estimator
from refree.model_folder import FORMAT_VERSION, holds_model, read_model, write_model
from refree.neural.network import PRETRAINED, Network
from refree.neural.sentence_encoder import SentenceEncoder
from refree.progress import note
from refree.resources.arpa import write_arpa
from refree.resources.familiarity import TRAINING_TEXT, Familiarity
from refree.resources.index import Index
from refree.resources.language_model import LanguageModel
from refree.resources.lexicon import Lexicon
from refree.scale import Scale
from refree.segment import SIDES, Estimate, Segment, Side, in_batches
from refree.storage import stored
from refree.text.languages import detect, parse_languages
from refree.threads import one_blas_thread

_SIGNIFICANT_DIGITS = 6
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

    def __repr__(self) -> str:
        return f"<refree model: {self.recipe} for {self.task}, predicting '{self.label}'>"

    @property
    def scale(self) -> Scale:
        return self.estimator.ensemble.scale

    @property
    def columns(self) -> dict[str, str]:
        """The name and description of each feature, in order."""
        return self.extractor.columns

    def score(self, data: Data, **options: Any) -> Iterator[Estimate]:
        """Yield an estimate for each row, in order. The options are those of `score_rows`."""
        return (estimate for _, estimate in self.score_rows(data, **options))

    def score_rows(
        self,
        data: Data,
        *,
        langs: str | None = None,
        spans: bool = False,
        threads: int | None = None,
        device: str = "cpu",
        **reading: Any,
    ) -> Iterator[tuple[Row, Estimate]]:
        """Yield each row with its estimate, holding only a few batches at a time.

        `langs`, such as "en-de", lets a target in any other language be flagged. `spans` asks for
        the doubtful words.
        """
        self.check_languages(langs)
        network = self.extractor.network
        if spans and network is None:
            raise InputError(
                "this model cannot mark spans: it has no pretrained network. "
                "Use base, lite or a model trained with `auto`."
            )
        for batch in self._batches(data, Reading(**reading), threads, device):
            with one_blas_thread(with_scipy=False):
                predicted = np.transpose(self.estimator.predict(batch.table)).tolist()
            self._say_if_uncalibrated(batch.segments, langs)
            verdicts = self.review(batch.segments, langs)
            for index, row in enumerate(batch.tags):
                segment, found = batch.segments[index], None
                if segment.too_long:
                    yield row, Estimate(None, None, None, ["too-long"], [] if spans else None)
                    continue
                if spans and network and batch.ratings:
                    found = network.spans(segment.target, batch.ratings.doubts[index], device)
                flags = [*verdicts[index].flags, *["missing-input"] * bool(batch.lacking[index])]
                yield row, Estimate(*self._bounded(predicted[index], verdicts[index]), flags, found)

    def review(self, segments: Sequence[Segment], langs: str | None = None) -> list[Verdict]:
        """Return what the checks make of each segment."""
        langs, network = langs or self.languages, self.extractor.network
        return review(
            within_limit(segments),
            translation=self.task == "translation",
            languages=parse_languages(langs) if langs else None,
            known_languages=network.shape.encoder.languages if network else None,
        )

    def features(self, data: Data, *, threads: int | None = None, **reading: Any) -> Array:
        """Return a row of `columns` for each input row; NaN for one that is too long."""
        blocks = [matrix for _, matrix in self.feature_batches(data, threads=threads, **reading)]
        return np.concatenate([np.empty((0, len(self.columns)), np.float32), *blocks])

    def feature_batches(
        self, data: Data, *, threads: int | None = None, **reading: Any
    ) -> Iterator[tuple[list[Row], Array]]:
        """Yield rows with their features, a batch at a time."""
        for batch in self._batches(data, Reading(**reading), threads, "cpu"):
            batch.table.matrix[[segment.too_long for segment in batch.segments]] = np.nan
            yield batch.tags, batch.table.matrix

    def check_languages(self, langs: str | None) -> None:
        """Refuse a language pair other than the one that the model was said to be for."""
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
        resources = self.extractor.resources
        described = {name: _describe(resource) for name, resource in resources.items()}
        indexes = {id(held): held for held in resources.values() if isinstance(held, Index)}
        return {
            "format_version": FORMAT_VERSION,
            "task": self.task,
            "recipe": self.recipe,
            "languages": self.languages,
            "label": self.label,
            "scale": asdict(self.scale),
            "families": dict(self.extractor.families),
            "input_columns": list(self.extractor.input_columns),
            "resources": described,
            "holds_corpus_text": bool(
                resources.keys() - {TRAINING_TEXT, *self.extractor.runnables}
            ),
            "corpus_sentences": sum(map(len, indexes.values())),
            "holds_training_terms": TRAINING_TEXT in resources
            or self.estimator.ensemble.reads_terms,
            "rules": list(self.rules),
            "training": self.training,
        }

    def _batches(
        self, data: Data, reading: Reading, threads: int | None, device: str
    ) -> Iterator[Extracted[Row]]:
        if device != "cpu" and self.extractor.network is None:
            raise InputError("this model has no network to run on a GPU. Leave out --device.")
        numbers, alternatives = self.extractor.input_columns, self.extractor.uses_alternatives
        pairs = (
            (row, reading.segment(row, numbers, alternatives))
            for row in reading.rows(data, *numbers)
        )
        return self.extractor.extract(in_batches(pairs), threads, device)

    def _bounded(self, predicted: list[float], verdict: Verdict) -> tuple[float, float, float]:
        """A check that moves the score moves its interval along."""
        score, low, high = predicted
        if verdict.flags or verdict.fine_as_copy:
            shift = bounded(score, verdict, self.scale, self.rules) - score
            score, low, high = self.scale.clip(np.add(predicted, shift)).tolist()
        return round(score, self._decimals), round(low, self._decimals), round(high, self._decimals)

    def _say_if_uncalibrated(self, segments: Sequence[Segment], langs: str | None) -> None:
        if calibrated := self.training.get("calibrated_pairs"):
            sides = ([getattr(segment, side) for segment in segments] for side in SIDES)
            pair = "-".join(parse_languages(langs) if langs else map(detect, sides))
            if pair not in calibrated:
                _note_once(
                    f"The intervals were calibrated for {', '.join(calibrated)}, not for "
                    f"{pair}{'' if langs else ' (as detected)'}, so they may hold more or less "
                    "than 90%. `refree train` on a few hundred labels calibrates them."
                )

    @cached_property
    def _decimals(self) -> int:
        """Digits past these are rounding noise, which varies with a row's batch."""
        return _SIGNIFICANT_DIGITS - int(np.ceil(np.log10(self.scale.highest - self.scale.lowest)))


def _describe(resource: object) -> str:
    match resource:
        case Index():
            return f"{len(resource):,} sentences, {resource.words:,} tokens"
        case LanguageModel():
            words, grams = len(resource.table.word_keys), len(resource.table)
            return f"order {resource.order}, {words:,} words, {grams:,} n-grams"
        case Familiarity():
            return f"hashes of {len(resource.term_keys):,} terms of the training rows"
        case Network(name=name, shape=shape):
            return f"{name}: {shape.layers} layers of {shape.encoder.repository}"
        case SentenceEncoder(shape=shape):
            return shape.encoder.repository
        case Lexicon():
            return f"{len(resource.ibm1):,} word pairs"
    return "counts by n-gram"


def load(model: PathLike | None = None) -> Model:
    """Load `base` (the default), `lite` or a model's folder. No code in the folder is run."""
    # A user's own model of that name comes first, but not any folder that happens to be so named.
    built_in = model is None or (model in PRETRAINED and not holds_model(model))
    model = "base" if model is None else model
    loaded = read_model(Path(__file__).parent / "pretrained" / model if built_in else model)
    if not isinstance(loaded, Model):
        raise ModelError(f"{model} holds no model. Train it again.")
    return loaded
