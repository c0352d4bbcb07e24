"""Write rows with the fields that refree adds."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from refree._util.progress import note
from refree.errors import InputError, OutputError
from refree.formats.excel.editing import WORKBOOK_TYPES
from refree.formats.excel.workbook import write_copy
from refree.formats.inputs import is_path
from refree.formats.keyed.registry import KEYED_FORMATS
from refree.formats.reading import Reading
from refree.formats.registry import FORMATS, WRITABLE, kind_of_format
from refree.formats.rows import Result, free_names
from refree.formats.streams import PIPE, PathLike, extension_of, has_byte_order_mark, read_bytes
from refree.formats.tables import jsonl, python_data
from refree.formats.writing import open_binary_output, open_output
from refree.scale import Scale


def write_rows(
    results: Iterable[Result],
    path: PathLike | None = None,
    *,
    source: Any = None,
    reading: Reading | None = None,
    scale: Scale | None = None,
) -> None:
    """Write each row with its added fields, in the extension's format or else the input's.

    Given the `source` that was read, how (`reading`), and the `scale` of the scores, a
    localisation file or a workbook is written as itself.
    """
    format = extension_of(path or PIPE)
    reading = reading or Reading()
    is_file = is_path(source) and not Path(source).is_dir()
    own = (reading.format or extension_of(source)) if is_file else ""
    is_itself = scale is not None and _is_same_document(format, own)
    if format and format not in WRITABLE and not is_itself:
        others = f", or score a .{format} file" if kind_of_format(format) == "document" else ""
        raise OutputError(
            f"{path}: cannot write .{format}. Use one of .{', .'.join(WRITABLE)}{others}."
        )
    with open_binary_output(path) as stream:
        results = iter(results)
        first = next(results, None)
        if first is None:
            note("The input has no rows.")
        elif is_itself and own in KEYED_FORMATS and first[0].origin.document is None:
            if format:
                raise OutputError(
                    f"{path}: files that are paired by key are not written back. Use one of "
                    f".{', .'.join(WRITABLE)}."
                )
            is_itself = False
        whole = chain([first] if first else [], results)
        if is_itself and format in WORKBOOK_TYPES:
            write_copy(source, whole, stream, format)
        elif is_itself and first:
            first[0].origin.document.write(whole, stream, scale)
        elif is_itself:
            stream.write(read_bytes(source) if source != PIPE else b"")
        elif format and (write_bytes := FORMATS[format].write_bytes):
            write_bytes(_beside_input_fields(whole), stream, reading.source_column)
        elif first:
            if _needs_byte_order_mark(format, source, own, reading.encoding):
                stream.write(codecs.BOM_UTF8)
            write_lines = FORMATS[format or first[0].origin.format].write_lines or jsonl.write
            for line in write_lines(_beside_input_fields(whole)):
                stream.write(line.encode(errors="backslashreplace"))


def _is_same_document(format: str, own: str) -> bool:
    """Standard output has no format, and takes any document that is text."""
    if kind_of_format(own) != "document":
        return False
    if own in WORKBOOK_TYPES:
        return format in WORKBOOK_TYPES
    return not format or FORMATS.get(format) is FORMATS[own]


def _needs_byte_order_mark(format: str, source: Any, own: str, encoding: str | None) -> bool:
    """Excel takes a table with no byte order mark to be in the system's code page."""
    if format == "csv" and (encoding or kind_of_format(own) == "document"):
        return True
    is_table = format in ("csv", "tsv", "txt") and kind_of_format(own) == "table"
    return is_table and has_byte_order_mark(source)


def write_parses(parses: Iterable[dict[str, Any]], path: PathLike | None = None) -> None:
    """Write a parser's rows: only their trees, a line each, unless the extension is a table's."""
    if path is not None and extension_of(path) in {*WRITABLE} - {"txt"}:
        write_rows(((row, {}) for row in python_data.read(parses, ())), path)
        return
    with open_output(path) as output:
        output.writelines(f"{parse['target']}\n" for parse in parses)


def _beside_input_fields(results: Iterable[Result]) -> Iterator[Result]:
    names = None
    for row, added in results:
        if names is None:
            names = free_names(added, row.fields)
            taken = frozenset(names)
            is_renamed = names != list(added)
        if not taken.isdisjoint(row.fields):
            raise InputError(
                f"{row.place}: the field '{min(taken & row.fields.keys())}' would be overwritten. "
                "Rename it, or give it to the first row too."
            )
        yield row, dict(zip(names, added.values(), strict=True)) if is_renamed else added
