"""The settings of each network."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from refree.neural.architecture import Shape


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
    start: str | None = None
    """An earlier plan, whose weights this one goes on from."""
    kept_share: float | None = None
    """Of the work in the layers of `start`, which are pruned first."""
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

    def shortened(self, share: float) -> "Plan":
        return replace(self, passes={kind: share * count for kind, count in self.passes.items()})


BLEND = {"assessment": 1, "hter": -0.5, "mqm": -0.5, "critical": -0.2}
"""The share of each sentence output in the score."""

_KINDS = (
    "mlqe",
    "critical",
    "edited",
    "mqm",
    "made-good",
    "made-critical",
    "made-clumsy",
    "made-failure",
)


def _passes(*counts: float) -> dict[str, float]:
    return dict(zip(_KINDS, counts, strict=True))


_BASE = Plan(
    Shape("labse", layers=8, layers_apart=4, matched_layers=(2, 4, 6)),
    _passes(2, 0.4, 0.08, 0.25, 0.1, 0.14, 0.1, 0.08),
    rank=32,
    rate=3e-4,
    encoder_rate=1.2e-4,
    fixed_layers=4,
)
_WIDE = Plan(
    Shape("minilm", 4, layers_apart=3, matched_layers=(2, 3), reader_layers=1, reader_width=192),
    _passes(3, 0.5, 0.08, 0.2, 0.25, 0.3, 0.1, 0.4),
    rank=0,
    rate=5e-4,
    encoder_rate=1.5e-4,
    kept_units=896,
    teacher="base",
    taught_kinds=("mlqe", "critical", "edited"),
)
_PRUNED = Plan(
    _WIDE.shape,
    _passes(2, 0.3, 0.04, 0.1, 0.07, 0.1, 0.04, 0.15),
    rank=0,
    rate=2e-4,
    encoder_rate=1e-4,
    start="wide",
    kept_share=0.45,
    teacher="wide",
    taught_kinds=_KINDS,
    teacher_weight=3,
    seed=1,
)
_LITE = replace(
    _PRUNED,
    passes=_passes(1.5, 0.2, 0.02, 0.06, 0.05, 0.07, 0.03, 0.1),
    start="pruned",
    kept_share=None,
    teacher="base",
    taught_kinds=("mlqe",),
    seed=2,
)
PLANS = {"base": _BASE, "wide": _WIDE, "pruned": _PRUNED, "lite": _LITE}
"""In order. `wide` and `pruned` are steps on the way to `lite`."""
