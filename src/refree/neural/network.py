"""A trained network as a model stores it: our weights, and how its outputs become a score."""

from dataclasses import dataclass

from refree._util.arrays import Array
from refree._util.storage import stored
from refree.neural.architecture import Inputs, Operations, Shape, Tensor, run
from refree.neural.heads import FIRST_HEADS, Heads
from refree.neural.runnable import Runnable
from refree.neural.spans import error_spans
from refree.records import Span

PRETRAINED = ("base", "lite")
NETWORK = "network"
"""A network's name among a model's resources."""


@stored("network")
@dataclass(frozen=True, eq=False)
class Network(Runnable):
    name: str
    shape: Shape
    weights: dict[str, Array]
    blend: Array
    """The score's weight for each sentence output, and then its intercept."""
    span_threshold: float
    heads: Heads = FIRST_HEADS

    @property
    def output_sizes(self) -> dict[str, int]:
        """The length of each vector that it gives for a pair."""
        measures = self.weights["reader.matches.weight"].shape[1]
        return {
            "sentence": len(self.heads.sentence),
            "summary": self.shape.reader_width,
            "matches": 2 * measures,
        }

    def outputs(self, ops: Operations, inputs: Inputs) -> dict[str, Tensor]:
        return run(ops, self.shape, self.heads, inputs)._asdict()

    def spans(self, target: str, probabilities: Array, device: str) -> list[Span]:
        offsets = self.runtime(device).subwords.offsets(target)
        return error_spans(target, offsets, probabilities, self.span_threshold)
