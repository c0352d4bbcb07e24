"""Statistics of the unit model's probabilities for a parse's brackets or arcs."""

from collections.abc import Iterator

import numpy as np

from refree.features.batch import Batch
from refree.features.family import Column, Family, Part
from refree.features.parse_batch import UNIT_FEATURE_SOURCES, UNIT_MODEL
from refree.records import PARSE
from refree.resources.annotation_scheme import SCHEME


def _columns(batch: Batch) -> Iterator[Column]:
    units = batch.parsed.unit_probabilities
    right = units.values
    # A tree with no unit is no reason to expect either extreme.
    mean = np.where(units.lengths > 0, units.mean(right), 0.5)
    for name, meaning, values in (
        ("mean", "mean probability that a unit is right", mean),
        ("min", "the lowest probability that a unit is right", units.min(right)),
        ("max", "the highest probability that a unit is right", units.max(right)),
        ("errors", "ln(1 + units expected to be wrong)", np.log1p(units.sum(1 - right))),
        ("doubtful", "share of units likelier wrong than right", units.mean(right < 0.5)),
        ("variance", "mean of p(1 - p) over units", units.mean(right * (1 - right))),
        ("all_right", "product of the units' probabilities", np.exp(units.sum(np.log(right)))),
        ("inverse_count", "1 / (1 + units)", 1 / (1 + units.lengths)),
    ):
        yield Column(name, meaning, values)


FAMILY = Family(
    "the probability that each bracket or arc is right",
    (Part(_columns, (SCHEME, UNIT_MODEL), (PARSE,), UNIT_FEATURE_SOURCES),),
    estimate_column="mean",
)
