"""The fields of an estimate, declared once for the writers, the reader and the service."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from refree.records import Arc, Bracket, ErrorSpan, Estimate, Finding, Sentence, Side, Span


@dataclass(frozen=True)
class Field:
    name: str
    """That of the attribute of `Estimate`, and of the column."""
    kind: Literal["number", "names", "records", "findings"]
    """In one cell, names have spaces between them, records are JSON, and findings are text."""
    description: str
    records: tuple[type, ...] = ()
    """The classes that its records may have."""
    side: Side | None = None
    """The text whose characters its spans count."""
    needs_spans: bool = False
    needs_risk: bool = False
    """Whether only a model that gives `risk` has it."""


# In the order of their columns. A new one goes last, since programs may count columns.
FIELDS = (
    Field("score", "number", "The predicted quality. Null if the segment was not scored."),
    Field("low", "number", "With `high`, a 90% prediction interval."),
    Field("high", "number", "With `low`, a 90% prediction interval."),
    Field("flags", "names", "The checks that fired, or the reason for no score."),
    Field(
        "spans",
        "records",
        "The parts of the target that are probably wrong. Offsets count Unicode code points.",
        records=(ErrorSpan, Span, Bracket, Arc),
        side="target",
        needs_spans=True,
    ),
    Field("risk", "number", "The probability of a major error of meaning.", needs_risk=True),
    Field("findings", "findings", "For each flag, what exactly is wrong.", records=(Finding,)),
    Field(
        "omissions",
        "records",
        "The parts of the source that the target leaves out.",
        records=(Span,),
        side="source",
        needs_spans=True,
        needs_risk=True,
    ),
    Field(
        "sentences",
        "records",
        "Each aligned group of sentences, if the segment has several.",
        records=(Sentence,),
        needs_spans=True,
        needs_risk=True,
    ),
)

BASIC_FIELDS = FIELDS[:4]
"""Those that a scored file has, whichever model and release wrote it."""

_KINDS = {field.name: field.kind for field in FIELDS}


def fields_given(*, spans: bool, risk: bool) -> list[Field]:
    """Return the fields of a run with or without spans, by a model with or without risk."""
    return [
        field for field in FIELDS if spans or not field.needs_spans if risk or not field.needs_risk
    ]


def values_of(estimate: Estimate, fields: Iterable[Field]) -> dict[str, Any]:
    return {field.name: getattr(estimate, field.name) for field in fields}


def kind_of_column(column: str) -> str | None:
    """Return the kind of an added column, if it is an estimate's."""
    return _KINDS.get(without_prefix(column))


def without_prefix(column: str) -> str:
    """An added column gets `refree_`, once or more, if the input has one of its name."""
    while column.startswith("refree_"):
        column = column.removeprefix("refree_")
    return column
