"""The network, written once against operations that training and scoring each supply.

An encoder reads source and target, separately in its lower layers and together in any above. After
some layers, each subword is aligned with the most similar subwords of the other text. A narrow
transformer, the reader, takes the last vectors and the alignment measures, and gives the outputs
for each subword and for the pair.

Saved models depend on every step here. To change one, raise `ARCHITECTURE_VERSION` and keep the
old step for shapes of an earlier `version`. New outputs need only other `Heads`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import require
from refree._util.storage import stored
from refree.errors import ModelError
from refree.neural.encoders import ENCODERS, Encoder
from refree.neural.heads import Heads

Tensor = Any
"""Has the arithmetic operators, `@`, `abs` and `.mT`."""

ARCHITECTURE_VERSION = 1
READER_HEAD_WIDTH = 64
ENTAILMENT_CLASSES = 3
# Subtracted before a softmax or a maximum, to mask a position.
_MASK = 1e4
_SHARPNESS = 20.0


@stored("network-shape")
@dataclass(frozen=True)
class Shape:
    encoder_name: str
    layers: int
    layers_apart: int
    matched_layers: tuple[int, ...]
    """Subwords are aligned after these numbers of layers, and after the last."""
    reader_layers: int = 2
    reader_width: int = 256
    version: int = 1
    """Of the architecture. Networks saved before model format 4 have the first."""

    def validate(self) -> None:
        if self.version not in range(1, ARCHITECTURE_VERSION + 1):
            raise ModelError(
                f"the model's network has architecture version {self.version}, and this release "
                f"runs versions up to {ARCHITECTURE_VERSION}. Upgrade refree."
            )
        if self.encoder_name not in ENCODERS:
            raise ModelError(
                f"the model's network is built on the encoder {self.encoder_name!r}, which this "
                "release lacks. Upgrade refree."
            )
        require(
            0 < self.layers <= self.encoder.layers
            and self.reader_layers >= 0
            and self.reader_width > 1,
            "the network has an impossible number of layers or width",
        )

    @property
    def encoder(self) -> Encoder:
        return ENCODERS[self.encoder_name]


class Operations(Protocol):
    """Weights are found by name. Reductions keep their axis."""

    def linear(self, name: str, x: Tensor, width: int, *, exact: bool = False) -> Tensor:
        """May round to 8 bits unless `exact`."""

    def norm(self, name: str, x: Tensor) -> Tensor: ...
    def lookup(self, name: str, indices: Tensor) -> Tensor: ...
    def attend(self, qkv: Tensor, bias: Tensor, head_width: int) -> Tensor: ...
    def drop(self, x: Tensor) -> Tensor: ...
    def apply(self, function: str, x: Tensor) -> Tensor:
        """Gelu, sigmoid, tanh or log of each element, or softmax along the last axis."""

    def sum(self, x: Tensor, axis: int) -> Tensor: ...
    def length(self, x: Tensor) -> Tensor: ...
    def max(self, x: Tensor, axis: int) -> Tensor: ...
    def join(self, parts: Sequence[Tensor]) -> Tensor: ...


class Inputs(NamedTuple):
    """Each row is a source and then its target, each between its start and end symbols."""

    vectors: Tensor
    """The encoder's word vectors: (row, subword, width)."""
    positions: Tensor
    """Counted from 0 on each side: (row, subword)."""
    places: Tensor
    """Position as a share of the side's length: (row, subword, 1)."""
    source: Tensor
    target: Tensor
    """1 on that side's subwords, else 0: (row, subword, 1)."""


def layout(columns: int, lengths: Array, splits: Array) -> dict[str, Array]:
    """Return the inputs other than `vectors`, for rows whose targets begin at `splits`."""
    column = np.arange(columns)
    lengths, splits = lengths[:, None], splits[:, None]
    source = column < splits
    positions = np.where(source, column, column - splits).astype(np.int64)
    places = positions / np.where(source, splits, lengths - splits)
    shares = {"places": places, "source": source, "target": (column < lengths) & ~source}
    as_columns = {name: values[..., None].astype(np.float32) for name, values in shares.items()}
    return {"positions": positions, **as_columns}


class Outputs(NamedTuple):
    sentence: Tensor
    """(row, 1, output), in the order of `Heads.sentence`."""
    subwords: Tensor
    """(row, subword, output), in the order of `Heads.subword_names`."""
    summary: Tensor
    """The vector from which the sentence outputs are read."""
    matches: Tensor
    """The mean of each alignment measure, for the source and then the target."""


def run(ops: Operations, shape: Shape, heads: Heads, inputs: Inputs) -> Outputs:
    source, target = inputs.source, inputs.target
    across = source @ target.mT + target @ source.mT
    within = source @ source.mT + target @ target.mT
    apart, together = (within - 1) * _MASK, (within + across - 1) * _MASK
    across = (across - 1) * _MASK

    x = _with_positions(ops, inputs)
    measures = [target, *_match(ops, inputs, inputs.vectors, across)[1]]
    for layer in range(shape.layers):
        if layer in shape.matched_layers:
            alignment, found = _match(ops, inputs, x, across)
            measures += found
            if layer == shape.layers_apart:
                x = x + _hint(ops, shape, x - alignment @ x, ops.join(measures))
        bias = apart if layer < shape.layers_apart else together
        x = _layer(ops, f"encoder.{layer}", x, bias, shape.encoder.width, shape.encoder.head_width)
    alignment, found = _match(ops, inputs, x, across)
    matches = ops.join([*measures, *found])
    counterpart = alignment @ x
    width = shape.reader_width

    compared = ops.drop(ops.join([x, abs(x - counterpart)]))
    read = ops.linear("reader.vectors", compared, width)
    read = ops.norm("reader.norm", read + ops.linear("reader.matches", matches, width, exact=True))
    for layer in range(shape.reader_layers):
        read = _layer(ops, f"reader.{layer}", read, together, width, READER_HEAD_WIDTH)
    subwords = ops.linear("subwords", read, len(heads.subword_names), exact=True)

    # Penalties add up over a sentence while assessments average, so both are pooled.
    faults = ops.apply("sigmoid", ops.linear("faults", read, 8, exact=True) - 2)
    pooled, means = [], []
    for side in (source, target):
        length = ops.sum(side, 1)
        means.append(side.mT @ matches / length)
        peaks = ops.max(read + (side - 1) * _MASK, 1)
        counts = ops.apply("log", ops.join([side.mT @ faults, length]) + 1)
        pooled += [side.mT @ read / length, peaks * 0.5, counts]
    summary = ops.linear("summary", ops.drop(ops.join([*pooled, *means])), width, exact=True)
    summary = ops.apply("gelu", summary)
    sentence = ops.linear("sentence", summary, len(heads.sentence), exact=True)
    return Outputs(sentence, subwords, summary, ops.join(means))


def embed(ops: Operations, shape: Shape, inputs: Inputs) -> Tensor:
    """Return the sum of the encoder's last vectors, for rows that hold only a source."""
    x = _with_positions(ops, inputs)
    bias = (inputs.source @ inputs.source.mT - 1) * _MASK
    for layer in range(shape.layers):
        x = _layer(ops, f"encoder.{layer}", x, bias, shape.encoder.width, shape.encoder.head_width)
    return ops.sum(x, 1)


def entail(ops: Operations, shape: Shape, inputs: Inputs) -> Tensor:
    """Run an entailment classifier on rows that hold a premise and its hypothesis as one source.

    Return the mean vector after each of `matched_layers` and after the last, then the last vector
    of the start symbol, and then the logits of contradiction, neutral and entailment.
    """
    x, width = _with_positions(ops, inputs), shape.encoder.width
    bias = (inputs.source @ inputs.source.mT - 1) * _MASK
    means = []
    for layer in range(shape.layers):
        x = _layer(ops, f"encoder.{layer}", x, bias, width, shape.encoder.head_width)
        if layer + 1 in (*shape.matched_layers, shape.layers):
            means.append(ops.sum(x * inputs.source, 1) / ops.sum(inputs.source, 1))
    start = ops.apply("softmax", inputs.places.mT * -(_MASK**2)) @ x
    pooled = ops.apply("tanh", ops.linear("encoder.pooler", start, width, exact=True))
    logits = ops.linear("encoder.classifier", pooled, ENTAILMENT_CLASSES, exact=True)
    return ops.join([*means, start, logits])


def _with_positions(ops: Operations, inputs: Inputs) -> Tensor:
    x = inputs.vectors + ops.lookup("positions", inputs.positions)
    return ops.drop(ops.norm("embedding.norm", x))


def _layer(ops: Operations, name: str, x: Tensor, bias: Tensor, width: int, head: int) -> Tensor:
    """A layer of BERT. Its weights may have fewer heads and inner units, if they were pruned."""
    attended = ops.attend(ops.linear(f"{name}.qkv", x, 3 * width), bias, head)
    x = ops.norm(f"{name}.mix_norm", x + ops.drop(ops.linear(f"{name}.mix", attended, width)))
    inner = ops.apply("gelu", ops.linear(f"{name}.in", x, 4 * width))
    return ops.norm(f"{name}.out_norm", x + ops.drop(ops.linear(f"{name}.out", inner, width)))


def _match(
    ops: Operations, inputs: Inputs, x: Tensor, across: Tensor
) -> tuple[Tensor, list[Tensor]]:
    """Return each subword's soft alignment to the other side, and measures of its fit."""
    lengths = ops.length(x) + 1e-6
    cosines = x @ x.mT / (lengths * lengths.mT)
    alignment = ops.apply("softmax", cosines * _SHARPNESS + across)
    received = alignment.mT * (inputs.source + inputs.target).mT
    return alignment, [
        ops.max(cosines + across * (2 / _MASK), 2) * 4 - 2,
        ops.sum(ops.apply("softmax", across) * cosines, 2) * 4 - 1,
        ops.sum(alignment * received, 2) * 2 - 1,
        ops.apply("log", ops.sum(received, 2) + 0.2),
        abs(alignment @ inputs.places - inputs.places) * 4,
    ]


def _hint(ops: Operations, shape: Shape, difference: Tensor, measures: Tensor) -> Tensor:
    """Tell the layers that read both sides how each subword differs from its counterpart."""
    width = shape.reader_width // 2
    inner = ops.linear("hint.difference", difference, width)
    inner = inner + ops.linear("hint.matches", measures, width, exact=True)
    return ops.linear("hint.out", ops.apply("gelu", inner), shape.encoder.width)
