"""Inverse glass-box scores: a translator's own model scores when it translates the target."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from refree._util.arrays import ratio
from refree.features.batch import Batch
from refree.features.family import Column, Family, Part
from refree.records import BACK, TARGET, THIRD


def _columns(role: str, prefix: str, where: str, batch: Batch) -> Iterator[Column]:
    names = batch.resources[role].score_names
    words = batch.tokens("target").keys.lengths
    scores = np.array([found.scores for found in batch.translated(role)])
    for name, values in zip(names, scores.T, strict=True):
        meaning = f"the translator's {name.replace('_', ' ')}, translating the target {where}"
        yield Column(f"{prefix}.{name}", meaning, values)
        yield Column(f"{prefix}.{name}.per_word", f"{meaning}, per token", ratio(values, words))


FAMILY = Family(
    "a translator's own scores on the target",
    (
        Part(partial(_columns, BACK, "back", "back"), (BACK,), (TARGET,)),
        Part(partial(_columns, THIRD, "third", "into a third language"), (THIRD,), (TARGET,)),
    ),
)
