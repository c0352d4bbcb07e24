"""Lengths, their ratios, and the LIX readability index."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import Array, ratio
from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides, for_each_side
from refree.records import Side
from refree.text.characters import SYMBOL
from refree.text.tokens import Tokens


def _sizes(tokens: Tokens) -> dict[str, Array]:
    return {
        "words": tokens.keys.sum(tokens.kinds != SYMBOL),
        "characters": tokens.keys.sum(tokens.widths),
        "token_length": tokens.keys.mean(tokens.widths),
    }


def _one_side(batch: Batch, side: Side) -> Iterator[Column]:
    tokens = batch.tokens(side)
    sizes = _sizes(tokens)
    yield Column("words", f"{side} tokens other than symbols", sizes["words"])
    yield Column("characters", f"{side} characters other than spaces", sizes["characters"])
    yield Column("token_length", f"mean {side} token length", sizes["token_length"])
    periods = np.maximum(tokens.keys.sum(tokens.among(". : ! ? 。 । ؟")), 1)
    long_words = tokens.keys.sum(tokens.widths > 6)
    yield Column(
        "lix",
        f"LIX of the {side}: words a sentence, plus the percentage of words over 6 characters",
        sizes["words"] / periods + 100 * ratio(long_words, sizes["words"]),
    )


def _ratios(batch: Batch) -> Iterator[Column]:
    sources, targets = _sizes(batch.tokens("source")), _sizes(batch.tokens("target"))
    for name, source in sources.items():
        target = targets[name]
        what = name.replace("_", " ")
        yield Column(f"{name}_ratio", f"{what}: target over source", ratio(target, source))
        yield Column(f"{name}_inverse_ratio", f"{what}: source over target", ratio(source, target))
        yield Column(
            f"{name}_gap",
            f"{what}: the absolute difference over the sum",
            ratio(np.abs(target - source), target + source),
        )


FAMILY = Family(
    "lengths, their ratios and LIX", (*for_each_side(_one_side), for_both_sides(_ratios))
)
