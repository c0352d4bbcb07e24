"""Read the output of `score` back."""

import json
import math
from collections.abc import Iterator

from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.records import Arc, Bracket, Estimate, Span

_FIGURES = ("score", "low", "high")


def read_scored(data: Data, reading: Reading) -> Iterator[tuple[Row, Estimate]]:
    for row in reading.rows(data, *_FIGURES, "flags"):
        numbers = (row.number(_ours(name, row), required=False) for name in _FIGURES)
        score, low, high = (None if math.isnan(number) else number for number in numbers)
        flags = row.value(_ours("flags", row)) or []
        flags = flags.split() if isinstance(flags, str) else list(map(str, flags))
        yield row, Estimate(score, low, high, flags, _spans(row))


def _ours(name: str, row: Row) -> str:
    """A field got a prefix if the input had one of its name."""
    return _ours(f"refree_{name}", row) if row.has(f"refree_{name}") else name


def _spans(row: Row) -> list[Span]:
    spans = row.value(name) if row.has(name := _ours("spans", row)) else []
    try:
        spans = json.loads(spans or "[]") if isinstance(spans, str) else spans or []
        return [
            (Bracket if "first" in one else Arc if "head" in one else Span)(**one) for one in spans
        ]
    except (ValueError, TypeError) as error:
        raise InputError(f"{row.place}: its spans are not refree's. Leave out --scored.") from error
