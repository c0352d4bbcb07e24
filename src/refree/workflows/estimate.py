"""Estimate the score of a whole file of parses, with no gold trees."""

from collections.abc import Iterable, Iterator
from typing import Any

from refree._util.progress import bar
from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.reading import TRAIN_ON_PARSES
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.formats.treebanks.parses import segment_of
from refree.learning.totals import Tally
from refree.model.model import FAILED_PARSE, Model, load
from refree.records import Estimate


class Total:
    """Watches a stream of scores go by."""

    def __init__(self, model: Model) -> None:
        self._model, self._tally = model, Tally()

    def watch(self, scored: Iterable[tuple[Row, Estimate]]) -> Iterator[tuple[Row, Estimate]]:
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


def estimate(data: Data, model: Model | PathLike, **options: Any) -> dict[str, Any]:
    """Return the F1 or LAS to be expected of all these parses together, with its 90% interval.

    The options are those of `Model.score`.
    """
    model = load(model)
    if model.total_error is None:
        raise InputError(f"this is a model for {model.task}, not for parses. {TRAIN_ON_PARSES}")
    total = Total(model)
    for _ in bar("Scoring", total.watch(model.score_rows(data, **options)), unit="rows"):
        pass
    if (result := total.result()) is None:
        raise InputError("the input has no sentence to score. Give it some.")
    return result
