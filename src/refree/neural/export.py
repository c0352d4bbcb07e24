"""Export a network for scoring: an ONNX graph, a table of word vectors and the vocabulary."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar, note
from refree.neural import encoder_weights
from refree.neural.architecture import Inputs, Shape
from refree.neural.download import fetch
from refree.neural.encoders import WEIGHTS
from refree.neural.graph import Graph, Value
from refree.neural.runtime import GRAPH, VOCABULARY, WORDS
from refree.neural.word_table import write_word_table


def export(
    folder: Path,
    shape: Shape,
    weights: Mapping[str, Array],
    outputs: Callable[[Graph, Inputs], Mapping[str, Value]],
    *,
    quantised: bool,
) -> None:
    encoder = shape.encoder
    note(
        f"Preparing the model, once: {encoder.repository} ({encoder.size}) is downloaded if it is "
        f"not here yet, and a compact copy is kept in {folder.parent}."
    )
    encoder.subwords.copy(fetch(encoder, encoder.subwords.FILE), folder / VOCABULARY)
    path = fetch(encoder, WEIGHTS)
    blocks = bar(
        "Preparing",
        encoder_weights.read_words(path),
        unit="blocks",
        total=encoder_weights.WORD_BLOCKS,
    )
    write_word_table(folder / WORDS, blocks)

    graph = Graph(
        {**encoder_weights.read_layers(path, shape.layers), **weights}, quantised=quantised
    )
    inputs = Inputs(
        graph.input("vectors", np.float32, encoder.width),
        graph.input("positions", np.int64),
        *(graph.input(name, np.float32, 1) for name in ("places", "source", "target")),
    )
    (folder / GRAPH).write_bytes(graph.finish(outputs(graph, inputs)).SerializeToString())
