"""The evidence on a parse's brackets or arcs, summed up for the sentence."""

from collections.abc import Iterator

from refree.features.batch import Batch
from refree.features.family import Column, Family, Part
from refree.features.parsed import EVIDENCE, SCHEME
from refree.records import PARSE


def _columns(batch: Batch) -> Iterator[Column]:
    units = batch.parsed.evidence.units
    for name, meaning, values, of_sentence, spreads in batch.parsed.evidence.clues:
        if of_sentence:
            yield Column(name, meaning, values)
            continue
        yield Column(f"{name}.mean", f"mean over units: {meaning}", units.mean(values))
        if spreads:
            yield Column(f"{name}.min", f"least over units: {meaning}", units.min(values))


FAMILY = Family(
    "treebank counts, classifiers and other parsers on each bracket or arc",
    (Part(_columns, (SCHEME,), (PARSE,), EVIDENCE),),
)
