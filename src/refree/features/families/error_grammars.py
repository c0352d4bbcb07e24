"""Whether a grammar of errors fits an English side better than a plain one does."""

from collections.abc import Iterator
from functools import partial

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_each_side, for_one_side
from refree.records import Side
from refree.resources.error_grammars import ErrorGrammars


def _columns(kind: str, batch: Batch, side: Side) -> Iterator[Column]:
    grammars: ErrorGrammars = batch.resources[f"{side}-{kind}-grammars"]
    texts = [getattr(segment, side) for segment in batch.segments]
    for name, meaning, values in grammars.measures(texts):
        yield Column(f"{kind}.{name}", f"the {side}, with {kind} errors: {meaning}", values)


FAMILY = Family(
    "parses by grammars of artificial errors, and of real ones",
    (
        *for_each_side(partial(_columns, "made"), "made-grammars"),
        for_one_side("target", partial(_columns, "real"), "real-grammars"),
    ),
)
