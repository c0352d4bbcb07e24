"""Estimate the score of a whole file of parses, with no gold trees."""

from collections.abc import Iterable, Iterator
from typing import Any, Unpack

from refree._util.keywords import checked_keywords
from refree._util.progress import bar
from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.reading import TRAIN_ON_PARSES
from refree.formats.streams import PathLike
from refree.formats.treebanks.parses import segment_of
from refree.learning.totals import Tally
from refree.model.model import Model, load
from refree.model.scoring import Scored, Scorer
from refree.options import ScoringOptions
from refree.tasks.parse import FAILED_PARSE


class Total:
    """Sums a stream of scores as it passes through."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._tally = Tally()

    def watch(self, scored: Iterable[Scored]) -> Iterator[Scored]:
        error = self._model.total_error
        for row, found in scored:
            if error and found.score is not None and "empty" not in found.flags:
                words = segment_of(row).source.count(" ") + 1 if error.weighs_words else 1
                self._tally.add(found.score, 0 if FAILED_PARSE in found.flags else words)
            yield row, found

    def result(self) -> dict[str, Any] | None:
        """None unless some parses were scored."""
        model, tally = self._model, self._tally
        if model.total_error is None or not tally.sentences:
            return None
        score, margin = model.total_error.estimate(tally, model.scale.worst)
        figures = model.scale.clip([score, score - margin, score + margin]).round(4).tolist()
        return {
            "measure": model.training["measure"] or model.label,
            "sentences": tally.sentences,
            "failed": tally.sentences - tally.weighed,
            **dict(zip(("score", "low", "high"), figures, strict=True)),
        }


@checked_keywords
def estimate(
    data: Data, model: Model | PathLike, **options: Unpack[ScoringOptions]
) -> dict[str, Any]:
    """Return the F1 or LAS to be expected of all these parses together, with its 90% interval."""
    model = load(model)
    if model.total_error is None:
        raise InputError(f"this is a model for {model.task}, not for parses. {TRAIN_ON_PARSES}")
    total = Total(model)
    for _ in bar("Scoring", total.watch(Scorer.of(model, options).score(data)), unit="rows"):
        pass
    if (result := total.result()) is None:
        raise InputError("the input has no sentence to score. Give it some.")
    return result
