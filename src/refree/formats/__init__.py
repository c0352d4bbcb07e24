"""Read rows from files or Python objects, and write them back with fields added."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, TypeGuard

from refree.errors import InputError, OutputError
from refree.formats import conllu, delimited, jsonl, lines, objects, penn
from refree.formats.rows import Reader, Row, find_column
from refree.formats.streams import PIPE, PathLike, extension_of, name_of, open_output, read_lines
from refree.progress import note

Result = tuple[Row, Mapping[str, Any]]
Data = PathLike | Iterable[Any]
"""A file, or an iterable of tuples or dicts, or a DataFrame."""

READERS: dict[str, Reader] = {
    "jsonl": jsonl.read,
    "ndjson": jsonl.read,
    "csv": delimited.read,
    "tsv": delimited.read,
    "txt": lines.read,
    **dict.fromkeys(penn.EXTENSIONS, penn.TreeFile),
    **dict.fromkeys(conllu.EXTENSIONS, conllu.read),
}
WRITERS: dict[str, Callable[[Iterable[Result]], Iterator[str]]] = {
    "jsonl": jsonl.write,
    "ndjson": jsonl.write,
    "csv": delimited.write_csv,
    "tsv": delimited.write_tsv,
    "txt": delimited.write_tsv,
    **dict.fromkeys(conllu.EXTENSIONS, conllu.write),
}


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, str | os.PathLike)


def each_input(data: Any) -> list[Any]:
    """Return a list of files as it is, and anything else, such as sentences, as a list of one."""
    if isinstance(data, list | tuple) and data and all(map(is_path, data)):
        first = next((item for item in data if item != PIPE), PIPE)
        if not isinstance(first, str) or _names_a_file(first):
            return list(data)
    return [data]


def _names_a_file(text: str) -> bool:
    if text == PIPE or (os.path.exists(text) and not os.path.isdir(text)):  # noqa: PTH110, PTH112
        return True
    return extension_of(text) in READERS and not re.search(r"[\s(]", text)


def read_rows(
    data: Data, needed: Sequence[str], *, format: str | None = None, encoding: str | None = None
) -> Iterator[Row]:
    """Stream rows. The `needed` columns find a table's header and name a tuple's items."""
    if not isinstance(data, str | os.PathLike):
        return objects.read(data, needed)
    format = format or extension_of(data)
    if not format or (format not in READERS and len(needed) == 1):
        format = "txt"
    if format not in READERS:
        raise InputError(
            f"{name_of(data)}: cannot tell the format. Name it with --format, as one of "
            f"{', '.join(READERS)}, or give line-aligned files with -s and -t."
        )
    return READERS[format](read_lines(data, encoding), name_of(data), needed)


def write_rows(results: Iterable[Result], path: PathLike | None = None) -> None:
    """Write each row with its added fields, in the extension's format or else the input's."""
    format = "" if path is None or path == PIPE else extension_of(path)
    if format and format not in WRITERS:
        raise OutputError(f"{path}: cannot write .{format}. Use one of .{', .'.join(WRITERS)}.")
    with open_output(path) as output:
        results = iter(results)
        first = next(results, None)
        if first is not None:
            whole = _beside_input_fields(first, chain([first], results))
            for line in WRITERS.get(format or first[0].origin.format, jsonl.write)(whole):
                output.write(line)
        else:
            note("The input has no rows.")


def write_parses(parses: Iterable[dict[str, Any]], path: PathLike | None = None) -> None:
    """Write a parser's rows: only their trees, a line each, unless the extension is a table's."""
    if path is not None and extension_of(path) in WRITERS.keys() - {"txt"}:
        rows = objects.read(parses, ())
        write_rows(((row, {}) for row in rows), path)
        return
    with open_output(path) as output:
        output.writelines(f"{parse['target']}\n" for parse in parses)


def _beside_input_fields(first: Result, results: Iterable[Result]) -> Iterator[Result]:
    """Rename added fields that the input has already, so that nothing is overwritten."""
    names = list(first[1])
    renamed = []
    for index, name in enumerate(names):
        while find_column(names[index], first[0].fields) is not None:
            names[index] = f"refree_{names[index]}"
        if names[index] != name:
            renamed.append(f"'{name}' as '{names[index]}'")
    if renamed:
        note(f"The input's own fields are kept; refree writes {', '.join(renamed[:5])}.")
    taken = frozenset(names)
    for row, added in results:
        if not taken.isdisjoint(row.fields):
            raise InputError(
                f"{row.place}: the field '{min(taken & row.fields.keys())}' would be overwritten. "
                "Rename it, or give it to the first row too."
            )
        yield row, dict(zip(names, added.values(), strict=True)) if renamed else added
