"""Similarity of the two sides' vectors from an encoder that was trained on paraphrases."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import ratio
from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides
from refree.neural.sentence_encoder import SENTENCE_ENCODER, SentenceEncoder
from refree.records import SIDES


def _columns(batch: Batch) -> Iterator[Column]:
    encoder: SentenceEncoder = batch.resources[SENTENCE_ENCODER]
    texts = [getattr(segment, side) for side in SIDES for segment in batch.segments]
    vectors = encoder.vectors(texts).reshape(2, len(batch), -1)
    source, target = vectors
    lengths = np.linalg.norm(vectors, axis=2)
    products = (source * target).sum(axis=1)
    cosines = ratio(products, lengths.prod(axis=0))
    for name, meaning, values in (
        ("cosine", "cosine", cosines),
        ("angle", "angle", np.arccos(cosines.clip(-0.9999, 0.9999))),
        ("product", "dot product", products),
        ("distance", "distance", np.linalg.norm(source - target, axis=1)),
        ("shorter", "lesser length", lengths.min(axis=0)),
        ("longer", "greater length", lengths.max(axis=0)),
    ):
        yield Column(name, f"{meaning} of the two sides' sentence vectors", values)


FAMILY = Family(
    "closeness of the sides' sentence vectors", (for_both_sides(_columns, SENTENCE_ENCODER),)
)
