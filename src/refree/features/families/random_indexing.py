"""How alike the two sides are in a space learned from aligned sentences."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import ratio
from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides
from refree.records import SIDES


def _columns(batch: Batch) -> Iterator[Column]:
    source, target = (
        batch.resources[f"{side}-word-vectors"].centroids(batch.tokens(side).keys) for side in SIDES
    )
    lengths = np.linalg.norm(source, axis=1) * np.linalg.norm(target, axis=1)
    cosines = ratio((source * target).sum(axis=1), lengths)
    yield Column(
        "cosine", "cosine of the centroids of the two sides' random-index vectors", cosines
    )


FAMILY = Family(
    "similarity across languages by random indexing",
    (for_both_sides(_columns, "source-word-vectors", "target-word-vectors"),),
)
