"""What the networks learn from: a pair of texts with whatever is known about it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

Span = tuple[int, int]

ASSESSMENT_MEAN, ASSESSMENT_SPREAD = 65, 22

_NOT_WORD = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


class Tags(NamedTuple):
    """The label of one subword output at each character: from 0 to 1, or NaN if unknown."""

    spans: list[tuple[Span, float]]
    elsewhere: float | None = 0
    """The label outside the spans; None if it is unknown."""

    @staticmethod
    def at(spans: Iterable[Span], value: float = 1, elsewhere: float | None = 0) -> "Tags":
        return Tags([(span, value) for span in spans], elsewhere)


@dataclass
class Example:
    kind: str
    """The data set, or the kind of synthetic example."""
    pair: str
    source: str
    target: str
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The least and the most that each known sentence output may be."""
    source_tags: dict[str, Tags] = field(default_factory=dict)
    target_tags: dict[str, Tags] = field(default_factory=dict)
    """By the name of the subword output."""
    label: float = float("nan")
    """The set's own measure, with its sign set so that higher is better; for validation."""
    assessment: float = float("nan")
    """The raters' own mean, on which intervals are calibrated."""
    assessment_weight: float = 1.0
    tag_weight: float = 1.0
    error_weight: float = 1.0
    """Multiplies `tag_weight` on the subwords that are in error."""
    group: str = ""
    generator: str = ""
    """What made a synthetic example."""


Family = list[Example]
"""Examples that share a batch, such as a translation and its copy with an error."""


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
