"""In how varied a company a sentence's n-grams occur among the interpretants."""

from collections.abc import Iterator

import numpy as np

from refree.features.batch import Batch
from refree.features.family import UNITS, Column, Family, for_each_side
from refree.resources.diversity import Diversity
from refree.segment import Side


def _columns(batch: Batch, side: Side) -> Iterator[Column]:
    diversity: Diversity = batch.resources[f"{side}-diversity"]
    for unit, orders in UNITS.items():
        types = batch.ngrams(side).types(*orders)
        logs = np.log1p(diversity.companions(types.values, orders))
        for name, reduce in (("mean", types.mean), ("min", types.min), ("max", types.max)):
            yield Column(
                f"{unit}.{name}",
                f"{name} over the {side}'s {unit} types of ln(1 + types that it meets)",
                reduce(logs),
            )


FAMILY = Family(
    "the variety of each n-gram's company", for_each_side(_columns, "index", "diversity")
)
