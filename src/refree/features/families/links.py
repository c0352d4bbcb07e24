"""The common cover links of a sentence. With this family, others also use links as units."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import ratio
from refree.features.batch import LINKS, Batch
from refree.features.family import Column, Family, Part
from refree.resources.links import CCL


def _columns(batch: Batch) -> Iterator[Column]:
    links = batch.parsed.links
    rows = links.by_sentence
    steps = links.heads - links.bases
    for name, meaning, values in (
        ("count", "links in the sentence", rows.lengths),
        ("density", "links per word", ratio(rows.lengths, links.words.keys.lengths)),
        ("rightward", "share of links whose head is on the right", rows.mean(steps > 0)),
        ("deep", "share of links of depth 1", rows.mean(links.depths)),
        ("length.mean", "mean length of a link", rows.mean(np.abs(steps))),
        ("length.max", "length of the longest link", rows.max(np.abs(steps))),
    ):
        yield Column(name, meaning, values)


FAMILY = Family(
    "the links of the unsupervised CCL parser",
    (Part(_columns, (CCL,), (LINKS,)),),
    adds_inputs=(LINKS,),
)
