"""A fitted recipe: it scores segments, describes itself and saves itself."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Unpack, cast

import numpy as np

from refree._util.arrays import Array
from refree._util.keywords import checked_keywords
from refree._util.schema import ArraySpec, require
from refree._util.storage import stored
from refree.checks import Verdict, review
from refree.checks.glossary import Glossary
from refree.errors import InputError, ModelError
from refree.features.extractor import Extractor, within_limit
from refree.formats.file_guard import guarding_files, recall_inputs, remember_inputs
from refree.formats.inputs import Data
from refree.formats.streams import PathLike
from refree.learning.estimator import Estimator
from refree.learning.totals import TotalError
from refree.model.description import holdings
from refree.model.folder import (
    FORMAT_VERSION,
    PRETRAINED_FOLDER,
    files_of_model,
    holds_model,
    read_model,
    write_model,
)
from refree.model.parser import Parser
from refree.model.resources import RESOURCES
from refree.model.scoring import Scored, Scorer
from refree.model.training_report import check_training_report
from refree.model.validation import check_parts
from refree.neural.network import PRETRAINED
from refree.options import InputOptions, ScoringOptions
from refree.records import Estimate, Segment, Side
from refree.resources.arpa import write_arpa
from refree.scale import Scale
from refree.tasks import TASKS, find_task
from refree.text.language_tags import Tags, language_of, parse_tags


@stored("model")
@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """Get one from `refree.train` or `refree.load`.

    Methods that take `data` accept a file, a data frame, or any iterable of pairs or dicts.
    `refree.options` describes their keywords.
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
    trained_on: Annotated[Array, ArraySpec(("uint32",))] | None = None
    """Hashes of its training pairs."""

    def validate(self) -> None:
        if self.task not in TASKS:
            raise ModelError(
                f"the model is for the task {self.task!r}, which this release lacks. "
                "Upgrade refree."
            )
        require(
            self.languages is None or self.languages.count("-") == 1,
            "its languages are not a pair",
        )
        require(self.total_error is None or "measure" in self.training, "its measure is missing")
        check_training_report(self.training)
        check_parts(self.extractor, self.estimator)

    def __repr__(self) -> str:
        return f"<refree model: {self.recipe} for {self.task}, predicting '{self.label}'>"

    @property
    def scale(self) -> Scale:
        return self.estimator.ensemble.scale

    @property
    def language_pair(self) -> Tags | None:
        """The languages that it was trained for, which may be saved as codes such as `eng`."""
        if not self.languages:
            return None
        source, _, target = self.languages.partition("-")
        return language_of(source), language_of(target)

    @property
    def columns(self) -> dict[str, str]:
        """The name and description of each feature, in order."""
        return self.extractor.columns

    @property
    def marks_spans(self) -> bool:
        return any(RESOURCES[name].marks_spans for name in self.extractor.resources)

    @checked_keywords
    def score(self, data: Data, **options: Unpack[ScoringOptions]) -> Iterator[Estimate]:
        """Yield an estimate for each row, in order, holding only a few batches at a time."""
        return (estimate for _, estimate in self.score_rows(data, **options))

    @checked_keywords
    def score_rows(self, data: Data, **options: Unpack[ScoringOptions]) -> Iterator[Scored]:
        """Yield each row, with its fields and its place in the input, beside its estimate."""
        return Scorer.of(self, options).score(data)

    @checked_keywords
    def features(self, data: Data, **options: Unpack[InputOptions]) -> Array:
        """Return a row of `columns` for each input row; NaN for one that gets no score."""
        scorer = Scorer.of(self, cast(ScoringOptions, options))
        blocks = [matrix for _, matrix in scorer.features(data)]
        return np.concatenate([np.empty((0, len(self.columns)), np.float32), *blocks])

    def review(
        self,
        segments: Sequence[Segment],
        langs: str | None = None,
        glossary: Glossary | None = None,
    ) -> list[Verdict]:
        """Return the checks' verdict on each segment."""
        if not self.extractor.inputs:
            return [Verdict()] * len(segments)
        task = find_task(self.task)
        network = self.extractor.network
        return review(
            list(map(task.text_to_check, within_limit(segments))),
            task.checks,
            languages=parse_tags(langs) if langs else self.language_pair,
            known_languages=network.shape.encoder.languages if network else None,
            glossary=glossary,
        )

    def save(self, path: PathLike) -> None:
        """Write the model into a new folder, an empty one or another model's."""
        write_model(self, path)

    @guarding_files()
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
        recall_inputs(self)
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


def load(model: Model | PathLike | None = None) -> Model:
    """Load `base` (the default), `lite`, `large` or a folder. No code in the folder is run."""
    if isinstance(model, Model):
        recall_inputs(model)
        return model
    # A user's own model of that name comes first, but not any folder that happens to be so named.
    built_in = model is None or (model in PRETRAINED and not holds_model(model))
    model = "base" if model is None else model
    folder = PRETRAINED_FOLDER / model if built_in else model
    loaded = read_model(folder)
    if isinstance(loaded, Parser):
        raise ModelError(f"{model} holds a parser, not a model. Use it with `refree parser run`.")
    if not isinstance(loaded, Model):
        raise ModelError(f"{model} holds no model. Train it again.")
    remember_inputs(loaded, files_of_model(folder))
    return loaded
