"""Fluency under language models of tags, and of stop words mixed with tags."""

from collections.abc import Iterator
from functools import partial

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_each_side
from refree.records import Side
from refree.resources.tagging import ORDERS, TagModel


def _columns(kind: str, what: str, batch: Batch, side: Side) -> Iterator[Column]:
    model: TagModel = batch.resources[f"{side}-{kind}-model"]
    for order, logs, perplexities in zip(ORDERS, *model.scores(batch.tagged(side)), strict=True):
        of = f"of the {side} under a {order}-gram model of {what}"
        yield Column(f"{kind}{order}.log2", f"log2 probability {of}", logs)
        yield Column(f"{kind}{order}.perplexity", f"perplexity {of}", perplexities)


FAMILY = Family(
    "language models of tags, and of stop words with tags",
    (
        *for_each_side(partial(_columns, "pos", "tags"), "tagger", "pos-model"),
        *for_each_side(partial(_columns, "stop", "stop words and tags"), "tagger", "stop-model"),
    ),
)
