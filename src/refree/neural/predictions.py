"""What a network makes of a batch of segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array
from refree.neural.aligned_pairs import AlignedPair
from refree.neural.heads import ERROR_TAG
from refree.neural.network import Network


class Judgement(NamedTuple):
    score: float
    risk: float


@dataclass(frozen=True)
class Predictions:
    """A network's outputs for each row of a batch."""

    scores: Array
    """From 0 to 100."""
    outputs: dict[str, Array]
    """The vectors of `Network.output_sizes`, averaged over each row's windows."""
    source: dict[str, list[Array]]
    target: dict[str, list[Array]]
    """For each subword output of that side, the probabilities of each row's subwords."""
    risks: Array | None = None
    """Only a network with a calibration gives this and the fields below."""
    pairs: Sequence[AlignedPair] = ()
    """Each row as the network read it. Its subwords are those of one group after another."""
    of_groups: Sequence[Sequence[Judgement]] = ()
    """For each row, the judgement of each of its groups."""

    @property
    def target_errors(self) -> list[Array]:
        """The probability of an error in each subword of each target."""
        return self.target[ERROR_TAG]

    @staticmethod
    def blank(network: Network) -> "Predictions":
        """Return one row of zeros, so that columns can be listed without running the network."""
        return Predictions(
            scores=np.zeros(1),
            outputs={name: np.zeros((1, size)) for name, size in network.output_sizes.items()},
            source={name: [np.zeros(0)] for name in network.heads.source},
            target={name: [np.zeros(0)] for name in network.heads.target},
        )
