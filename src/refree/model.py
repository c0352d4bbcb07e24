"""A fitted recipe: it scores segments, describes itself and saves itself."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from refree.arrays import Array
from refree.checks import CHECKS
from refree.errors import InputError, ModelError
from refree.feature_table import FeatureTable
from refree.features.extractor import Extractor
from refree.formats import Data
from refree.formats.fields import Reading
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.learning.estimator import Estimator
from refree.model_folder import FORMAT_VERSION, read_model, write_model
from refree.resources.arpa import write_arpa
from refree.resources.familiarity import TRAINING_TEXT, Familiarity
from refree.resources.index import Index
from refree.resources.language_model import LanguageModel
from refree.resources.lexicon import Lexicon
from refree.scale import Scale
from refree.segment import Estimate, Segment, Side, in_batches
from refree.storage import stored
from refree.text.languages import parse_languages
from refree.threads import map_in_order, one_blas_thread

_SIGNIFICANT_DIGITS = 6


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

    def __repr__(self) -> str:
        return f"<refree model: {self.recipe} for {self.task}, predicting '{self.label}'>"

    @property
    def scale(self) -> Scale:
        return self.estimator.ensemble.scale

    @property
    def columns(self) -> dict[str, str]:
        """The name and description of each feature, in order."""
        return self.extractor.columns

    def score(
        self, data: Data, *, threads: int | None = None, **reading: Any
    ) -> Iterator[Estimate]:
        """Yield an estimate for each row, in order, holding only a few batches at a time."""
        return (estimate for _, estimate in self.score_rows(data, threads=threads, **reading))

    def score_rows(
        self, data: Data, *, threads: int | None = None, **reading: Any
    ) -> Iterator[tuple[Row, Estimate]]:
        """Yield each row with its estimate."""
        for rows, segments, table, lacking in self._batches(data, Reading(**reading), threads):
            with one_blas_thread():
                predicted = np.round(self.estimator.predict(table), self._decimals).T.tolist()
            estimates = map(self._checked, segments, predicted, lacking.tolist())
            yield from zip(rows, estimates, strict=True)

    def features(self, data: Data, *, threads: int | None = None, **reading: Any) -> Array:
        """Return a row of `columns` for each input row; NaN for one that is too long."""
        blocks = [matrix for _, matrix in self.feature_batches(data, threads=threads, **reading)]
        return np.concatenate([np.empty((0, len(self.columns)), np.float32), *blocks])

    def feature_batches(
        self, data: Data, *, threads: int | None = None, **reading: Any
    ) -> Iterator[tuple[list[Row], Array]]:
        """Yield rows with their features, a batch at a time."""
        for rows, segments, table, _ in self._batches(data, Reading(**reading), threads):
            table.matrix[[segment.too_long for segment in segments]] = np.nan
            yield rows, table.matrix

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
            "holds_corpus_text": bool(resources.keys() - {TRAINING_TEXT}),
            "corpus_sentences": sum(map(len, indexes.values())),
            "holds_training_terms": TRAINING_TEXT in resources
            or self.estimator.ensemble.reads_terms,
            "training": self.training,
        }

    def _batches(
        self, data: Data, reading: Reading, threads: int | None
    ) -> Iterator[tuple[list[Row], list[Segment], FeatureTable, Array]]:
        numbers, alternatives = self.extractor.input_columns, self.extractor.uses_alternatives
        pairs = (
            (row, reading.segment(row, numbers, alternatives))
            for row in reading.rows(data, *numbers)
        )
        # Listing the columns builds every lazy table once, before the threads would race to.
        _ = self.columns

        def extract(batch: tuple[list[Row], list[Segment]]) -> Any:
            within_limit = [Segment("", "") if item.too_long else item for item in batch[1]]
            return *batch, *self.extractor.extract(within_limit)

        return map_in_order(extract, in_batches(pairs), threads)

    def _checked(self, segment: Segment, predicted: list[float], lacking: bool) -> Estimate:
        if segment.too_long:
            return Estimate(None, None, None, ["too-long"])
        score, low, high = predicted
        flags = []
        for check in CHECKS:
            if check.fails(segment):
                flags.append(check.flag)
                if check.scores_worst:
                    score = self.scale.worst
        if lacking:
            flags.append("missing-input")
        return Estimate(score, min(low, score), max(high, score), flags)

    @property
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
        case Lexicon():
            return f"{len(resource.ibm1):,} word pairs"
    return "counts by n-gram"


def load(model: PathLike | None = None) -> Model:
    """Load a model from its folder. No code in the folder is run."""
    if model is None or (model in ("base", "lite") and not Path(model).is_dir()):
        raise ModelError(
            "this release has no pretrained model. Train one with `refree train LABELLED -o DIR`, "
            "then name it with -m DIR."
        )
    loaded = read_model(model)
    if not isinstance(loaded, Model):
        raise ModelError(f"{model} holds no model. Train it again.")
    return loaded
