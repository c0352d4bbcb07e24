"""Read the output of `score` back."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields as fields_of_class
from typing import Any

from refree.errors import InputError
from refree.formats.estimate_fields import BASIC_FIELDS, FIELDS, Field
from refree.formats.finding_text import findings_in_text
from refree.formats.inputs import Data
from refree.formats.localisation.bilingual import EarlierScores
from refree.formats.localisation.content import with_offsets_in_text
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.records import SIDES, Estimate, Excerpt, Finding

_ALWAYS_WRITTEN = tuple(field.name for field in BASIC_FIELDS)
_NAME = re.compile(r"[\w-]+")


def read_scored(
    data: Data, reading: Reading, fields: Sequence[Field]
) -> Iterator[tuple[Row, Estimate]]:
    """Read the given fields. A file may lack those that not every run writes."""
    has_scores, lacking = False, None
    for row in reading.rows(data, *_ALWAYS_WRITTEN):
        estimate = earlier_estimate(row, fields)
        if is_lacking(estimate):
            lacking = row
        else:
            has_scores = has_scores or not row.skip
        yield row, estimate
    if lacking and not has_scores:
        raise InputError(f"{lacking.origin.name} has no scores. Score it, or leave out --scored.")


def earlier_estimate(row: Row, fields: Sequence[Field]) -> Estimate:
    """Return what an earlier run gave a row, in its columns or inside its localisation file."""
    if row.skip:
        return Estimate(None, None, None, [row.skip])
    earlier = _in_document(row)
    cells = Row(earlier.texts, row.origin, row.line) if earlier else row
    values: dict[str, Any] = {"score": None, "low": None, "high": None, "flags": []}
    if earlier or all(map(row.has, _ALWAYS_WRITTEN)):
        for field in fields:
            if cells.has(column := _ours(field.name, cells)):
                values[field.name] = _value(cells, column, field)
    if earlier and earlier.contents:
        return Estimate(**with_offsets_in_text(values, *earlier.contents))
    return Estimate(**values)


def is_lacking(estimate: Estimate) -> bool:
    """Tell whether a row has neither a score nor a reason for none, as when it was added later."""
    return estimate.score is None and not estimate.flags


def fields_in(estimates: Iterable[Estimate]) -> list[Field]:
    """Return the fields that any estimate with a score has."""
    scored = [estimate for estimate in estimates if estimate.score is not None]
    return [one for one in FIELDS if any(getattr(found, one.name) is not None for found in scored)]


def _in_document(row: Row) -> EarlierScores | None:
    """A workbook is a document too, but it has its scores in columns."""
    document = row.origin.document
    return document.earlier_scores(row) if hasattr(document, "earlier_scores") else None


def _ours(name: str, row: Row) -> str:
    """A field got a prefix if the input had one of its name."""
    return _ours(f"refree_{name}", row) if row.has(f"refree_{name}") else name


def _value(row: Row, column: str, field: Field) -> Any:
    if field.kind == "number":
        number = row.number(column, required=False)
        return None if math.isnan(number) else number
    items = row.value(column) or []
    if field.kind == "names":
        # A list that came from JSONL stands in a table's cell as JSON.
        return _NAME.findall(items) if isinstance(items, str) else list(map(str, items))
    if field.kind == "findings" and isinstance(items, str) and not items.startswith("["):
        return findings_in_text(items)
    try:
        items = json.loads(items) if isinstance(items, str) else items
        return [_record(item, field.records) for item in items]
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{row.place}: its {field.name} are not refree's. Leave out --scored."
        ) from error


def _record(item: dict[str, Any], classes: Sequence[type]) -> Any:
    for one in classes:
        types = {field.name: field.type for field in fields_of_class(one)}
        if set(item) == set(types):
            if any(types[name] is int and type(item[name]) is not int for name in types):
                raise TypeError("an offset is not a whole number")
            return _finding(item) if one is Finding else one(**item)
    raise ValueError("no record has these fields")


def _finding(item: dict[str, Any]) -> Finding:
    source, target = (tuple(_record(one, [Excerpt]) for one in item[side]) for side in SIDES)
    return Finding(str(item["flag"]), item["severity"], str(item["message"]), source, target)
