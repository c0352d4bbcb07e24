"""How many distinct n-grams a sentence's n-grams co-occur with in the interpretants."""

from collections.abc import Iterator

import numpy as np

from refree.features.batch import Batch, SideOrLinks
from refree.features.family import Column, Family, for_each_side_and_links, ngram_units
from refree.resources.diversity import Diversity


def _columns(batch: Batch, side: SideOrLinks) -> Iterator[Column]:
    diversity: Diversity = batch.resources[f"{side}-diversity"]
    for unit, orders in ngram_units(side).items():
        types = batch.ngrams(side).types(*orders)
        logs = np.log1p(diversity.cooccurring(types.values, orders))
        for name, reduce in (("mean", types.mean), ("min", types.min), ("max", types.max)):
            yield Column(
                f"{unit}.{name}",
                f"{name} over the {side}'s {unit} types of ln(1 + types that it meets)",
                reduce(logs),
            )


FAMILY = Family(
    "the variety of each n-gram's contexts", for_each_side_and_links(_columns, "index", "diversity")
)
