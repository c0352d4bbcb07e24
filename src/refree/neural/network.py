"""A trained network as a model stores it: our weights, and how its outputs become a score."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Floats, require
from refree._util.storage import stored
from refree.neural.architecture import Inputs, Operations, Shape, Tensor, run
from refree.neural.calibration import Calibration
from refree.neural.entailment import ENTAILMENT_OUTPUTS, Entailment
from refree.neural.heads import (
    ACCURACY_TAG,
    CHANGED,
    ERROR_TAG,
    FIRST_HEADS,
    MAJOR_TAG,
    OMITTED_TAG,
    Heads,
)
from refree.neural.runnable import Runnable, Weights

PRETRAINED = ("base", "lite", "large")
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
    calibration: Calibration | None = None
    """The first networks have none: they give no risk, and their blend is their score."""
    entailment: Entailment | None = None
    """A second network, whose outputs follow this one's sentence outputs."""

    def validate(self) -> None:
        super().validate()
        require(ERROR_TAG in self.heads.target, "the network has no output for error spans")
        blends = [self.blend, self.calibration.risk_blend] if self.calibration else [self.blend]
        require(
            self.heads.sentence and {len(b) - 1 for b in blends} == {len(self.sentence_outputs)},
            "the network's blend does not fit its outputs",
        )
        require(
            self.calibration is None
            or (
                {MAJOR_TAG, ACCURACY_TAG} <= self.heads.target.keys()
                and OMITTED_TAG in self.heads.source
                and CHANGED in self.heads.sentence
            ),
            "the network lacks an output that goes with its calibration",
        )

    @property
    def sentence_outputs(self) -> dict[str, str]:
        """The name and description of each output for a pair."""
        return self.heads.sentence | (ENTAILMENT_OUTPUTS if self.entailment else {})

    def judge(self, outputs: Array, subwords: Array) -> tuple[Array, Array | None]:
        """Return scores and risks, given each pair's sentence outputs and count of subwords."""
        blended = outputs @ self.blend[:-1] + self.blend[-1]
        if self.calibration is None:
            return np.clip(blended, 0, 100), None
        risks = self.calibration.risks(outputs)
        return self.calibration.scores(blended, risks, subwords), risks

    @property
    def output_sizes(self) -> dict[str, int]:
        """The length of each vector that it gives for a pair."""
        measures = self.weights["reader.matches.weight"].shape[1]
        return {
            "sentence": len(self.sentence_outputs),
            "summary": self.shape.reader_width,
            "matches": 2 * measures,
        }

    def outputs(self, ops: Operations, inputs: Inputs) -> dict[str, Tensor]:
        return run(ops, self.shape, self.heads, inputs)._asdict()

    def prepare(self, device: str = "cpu", cache: Path | None = None) -> Path:
        if self.entailment:
            self.entailment.prepare(device, cache)
        return super().prepare(device, cache)
