"""Fluency and familiarity under Kneser-Ney language models of orders 1 to 5."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_each_side
from refree.records import Side

_ORDERS = (1, 2, 3, 4, 5)
# An imported model may give unknown words a probability whose inverse overflows float32.
_MOST_BITS = 100


def _columns(direction: str, kind: str, batch: Batch, side: Side) -> Iterator[Column]:
    scores = batch.language_model_scores(side, kind, _ORDERS)
    predicted = batch.tokens(side).keys.lengths + 1
    for order, log2 in zip(_ORDERS, scores.log2, strict=True):
        name = f"{direction}{order}"
        model = f"of the {side} under the {direction} {order}-gram model"
        bits = -log2 / predicted
        yield Column(f"{name}.log2", f"log2 probability {model}", log2)
        yield Column(f"{name}.bpw", f"bits per word {model}", bits)
        yield Column(f"{name}.perplexity", f"perplexity {model}", 2 ** np.minimum(bits, _MOST_BITS))
    if direction == "forward":
        yield Column("oov", f"{side} tokens unknown to the language model", scores.unknown_words)


FAMILY = Family(
    "language-model scores, forward and backward",
    (
        *for_each_side(partial(_columns, "forward", "lm"), "lm"),
        *for_each_side(partial(_columns, "backward", "backward-lm"), "backward-lm"),
    ),
)
