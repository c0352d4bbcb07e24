"""What a pretrained network makes of the pair."""

from collections.abc import Iterator

import numpy as np

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides
from refree.neural.architecture import SENTENCE_OUTPUTS
from refree.neural.network import NETWORK


def _columns(batch: Batch) -> Iterator[Column]:
    ratings = batch.ratings
    assert ratings is not None
    yield Column("score", "the network's score, from 0 to 100, before any check", ratings.scores)
    sentence = ratings.outputs["sentence"].T
    for (name, meaning), values in zip(SENTENCE_OUTPUTS.items(), sentence, strict=True):
        yield Column(name, f"predicted {meaning}", values)
    doubts = np.array([(row.sum(), row.max(initial=0)) for row in ratings.doubts])
    yield Column(
        "errors", "log of one plus the subwords expected to be wrong", np.log1p(doubts[:, 0])
    )
    yield Column("worst_subword", "the highest probability of an error in a subword", doubts[:, 1])
    for name, meaning in (
        ("matches", "a mean of how well subwords match the other side"),
        ("summary", "a unit of the network's last layer"),
    ):
        for index, values in enumerate(ratings.outputs[name].T):
            yield Column(f"{name}.{index}", meaning, values)


FAMILY = Family("the outputs of a pretrained network", (for_both_sides(_columns, NETWORK),))
