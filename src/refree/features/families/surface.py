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


def _columns(batch: Batch) -> Iterator[Column]:
    tokens = [batch.tokens(side) for side in batch.sides]
    marks = [_kinds(side) for side in tokens]
    for kind in marks[0]:
        what = kind.replace("_", " ")
        kept = [side.keys.where(own[kind]) for side, own in zip(tokens, marks, strict=True)]
        for side, own, marked in zip(batch.sides, tokens, marks, strict=True):
            share = own.keys.mean(marked[kind])
            yield Column(f"{side}.{kind}", f"share of {what} among the {side}'s tokens", share)
        if len(tokens) == 1:
            yield Column(f"{batch.sides[0]}.{kind}.count", f"number of {what}", kept[0].lengths)
            continue
        added = kept[1].lengths - kept[0].lengths
        yield Column(f"{kind}.added", f"{what} in the target, less those in the source", added)
        if kind in ("numbers", "symbols", "capitalised"):
            source, target = number_together(kept, 1)[1]
            unshared = compare(source, target).unshared_weights()
            for side, counts in zip(SIDES, unshared, strict=True):
                meaning = f"types of {what} that only the {side} has"
                yield Column(f"{kind}.only_{side}", meaning, counts[:, 0])
    if len(tokens) == 1:
        return
    ends = [np.append(side.keys.values, np.uint64(0))[side.keys.offsets[1:] - 1] for side in tokens]
    both = (tokens[0].keys.lengths > 0) & (tokens[1].keys.lengths > 0)
    yield Column("same_end", "1 if both sides end in the same token", both & (ends[0] == ends[1]))


FAMILY = Family("numbers, symbols, capitals and repeats on each side", (Part(_columns, reads=()),))
