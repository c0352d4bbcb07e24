"""The share of a sentence's n-grams found in all the interpretants, and in its nearest ones."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import ratio
from refree.features.batch import Batch, SideOrLinks
from refree.features.family import (
    NEIGHBOURHOODS,
    Column,
    Family,
    for_each_side_and_links,
    ngram_units,
)
from refree.text.matching import f1


def _columns(batch: Batch, side: SideOrLinks) -> Iterator[Column]:
    index = batch.index(side)
    for unit, orders in ngram_units(side).items():
        types = batch.ngrams(side).types(*orders)
        seen = types.values < len(index.table)
        idf = index.idf.take(types.values, mode="clip")
        meaning = f"share of the {side}'s {unit} types found in the interpretants"
        yield Column(f"{unit}.seen", meaning, types.mean(seen))
        weighted_share = ratio(types.sum(seen * idf), types.sum(idf))
        yield Column(f"{unit}.weighted_seen", f"idf-weighted {meaning}", weighted_share)
        matches = batch.pooled_matches(side).of_orders(*orders)
        for weighted, prefix, weighting in ((False, "", ""), (True, "weighted_", "idf-weighted ")):
            recall = matches.recall(weighted=weighted)
            precision = matches.precision(weighted=weighted)
            for name, meaning, values in (
                ("recall", "recall", recall),
                ("precision", "precision", precision),
                ("f1", "F1", f1(precision, recall)),
                ("gm", "geometric mean of precision and recall", np.sqrt(precision * recall)),
            ):
                for k in NEIGHBOURHOODS:
                    yield Column(
                        f"{unit}.{prefix}{name}@{k}",
                        f"{weighting}{meaning} of the {side}'s {unit} types in its {k} nearest",
                        values[:, k - 1],
                    )


FAMILY = Family("n-grams found in the interpretants", for_each_side_and_links(_columns, "index"))
