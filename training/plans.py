"""The settings of each network."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from refree.neural.architecture import Shape
from refree.neural.heads import FIRST_HEADS, Heads

HEADS = FIRST_HEADS
"""The outputs that examples are labelled for."""


@dataclass(frozen=True)
class Plan:
    shape: Shape
    passes: Mapping[str, float]
    """How often each kind of example is seen."""
    rank: int
    """Of the updates to the public encoder; 0 trains its matrices whole."""
    rate: float
    encoder_rate: float
    """The learning rate of the encoder's own weights. Low-rank updates get five times that."""
    fixed_layers: int = 0
    kept_units: int | None = None
    """Of each feed-forward layer of the encoder."""
    kept_share: float | None = None
    """If set, the network starts as its teacher, pruned to this share of its layers' work."""
    dropout: float = 0.0
    batch_subwords: int = 1500
    sentence_weights: tuple[float, ...] = (1, 5, 1, 0.5, 0.3, 0.2)
    tag_weight: float = 2
    teacher: str | None = None
    taught_kinds: tuple[str, ...] = ()
    teacher_weight: float = 1.5
    without: tuple[str, ...] = ()
    """Languages to leave out, to see how the design fares on pairs that it has not met."""
    seed: int = 0
    heads: Heads = HEADS

    def shortened(self, share: float) -> "Plan":
        return replace(self, passes={kind: share * count for kind, count in self.passes.items()})


BLEND = {"assessment": 1, "hter": -0.5, "mqm": -0.5, "critical": -0.2}
"""The share of each sentence output in the score."""

PLANS = {
    "base": Plan(
        Shape("labse", layers=8, layers_apart=4, matched_layers=(2, 4, 6)),
        passes={
            "mlqe": 2,
            "critical": 0.4,
            "edited": 0.08,
            "mqm": 0.25,
            "made-good": 0.1,
            "made-critical": 0.14,
            "made-clumsy": 0.1,
            "made-failure": 0.08,
        },
        rank=32,
        rate=3e-4,
        encoder_rate=1.2e-4,
        fixed_layers=4,
    ),
    "lite": Plan(
        Shape(
            "minilm", 4, layers_apart=3, matched_layers=(2, 3), reader_layers=1, reader_width=192
        ),
        passes={
            "mlqe": 3,
            "critical": 0.5,
            "edited": 0.08,
            "mqm": 0.2,
            "made-good": 0.25,
            "made-critical": 0.3,
            "made-clumsy": 0.1,
            "made-failure": 0.4,
        },
        rank=0,
        rate=5e-4,
        encoder_rate=1.5e-4,
        kept_units=896,
        teacher="base",
        taught_kinds=("mlqe", "critical", "edited"),
    ),
}
