"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import orjson

from refree.errors import InputError
from refree.formats.format import table_format
from refree.formats.rows import Origin, Result, Row

MALFORMED = "malformed"


def read(
    lines: Iterable[str], name: str, needed: Sequence[str], lenient: bool = False
) -> Iterator[Row]:
    origin = Origin(name)
    for number, raw in enumerate(lines, 1):
        # Files that were joined with `cat` may each have begun with a byte order mark.
        if not (line := raw.strip().removeprefix("\ufeff")):
            continue
        try:
            # Unlike orjson, this keeps large integers exact and reads the NaN that Python writes.
            fields = json.loads(line)
            cause = None if isinstance(fields, dict) else "not a JSON object"
        except (ValueError, RecursionError) as error:
            cause = f"not JSON ({getattr(error, 'msg', 'too large or too deep')})"
        if cause and not lenient:
            raise InputError(
                f"{name}, line {number}: {cause}. Write one JSON object on each line, or name "
                "another --format."
            )
        row = Row({} if cause else fields, origin, number, line, raw=raw)
        if lenient and not all(
            row.has(column) and not isinstance(row.value(column), list | dict) for column in needed
        ):
            row.skip = MALFORMED
        yield row


def write(results: Iterable[Result]) -> Iterator[str]:
    for row, added in results:
        given = row.json or plain_json(row.fields)
        yield f"{given[:-1]}, {_added_json(added)[1:]}\n" if added else f"{given}\n"


def _added_json(added: Mapping[str, Any]) -> str:
    try:
        return orjson.dumps(added).decode()
    except orjson.JSONEncodeError:
        # A finding or a span may quote half of a surrogate pair, which orjson refuses.
        return json.dumps(added, default=asdict)


def plain_json(value: Any) -> str:
    """Dates and other values that JSON lacks become text, and NaN and infinity become null."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    if "NaN" in text or "Infinity" in text:
        return json.dumps(json.loads(text, parse_constant=lambda _: None), ensure_ascii=False)
    return text


FORMATS = dict.fromkeys(("jsonl", "ndjson"), table_format(read, write))
