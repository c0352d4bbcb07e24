"""How many distinct n-grams each n-gram co-occurs with in the interpretants."""

from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array, kernel
from refree._util.schema import Int32s, require
from refree._util.storage import stored
from refree.records import SIDES
from refree.resources.context import BuildContext
from refree.resources.index import Index
from refree.resources.resource import Resource


@stored("diversity")
@dataclass(frozen=True)
class Diversity:
    """For each n-gram id, how many other n-grams share a sentence with it.

    The last entry, 0, stands for unseen n-grams.
    """

    same_order: Int32s
    words_and_bigrams: Int32s

    def validate(self) -> None:
        for counts in (self.same_order, self.words_and_bigrams):
            require(len(counts) > 0 and counts.min() >= 0, "n-gram counts are missing or negative")

    def cooccurring(self, ids: Array, orders: tuple[int, ...]) -> Array:
        counts = self.same_order if len(orders) == 1 else self.words_and_bigrams
        return counts.take(ids, mode="clip")


def measure_diversity(index: Index) -> Diversity:
    def count(*orders: int) -> Array:
        size = index.table.order_starts[max(orders)]
        types = index.ngrams.types(*orders)
        holders = types.inverted(size)
        return _count_cooccurring(types.values, types.offsets, holders.values, holders.offsets)

    same_order = [count(order)[index.table.ids_of_order(order)] for order in (1, 2, 3)]
    unseen = np.zeros(1, np.int32)
    return Diversity(np.concatenate([*same_order, unseen]), np.append(count(1, 2), unseen))


@kernel
def _count_cooccurring(
    types: Array, offsets: Array, holders: Array, holder_offsets: Array
) -> Array:
    size = len(holder_offsets) - 1
    counts = np.zeros(size, np.int32)
    last_met_by = np.full(size, -1, np.int32)
    for gram in range(size):
        last_met_by[gram] = gram
        for row in holders[holder_offsets[gram] : holder_offsets[gram + 1]]:
            for other in types[offsets[row] : offsets[row + 1]]:
                counts[gram] += last_met_by[other] != gram
                last_met_by[other] = gram
    return counts


def _build(context: BuildContext, index: Index) -> Diversity:
    return measure_diversity(index)


def diversity_resource(prefix: str) -> Resource:
    return Resource(
        f"{prefix}-diversity",
        _build,
        built_from=(f"{prefix}-index",),
        stored_as=Diversity,
        describe=lambda diversity: "counts by n-gram",
    )


RESOURCES = [diversity_resource(side) for side in SIDES]
