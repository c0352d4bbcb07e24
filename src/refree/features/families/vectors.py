"""Similarity of a sentence's n-gram vector to that of its nearest interpretants together."""

from collections.abc import Iterator

from refree.features.batch import Batch, Strand
from refree.features.family import NEIGHBOURHOODS, Column, Family, for_each_strand, units_of


def _columns(batch: Batch, side: Strand) -> Iterator[Column]:
    for unit, orders in units_of(side).items():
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


FAMILY = Family("vector similarity to retrieved sentences", for_each_strand(_columns, "index"))
