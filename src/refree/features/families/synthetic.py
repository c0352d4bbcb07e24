"""The translation scores that a sentence would get if each n-gram in the interpretants matched."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import ratio
from refree.features.batch import LINKS, Batch, SideOrLinks
from refree.features.family import Column, Family, for_each_side_and_links, ngram_units
from refree.resources.index import ORDER
from refree.text.matching import bleu, f1


def _columns(batch: Batch, side: SideOrLinks) -> Iterator[Column]:
    index = batch.index(side)
    by_order = [batch.ngrams(side).of_orders(order) for order in range(1, ORDER + 1)]
    totals = np.array([grams.lengths for grams in by_order])
    matches = np.array([grams.sum(grams.values < len(index.table)) for grams in by_order])
    bits = [grams.sum(index.information.take(grams.values, mode="clip")) for grams in by_order]
    rule = f"of the {side}, counting those of its units in the interpretants as matches"
    if side != LINKS:
        yield Column("bleu", f"add-one BLEU {rule}", bleu(matches, totals))
        yield Column("nist", f"NIST {rule}", ratio(np.array(bits), totals).sum(axis=0))
    for unit, orders in ngram_units(side).items():
        rows = [order - 1 for order in orders]
        recall = ratio(matches[rows].sum(axis=0), totals[rows].sum(axis=0))
        # The imagined translation has the matches and nothing else, so its precision is 1.
        yield Column(f"{unit}.f1", f"{unit} F1 {rule}", f1(np.ones(1), recall))


FAMILY = Family("synthetic BLEU, NIST and F1", for_each_side_and_links(_columns, "index"))
