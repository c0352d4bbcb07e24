"""A change to a translation, and the labels that follow from it."""

from enum import Enum
from typing import NamedTuple

from training.examples import Example, Span, Tags, exactly, standard

# A synthetic error has one known place, so its tags say more than a rater's do.
_TAG_WEIGHT = 3
# Synthetic rows far outnumber the assessed ones.
_ASSESSMENT_WEIGHT = 0.5


class Effect(Enum):
    NONE = "none"
    FLUENCY = "fluency"
    MEANING = "meaning"
    FAILURE = "failure"
    UNTRANSLATED = "untranslated"


class Edit(NamedTuple):
    """The characters of a text to replace, and what replaces them."""

    start: int
    end: int
    new: str

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.end :]

    @property
    def new_spans(self) -> list[Span]:
        return [(self.start, self.start + len(self.new))] if self.new.strip() else []


class Side(NamedTuple):
    language: str
    text: str
    errors: list[Span] | None
    """Where it differs in meaning from the other side; None if that is unknown."""


def labelled(generator: str, effect: Effect, source: Side, target: Side) -> Example:
    """A subtle error of meaning teaches `risk` and the spans, and leaves the assessment alone."""
    pair = f"{source.language}-{target.language}"
    example = Example("synthetic", pair, source.text, target.text, dict(_BOUNDS[effect]))
    example.generator = generator
    example.tag_weight = _TAG_WEIGHT
    example.assessment_weight = _ASSESSMENT_WEIGHT
    if target.errors is not None:
        is_of_meaning = effect is not Effect.FLUENCY
        grade = Tags.at(target.errors, value=is_of_meaning, elsewhere=None)
        example.target_tags = {"bad": Tags.at(target.errors), "major": grade, "accuracy": grade}
    if source.errors is not None:
        omitted = source.errors if target.errors == [] else []
        example.source_tags = {"bad": Tags.at(source.errors), "omitted": Tags.at(omitted)}
    return example


def _assessment(low: float, high: float) -> dict[str, tuple[float, float]]:
    return {"assessment": (standard(low), standard(high))}


_BOUNDS = {
    Effect.NONE: exactly(risk=0, changed=0) | _assessment(88, 100) | {"hter": (0, 0.15)},
    Effect.FLUENCY: exactly(risk=0, changed=0) | _assessment(40, 78) | {"mqm": (0.6, 4)},
    Effect.MEANING: exactly(risk=1, changed=1),
    Effect.FAILURE: exactly(risk=1, changed=1) | _assessment(0, 10) | {"mqm": (2.6, 4)},
    # The meaning is kept, which is what an adaptation within one language needs to hear.
    Effect.UNTRANSLATED: exactly(risk=1, changed=0) | _assessment(0, 10) | {"mqm": (2.6, 4)},
}
