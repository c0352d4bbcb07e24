"""The features of a parse's brackets or arcs, pooled over the sentence."""

from collections.abc import Iterator

from refree.features.batch import Batch
from refree.features.family import Column, Family, Part
from refree.features.parse_batch import UNIT_FEATURE_SOURCES
from refree.records import PARSE
from refree.resources.annotation_scheme import SCHEME


def _columns(batch: Batch) -> Iterator[Column]:
    units = batch.parsed.unit_features.units
    for name, meaning, values, of_sentence, with_neighbours in batch.parsed.unit_features.features:
        if of_sentence:
            yield Column(name, meaning, values)
            continue
        yield Column(f"{name}.mean", f"mean over units: {meaning}", units.mean(values))
        if with_neighbours:
            yield Column(f"{name}.min", f"least over units: {meaning}", units.min(values))


FAMILY = Family(
    "treebank counts, classifiers and other parsers on each bracket or arc",
    (Part(_columns, (SCHEME,), (PARSE,), UNIT_FEATURE_SOURCES),),
)
