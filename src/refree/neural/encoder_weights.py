"""Read a public encoder's weights, under the architecture's names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from refree._util.arrays import Array

WORD_BLOCKS = 125

_WORDS = "embeddings.word_embeddings.weight"
_LAYER = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "mix_norm": ("attention.output.LayerNorm",),
    "in": ("intermediate.dense",),
    "out": ("output.dense",),
    "out_norm": ("output.LayerNorm",),
}
_ROBERTA = "roberta."
_ROBERTA_FIRST_POSITION = 2
_CLASSIFIER = {"encoder.pooler": "classifier.dense", "encoder.classifier": "classifier.out_proj"}


def _open(path: Path) -> Any:
    from safetensors import safe_open

    return safe_open(path, "numpy")


def _prefix(path: Path) -> str:
    """A RoBERTa classifier keeps its encoder's weights under a prefix."""
    names = _open(path).keys()
    return _ROBERTA if _ROBERTA + _WORDS in names else ""


def read_layers(path: Path, layers: int) -> dict[str, Array]:
    """Return all but the word vectors. A matrix has a row for each output."""
    read, prefix = _open(path).get_tensor, _prefix(path)
    positions, kinds = (
        read(f"{prefix}embeddings.{n}_embeddings.weight") for n in ("position", "token_type")
    )
    if prefix:
        positions = positions[_ROBERTA_FIRST_POSITION:]
    weights = {"positions": positions + kinds[0]}
    for kind in ("weight", "bias"):
        weights[f"embedding.norm.{kind}"] = read(f"{prefix}embeddings.LayerNorm.{kind}")
        if prefix:
            for ours, name in _CLASSIFIER.items():
                weights[f"{ours}.{kind}"] = read(f"{name}.{kind}")
        for layer in range(layers):
            read = _open(path).get_tensor
            for ours, theirs in _LAYER.items():
                parts = [read(f"{prefix}encoder.layer.{layer}.{name}.{kind}") for name in theirs]
                weights[f"encoder.{layer}.{ours}.{kind}"] = np.concatenate(parts)
    return weights


def read_words(path: Path) -> Iterator[Array]:
    """Yield the word vectors in blocks. Reopening the file keeps the rest out of memory."""
    name = _prefix(path) + _WORDS
    count = _open(path).get_slice(name).get_shape()[0]
    for block in range(WORD_BLOCKS):
        start, end = (count * index // WORD_BLOCKS for index in (block, block + 1))
        yield _open(path).get_slice(name)[start:end]
