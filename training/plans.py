"""The settings of each network."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from refree.neural.heads import FIRST_HEADS, Heads

HEADS = Heads(
    sentence=FIRST_HEADS.sentence | {"risk": "log-odds of a major error of meaning"},
    target=FIRST_HEADS.target
    | {
        "major": "the error is major, if the subword is part of one",
        "accuracy": "the error is of accuracy rather than fluency, if the subword is part of one",
    },
    source=FIRST_HEADS.source | {"omitted": "the subword is left out of the translation"},
)

SENTENCE_LOSS_WEIGHTS = {
    "assessment": 1,
    "hter": 5,
    "mqm": 1,
    "critical": 0.7,
    "changed": 0.3,
    "confidence": 0.2,
    "risk": 1,
}
SUBWORD_LOSS_WEIGHTS = {
    "bad": 0.04,
    "confidence": 0.02,
    "major": 0.02,
    "accuracy": 0.02,
    "omitted": 0.04,
}


@dataclass(frozen=True)
class Plan:
    """How a first-stage network is trained further."""

    mix: Mapping[str, int]
    """The families of each kind in one round of batches."""
    steps: int
    decay_steps: int
    """The last ones, in which the learning rate falls to 0. No earlier step depends on `steps`."""
    rate: float
    encoder_rate: float
    """For the encoder's own weights. Low-rank updates get five times that."""
    first_stage_share: float = 0.0
    """The final weights are this share of the first stage's, which rank ratings better."""
    batch_subwords: int = 1000
    seed: int = 0

    def shortened(self, share: float) -> "Plan":
        steps, decay_steps = (max(round(share * n), 1) for n in (self.steps, self.decay_steps))
        return replace(self, steps=steps, decay_steps=decay_steps)


PLANS = {
    "base": Plan(
        mix={
            "mlqe": 450,
            "critical": 140,
            "mqm": 190,
            "bio": 170,
            "good": 280,
            "edited": 600,
            "substituted": 70,
            "near sentence": 180,
            "near string": 230,
            "paraphrase": 90,
            "lost sentence": 25,
            "slip": 50,
            "failure": 110,
            "adaptation": 15,
        },
        steps=1800,
        decay_steps=700,
        rate=2.5e-4,
        encoder_rate=1.2e-4,
        first_stage_share=0.35,
    ),
    "lite": Plan(
        mix={
            "mlqe": 750,
            "critical": 100,
            "mqm": 150,
            "bio": 130,
            "good": 700,
            "edited": 250,
            "substituted": 40,
            "near sentence": 150,
            "near string": 200,
            "paraphrase": 60,
            "lost sentence": 50,
            "slip": 30,
            "failure": 420,
            "adaptation": 15,
        },
        steps=1100,
        decay_steps=800,
        rate=2.5e-4,
        encoder_rate=7e-5,
        first_stage_share=0.3,
    ),
}


@dataclass(frozen=True)
class Scoring:
    """How a network's outputs become its score and risk. See `neural.calibration`."""

    blend: Mapping[str, float]
    risk_blend: Mapping[str, float]
    """The share of each sentence output. Both sums are then scaled on held-out rows."""
    low_knots: tuple[tuple[float, float], ...] = ((5, 0), (45, 45))
    """Assessments on MLQE's scale, each with the score that it becomes."""
    human_scores: tuple[float, float, float] = (84, 95, 99)
    """What the 10th, 50th and 95th percentiles of human translations become."""
    length_share: float = 0.5
    """Of the trend with length in human translations, how much is removed. Some of it is real."""
    risk_share: float = 1.0
    worst_share: float = 0.5


_BLEND = {"assessment": 1, "mqm": -1.8, "critical": -0.1}
_RISK_BLEND = {"risk": 1, "critical": 0.3}
SCORINGS = {
    "base": Scoring(_BLEND, _RISK_BLEND),
    "lite": Scoring(
        _BLEND | {"hter": -1.5, "mqm": -1.2}, {"risk": 1}, human_scores=(79, 94, 99), risk_share=0.8
    ),
    "large": Scoring(_BLEND | {"entailment_quality": 0.8}, _RISK_BLEND | {"entailment_risk": 0.8}),
}
