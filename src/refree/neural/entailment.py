"""A public entailment model, frozen, with linear heads of ours: the second network of `large`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import FloatMatrix, require
from refree._util.storage import stored
from refree.neural.architecture import ENTAILMENT_CLASSES, Inputs, Operations, Shape, Tensor, entail
from refree.neural.runnable import Runnable, Weights
from refree.neural.subwords import Subwords

ENTAILMENT_OUTPUTS = {
    "entailment_quality": "quality, standardised, by the entailment model",
    "entailment_risk": "log-odds of a major error of meaning, by the entailment model",
}

_MOST_SUBWORDS_A_SIDE = 254
_SUBWORDS_AT_ONCE = 512


@stored("entailment-network")
@dataclass(frozen=True, eq=False)
class Entailment(Runnable):
    """Reads the source as the premise and the target as the hypothesis."""

    shape: Shape
    weights: Weights
    """Only the ranges for rounding."""
    heads: FloatMatrix
    """(feature, output), with the intercepts as the last row."""

    def validate(self) -> None:
        super().validate()
        vectors = len(self.shape.matched_layers) + 2
        features = vectors * self.shape.encoder.width + ENTAILMENT_CLASSES
        require(
            self.heads.shape == (features + 1, len(ENTAILMENT_OUTPUTS)),
            "the entailment model's heads do not fit its features",
        )

    def outputs(self, ops: Operations, inputs: Inputs) -> dict[str, Tensor]:
        return {"features": entail(ops, self.shape, inputs)}

    def predict(self, pairs: Sequence[tuple[str, str]], device: str = "cpu") -> Array:
        """Return (pair, output) for one or more pairs of about a sentence."""
        return self.features(pairs, device).astype(float) @ self.heads[:-1] + self.heads[-1]

    def features(self, pairs: Sequence[tuple[str, str]], device: str = "cpu") -> Array:
        runtime = self.runtime(device)
        rows = [joined_ids(runtime.subwords, *pair) for pair in pairs]
        words = runtime.words(np.concatenate(rows))
        by_length = defaultdict(list)
        for index, ids in enumerate(rows):
            by_length[len(ids)].append(index)
        found: dict[int, Array] = {}
        for length, indices in by_length.items():
            step = _SUBWORDS_AT_ONCE // length
            for first in range(0, len(indices), step):
                group = indices[first : first + step]
                ids = np.array([rows[index] for index in group])
                features = runtime.run(words, ids, np.full(len(group), length))["features"]
                found.update(zip(group, features[:, 0], strict=True))
        return np.array([found[index] for index in range(len(rows))])


def joined_ids(subwords: Subwords, premise: str, hypothesis: str) -> Array:
    """Lay out a pair as XLM-R was tuned to read it."""
    first, second = (subwords.ids(text)[:_MOST_SUBWORDS_A_SIDE] for text in (premise, hypothesis))
    start, end = [subwords.START], [subwords.END]
    return np.concatenate([start, first, end, end, second, end], dtype=np.int32)
