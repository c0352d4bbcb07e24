"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import orjson

from refree.errors import InputError
from refree.formats.rows import Origin, Row


def read(lines: Iterable[str], name: str, needed: Sequence[str]) -> Iterator[Row]:
    origin = Origin(name)
    for number, raw in enumerate(lines, 1):
        line = raw.strip()
        if not line:
            continue
        remedy = "Write one JSON object on each line, or name another --format."
        try:
            # Unlike orjson, this keeps large integers exact and reads the NaN that Python writes.
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large or too deep")
            raise InputError(f"{name}, line {number}: not JSON ({cause}). {remedy}") from error
        if not isinstance(fields, dict):
            raise InputError(f"{name}, line {number}: not a JSON object. {remedy}")
        yield Row(fields, origin, number, line)


def write(results: Iterable[tuple[Row, Mapping[str, Any]]]) -> Iterator[str]:
    for row, added in results:
        given = row.json or json.dumps(row.fields, ensure_ascii=False)
        yield f"{given[:-1]}, {orjson.dumps(added).decode()[1:]}\n" if added else f"{given}\n"
