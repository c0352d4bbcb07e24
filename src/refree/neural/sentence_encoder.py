"""A public encoder as its makers trained it: one vector for the meaning of a text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from refree._util.arrays import Array
from refree._util.storage import stored
from refree.neural.architecture import Inputs, Operations, Shape, Tensor, embed
from refree.neural.runnable import Runnable, Weights

SENTENCE_ENCODER = "sentence-encoder"
"""Its name among a model's resources."""

# With the two symbols, the longest text that it was trained on.
_MOST_SUBWORDS = 126
_SUBWORDS_AT_ONCE = 512


@stored("sentence-encoder")
@dataclass(frozen=True, eq=False)
class SentenceEncoder(Runnable):
    shape: Shape = field(default=Shape("minilm", 12, layers_apart=12, matched_layers=()))
    weights: Weights = field(default_factory=dict)

    def outputs(self, ops: Operations, inputs: Inputs) -> dict[str, Tensor]:
        return {"sum": embed(ops, self.shape, inputs)}

    def vectors(self, texts: Sequence[str]) -> Array:
        """Return the mean of each text's subword vectors. A long text is read in pieces."""
        sums, lengths = np.zeros((len(texts), self.shape.encoder.width)), np.zeros(len(texts))
        if not any(texts):
            return sums
        runtime, by_length = self.runtime(), defaultdict(list)
        start, end = np.array([[runtime.subwords.START], [runtime.subwords.END]], np.int32)
        subwords = [runtime.subwords.ids(text) for text in texts]
        words = runtime.words(np.concatenate([start, end, *subwords]))
        for row, ids in enumerate(subwords):
            for piece in np.array_split(ids, -(-len(ids) // _MOST_SUBWORDS)) if len(ids) else ():
                by_length[len(piece) + 2].append((row, np.concatenate([start, piece, end])))
        for length, pieces in by_length.items():
            step = _SUBWORDS_AT_ONCE // length
            for first in range(0, len(pieces), step):
                rows, ids = map(np.array, zip(*pieces[first : first + step], strict=True))
                found = runtime.run(words, ids, np.full(len(rows), length))["sum"][:, 0]
                np.add.at(sums, rows, found)
                np.add.at(lengths, rows, length)
        return sums / np.maximum(lengths, 1)[:, None]
