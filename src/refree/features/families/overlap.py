"""Overlap of words and stems between the source and the target."""

from collections.abc import Iterator

import numpy as np

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides
from refree.records import SIDES
from refree.text.characters import SYMBOL
from refree.text.matching import Matches, compare
from refree.text.ngrams import kept_apart, number_together
from refree.text.ragged import Ragged

_STEM = 4


def _words(batch: Batch, stem: int | None) -> list[Ragged]:
    """Each side's tokens other than symbols, whole or cut to a stem."""
    sides = [batch.tokens(side) for side in SIDES]
    return [(side.stems(stem) if stem else side.keys).where(side.kinds != SYMBOL) for side in sides]


def _measures(name: str, what: str, matches: Matches, *, weighted: bool) -> Iterator[Column]:
    found, kept = matches.recall(weighted=weighted), matches.precision(weighted=weighted)
    for measure, meaning, values in (
        ("precision", "share of the target's found in the source", found),
        ("recall", "share of the source's found in the target", kept),
        ("least", "the lower of precision and recall", np.minimum(found, kept)),
        ("cosine", "cosine between the sides", matches.cosine()),
    ):
        yield Column(f"{name}.{measure}", f"{what}: {meaning}", values[:, 0])


def _plain(batch: Batch) -> Iterator[Column]:
    for name, stem in (("word", None), ("stem", _STEM)):
        source, target = number_together(_words(batch, stem), 4)[1]
        matches = compare(target, source)
        what = f"words cut to {stem} characters" if stem else "words"
        yield Column(f"{name}.bleu", f"BLEU between the sides, over {what}", matches.bleu()[:, 0])
        for order in (1, 2, 3):
            grams = matches.of_orders(order)
            meaning = f"{order}-grams of {what}"
            yield from _measures(f"{name}.{order}gram", meaning, grams, weighted=False)


def _weighted(batch: Batch) -> Iterator[Column]:
    index = batch.index("target")
    idfs = [index.idf[index.table.find_words(side).values] for side in _words(batch, None)]
    for name, stem in (("word", None), ("stem", _STEM), ("short_stem", _STEM - 1)):
        # A stem gets the idf of the commonest word in the row that has it.
        sides = [kept_apart(side, np.arange(len(batch))) for side in _words(batch, stem)]
        table, (source, target) = number_together(sides, 1)
        weights = np.full(len(table) + 1, np.inf, np.float32)
        for grams, idf in zip((source, target), idfs, strict=True):
            np.minimum.at(weights, grams.ids[0], idf)
        matches = compare(target, source, weights=weights)
        what = f"idf-weighted words cut to {stem} characters" if stem else "idf-weighted words"
        yield from _measures(f"{name}.weighted", what, matches, weighted=True)
        only_target, only_source = matches.unshared_weights()
        for measure, meaning, values in (
            ("most_unshared", "the larger", np.maximum(only_source, only_target)),
            ("least_unshared", "the smaller", np.minimum(only_source, only_target)),
        ):
            description = f"{what}: {meaning} of the weights that one side has alone"
            yield Column(f"{name}.weighted.{measure}", description, values[:, 0])


FAMILY = Family(
    "words and stems that the two sides share",
    (for_both_sides(_plain), for_both_sides(_weighted, "target-index")),
)
