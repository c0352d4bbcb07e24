"""The records that go into a model and come out of it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Literal, NamedTuple, TypeVar

from refree.metadata import NO_METADATA, Metadata

Side = Literal["source", "target"]
SIDES: tuple[Side, Side] = ("source", "target")
OTHER_SIDE: dict[Side, Side] = {"source": "target", "target": "source"}

Severity = Literal["error", "warning"]

MAX_CHARACTERS = 100_000
RISK_DECIMALS = 3

# What a model may read of a segment.
SOURCE, TARGET = SIDES
PARSE, SECOND_PARSE, PARSER_SCORE = "parse", "second_parse", "parser_score"

# The roles of translators, and their names among a model's resources.
BACK, THIRD = ROLES = "back-translator", "third-translator"

_Tag = TypeVar("_Tag")

_BATCH_SEGMENTS = 1000
_BATCH_CHARACTERS = 300_000


class Translation(NamedTuple):
    """What a translator made of a target, with that translator's own scores."""

    text: str
    scores: tuple[float, ...] = ()


class Segment(NamedTuple):
    """A source with its translation, two sentences to compare, or a sentence with its parse."""

    source: str
    target: str
    alternatives: tuple[str, ...] = ()
    """Other systems' translations of the same source."""
    numbers: Mapping[str, float] = MappingProxyType({})
    """The input columns that a recipe uses as features."""
    parse: str | None = None
    """The tree over the source's words, which spaces set off; "" if parsing failed."""
    second_parse: str | None = None
    translations: Mapping[str, Translation] = MappingProxyType({})
    """Of the target, by the translator's role."""
    languages: tuple[str, str] | None = None
    """Standard language tags, such as `pt-BR`, if its file, its row or the user names them."""
    metadata: Metadata = NO_METADATA
    """What its file says about it."""

    @property
    def too_long(self) -> bool:
        return (
            len(self.source) > MAX_CHARACTERS
            or len(self.target) > MAX_CHARACTERS
            or any(len(text) > MAX_CHARACTERS for text in self.alternatives)
        )


@dataclass(frozen=True, slots=True)
class Span:
    """Words that are likely wrong: `target[start:end] == text`, or `source` for an omission."""

    start: int
    end: int
    text: str
    probability: float
    """That the words are in error."""


@dataclass(frozen=True, slots=True)
class ErrorSpan(Span):
    """Words of a translation that are likely wrong, with the kind of error in MQM's terms."""

    severity: Literal["minor", "major"]
    category: Literal["accuracy", "fluency"]


@dataclass(frozen=True, slots=True)
class Bracket(Span):
    """A doubtful bracket. Its characters are those of the source, and its words count from 1."""

    label: str
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Arc(Span):
    """A doubtful arc. Its characters are those of the dependent in the source."""

    label: str
    id: int
    head: int


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A stretch of a source or a target, whose characters from `start` to `end` are `text`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Finding:
    """What one check found in a segment."""

    flag: str
    severity: Severity
    message: str
    """Names the items, so it may quote the segment."""
    source: tuple[Excerpt, ...] = ()
    target: tuple[Excerpt, ...] = ()
    """The items on each side, where they have a place."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """Sentences of a source with those that translate them. A side with none has start == end."""

    source_start: int
    source_end: int
    target_start: int
    target_end: int
    score: float
    """From 0 to 100, by the model's network and before any check."""
    risk: float


class Locations(NamedTuple):
    """Where in a segment the errors are: the fields of `Estimate` that `spans=True` asks for."""

    spans: list[Span]
    omissions: list[Span] | None = None
    sentences: list[Sentence] | None = None


@dataclass(frozen=True, slots=True)
class Estimate:
    """A score on the training labels' scale with its 90% interval; None if not scored."""

    score: float | None
    low: float | None
    high: float | None
    flags: list[str]
    spans: list[Span] | None = None
    """None unless asked for."""
    risk: float | None = None
    """The probability of a major error of meaning. None if not scored, or the model gives none."""
    findings: list[Finding] = field(default_factory=list, compare=False)
    """One for each flag. A table drops their offsets, so they take no part in equality."""
    omissions: list[Span] | None = None
    """What the target leaves out of the source. It comes with `spans`, from a model with risk."""
    sentences: list[Sentence] | None = None
    """Likewise; empty unless the segment has several groups of sentences."""


def in_batches(
    pairs: Iterable[tuple[_Tag, Segment]],
) -> Iterator[tuple[list[_Tag], list[Segment]]]:
    """Group a stream of tagged segments into batches that are bounded in rows and in text."""
    tags: list[_Tag] = []
    segments: list[Segment] = []
    characters = 0
    for tag, segment in pairs:
        tags.append(tag)
        segments.append(segment)
        characters += len(segment.source) + len(segment.target)
        characters += sum(map(len, segment.alternatives))
        if len(segments) == _BATCH_SEGMENTS or characters >= _BATCH_CHARACTERS:
            yield tags, segments
            tags, segments, characters = [], [], 0
    if segments:
        yield tags, segments
