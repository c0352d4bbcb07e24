"""Kinds of token on each side, and whether the two sides have the same ones."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import Array
from refree.features.batch import Batch
from refree.features.family import Column, Family, Part
from refree.records import SIDES
from refree.text.characters import DIGIT, LETTER, SYMBOL
from refree.text.matching import compare
from refree.text.ngrams import first_in_row, number_together
from refree.text.ragged import Ragged
from refree.text.tokens import Tokens


def _kinds(tokens: Tokens) -> dict[str, Array]:
    words = tokens.kinds == LETTER
    return {
        "numbers": tokens.kinds == DIGIT,
        "symbols": tokens.kinds == SYMBOL,
        "capitalised": tokens.capitalised,
        "quotes": tokens.among("\" '"),
        "brackets": tokens.among("( ) [ ] { } < >"),
        "commas": tokens.among(", 、"),
        "hyphens": tokens.among("- – —"),
        "short_words": words & (tokens.widths <= 3),
        "long_words": words & (tokens.widths >= 12),
        "latin_words": words & (tokens.initials < 0x250),
        "repeats": (tokens.kinds != SYMBOL) & ~first_in_row(tokens.keys),
    }


def _compare_sides(kind: str, source: Ragged, target: Ragged) -> Iterator[Column]:
    what = kind.replace("_", " ")
    added = target.lengths - source.lengths
    yield Column(f"{kind}.added", f"{what} in the target, less those in the source", added)
    if kind in ("numbers", "symbols", "capitalised"):
        source_grams, target_grams = number_together([source, target], 1)[1]
        unshared = compare(source_grams, target_grams).unshared_weights()
        for side, counts in zip(SIDES, unshared, strict=True):
            meaning = f"types of {what} that only the {side} has"
            yield Column(f"{kind}.only_{side}", meaning, counts[:, 0])


def _same_end(source: Ragged, target: Ragged) -> Array:
    def last_keys(keys: Ragged) -> Array:
        return np.append(keys.values, np.uint64(0))[keys.offsets[1:] - 1]

    return (source.lengths > 0) & (target.lengths > 0) & (last_keys(source) == last_keys(target))


def _columns(batch: Batch) -> Iterator[Column]:
    keys = {side: batch.tokens(side).keys for side in batch.sides}
    masks = {side: _kinds(batch.tokens(side)) for side in batch.sides}
    has_both_sides = len(batch.sides) == len(SIDES)
    first = batch.sides[0]
    for kind in masks[first]:
        what = kind.replace("_", " ")
        for side in batch.sides:
            share = keys[side].mean(masks[side][kind])
            yield Column(f"{side}.{kind}", f"share of {what} among the {side}'s tokens", share)
        of_kind = {side: keys[side].where(masks[side][kind]) for side in batch.sides}
        if has_both_sides:
            yield from _compare_sides(kind, of_kind["source"], of_kind["target"])
        else:
            yield Column(f"{first}.{kind}.count", f"number of {what}", of_kind[first].lengths)
    if has_both_sides:
        same_end = _same_end(keys["source"], keys["target"])
        yield Column("same_end", "1 if both sides end in the same token", same_end)


FAMILY = Family("numbers, symbols, capitals and repeats on each side", (Part(_columns, reads=()),))
