"""What the networks learn from: a pair of texts with whatever is known about it."""

import hashlib
from dataclasses import dataclass, field

import regex

Span = tuple[int, int]

ASSESSMENT_MEAN, ASSESSMENT_SPREAD = 65, 22

_NOT_WORD = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


@dataclass
class Example:
    kind: str
    """The data set, or the kind of made-up example."""
    pair: str
    source: str
    target: str
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The least and the most that each known sentence output may be."""
    bad_source: list[Span] | None = None
    bad_target: list[Span] | None = None
    """The characters in error; None if that is not known."""
    confidences: list[tuple[Span, float]] | None = None
    label: float = float("nan")
    """The set's own measure, turned so that higher is better; for validation."""
    assessment: float = float("nan")
    """The raters' own mean, on which intervals are calibrated."""
    weight: float = 1.0
    group: str = ""


def exactly(**values: float) -> dict[str, tuple[float, float]]:
    return {name: (value, value) for name, value in values.items()}


def standard(assessment: float) -> float:
    """Put an assessment from 0 to 100 on the scale that the network learns."""
    return (assessment - ASSESSMENT_MEAN) / ASSESSMENT_SPREAD


def key_of(text: str) -> str:
    """Return what stays of a sentence under any tokenisation and letter case."""
    return _NOT_WORD.sub("", text.casefold())


def share_of(text: str) -> float:
    """Return a number from 0 to 1 that depends on the text alone."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) / 2**32
