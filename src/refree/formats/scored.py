"""Read the output of `score` back."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import fields as fields_of_class
from typing import Any

from refree.errors import InputError
from refree.formats.estimate_fields import Field, fields_given
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.records import Estimate


def read_scored(
    data: Data, reading: Reading, fields: Sequence[Field]
) -> Iterator[tuple[Row, Estimate]]:
    """Read the given fields. A file may lack those that not every run writes."""
    always = [field.name for field in fields_given(spans=False, risk=False)]
    for row in reading.rows(data, *always):
        columns = {field: _ours(field.name, row) for field in fields}
        values = {
            field.name: _value(row, column, field)
            for field, column in columns.items()
            if field.name in always or row.has(column)
        }
        yield row, Estimate(**values)


def _ours(name: str, row: Row) -> str:
    """A field got a prefix if the input had one of its name."""
    return _ours(f"refree_{name}", row) if row.has(f"refree_{name}") else name


def _value(row: Row, column: str, field: Field) -> Any:
    if field.kind == "number":
        number = row.number(column, required=False)
        return None if math.isnan(number) else number
    items = row.value(column) or []
    if field.kind == "names":
        return items.split() if isinstance(items, str) else list(map(str, items))
    try:
        items = json.loads(items) if isinstance(items, str) else items
        return [_record(item, field.records) for item in items]
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{row.place}: its {field.name} are not refree's. Leave out --scored."
        ) from error


def _record(item: dict[str, Any], classes: Sequence[type]) -> Any:
    for one in classes:
        if set(item) == {field.name for field in fields_of_class(one)}:
            return one(**item)
    raise ValueError("no record has these fields")
