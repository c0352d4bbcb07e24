"""The outputs of a pretrained network for the pair."""

from collections.abc import Iterator

import numpy as np

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides
from refree.neural.network import NETWORK


def _columns(batch: Batch) -> Iterator[Column]:
    predictions = batch.predictions
    assert predictions is not None
    yield Column(
        "score", "the network's score, from 0 to 100, before any check", predictions.scores
    )
    meanings = batch.resources[NETWORK].sentence_outputs
    sentence = predictions.outputs["sentence"].T
    for (name, meaning), values in zip(meanings.items(), sentence, strict=True):
        yield Column(name, f"predicted {meaning}", values)
    errors = np.array([(row.sum(), row.max(initial=0)) for row in predictions.target_errors])
    yield Column(
        "errors", "log of one plus the subwords expected to be wrong", np.log1p(errors[:, 0])
    )
    yield Column("worst_subword", "the highest probability of an error in a subword", errors[:, 1])
    for name, meaning in (
        ("matches", "a mean of how well subwords match the other side"),
        ("summary", "a unit of the network's last layer"),
    ):
        for index, values in enumerate(predictions.outputs[name].T):
            yield Column(f"{name}.{index}", meaning, values)


FAMILY = Family(
    "the outputs of a pretrained network",
    (for_both_sides(_columns, NETWORK),),
    estimate_column="score",
)
