"""Fit what `large` adds to `base`: linear heads on a frozen entailment model."""

import random
from collections.abc import Sequence
from functools import partial

import numpy as np

from refree._util.arrays import Array
from refree.neural import encoder_weights
from refree.neural.architecture import Shape, entail, layout
from refree.neural.download import fetch
from refree.neural.encoders import WEIGHTS
from refree.neural.entailment import joined_ids
from refree.neural.subwords import Subwords
from training.examples import Example, Family
from training.fitting import widen_ranges
from training.network import TorchOperations

SHAPE = Shape("xnli", layers=24, layers_apart=0, matched_layers=(12, 16, 20))

_ROWS_FOR_RANGES = 160
_ROWS_A_BATCH = 8


def measure_ranges(
    families: Sequence[Family], subwords: Subwords, words: Array, device: str
) -> dict[str, Array]:
    """Return the ranges within which scoring rounds the inputs of each product."""
    examples = [family[-1] for family in random.Random(0).sample(families, _ROWS_FOR_RANGES)]
    examples.sort(key=lambda one: len(joined_ids(subwords, one.source, one.target)))
    public = encoder_weights.read_layers(fetch(SHAPE.encoder, WEIGHTS), SHAPE.layers)
    ops = TorchOperations({}, public, device)
    batches = (
        batch_of(examples[start : start + _ROWS_A_BATCH], subwords)
        for start in range(0, len(examples), _ROWS_A_BATCH)
    )
    widen_ranges(ops, partial(entail, ops, SHAPE), batches, words)
    return ops.arrays()


def batch_of(examples: Sequence[Example], subwords: Subwords) -> dict[str, Array]:
    rows = [joined_ids(subwords, example.source, example.target) for example in examples]
    lengths = np.array([len(row) for row in rows])
    ids = np.array([np.pad(row, (0, lengths.max() - len(row))) for row in rows])
    return {"ids": ids, **layout(ids.shape[1], lengths, lengths)}
