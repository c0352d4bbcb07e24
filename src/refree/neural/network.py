"""A trained network as a model stores it: our weights, and how its outputs become a score."""

from dataclasses import dataclass

from refree._util.arrays import Array
from refree._util.schema import Floats, require
from refree._util.storage import stored
from refree.neural.architecture import Inputs, Operations, Shape, Tensor, run
from refree.neural.heads import ERROR_TAG, FIRST_HEADS, Heads
from refree.neural.runnable import Runnable, Weights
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
    weights: Weights
    blend: Floats
    """The score's weight for each sentence output, and then its intercept."""
    span_threshold: float
    heads: Heads = FIRST_HEADS

    def validate(self) -> None:
        super().validate()
        require(ERROR_TAG in self.heads.target, "the network has no output for error spans")
        require(
            len(self.blend) - 1 == len(self.heads.sentence) > 0,
            "the network's blend does not fit its outputs",
        )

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
