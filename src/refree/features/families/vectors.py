"""Similarity of a sentence's n-gram vector to that of its nearest interpretants together."""

from collections.abc import Iterator

from refree.features.batch import Batch, SideOrLinks
from refree.features.family import (
    NEIGHBOURHOODS,
    Column,
    Family,
    for_each_side_and_links,
    ngram_units,
)


def _columns(batch: Batch, side: SideOrLinks) -> Iterator[Column]:
    for unit, orders in ngram_units(side).items():
        matches = batch.pooled_matches(side).of_orders(*orders)
        for name, meaning, values in (
            ("cosine", "tf-idf cosine", matches.cosine()),
            ("dice", "tf-idf Dice coefficient", matches.dice()),
            ("jaccard", "tf-idf Jaccard coefficient", matches.jaccard()),
            ("chi2", "chi-squared distance", matches.chi_squared()),
        ):
            for k in NEIGHBOURHOODS:
                yield Column(
                    f"{unit}.{name}@{k}",
                    f"{meaning} between the {side}'s {unit}s and those of its {k} nearest",
                    values[:, k - 1],
                )


FAMILY = Family(
    "vector similarity to retrieved sentences", for_each_side_and_links(_columns, "index")
)
