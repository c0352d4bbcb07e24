"""Read rows from files or Python objects, and write them back with fields added."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeGuard

from refree.errors import InputError, OutputError
from refree.formats import (
    conllu,
    delimited,
    jsonl,
    lines,
    objects,
    parquet,
    penn,
    po,
    review_list,
    tmx,
    workbook,
    xliff,
)
from refree.formats.bilingual import Document
from refree.formats.rows import Opening, Reader, Result, Row, free_names
from refree.formats.streams import (
    PIPE,
    PathLike,
    extension_of,
    name_of,
    open_binary_output,
    open_output,
    read_bytes,
    read_lines,
    starts_with_a_mark,
)
from refree.progress import note
from refree.scale import Scale

Data = PathLike | Iterable[Any]
"""A file or a folder, or an iterable of tuples or dicts, or a DataFrame."""

TABLES: dict[str, Callable[[Iterable[str], str, Sequence[str], bool], Iterator[Row]]] = {
    "jsonl": jsonl.read,
    "ndjson": jsonl.read,
    "csv": delimited.read,
    "tsv": delimited.read,
    "txt": lines.read,
}
TREES: dict[str, Reader] = {
    **dict.fromkeys(penn.EXTENSIONS, penn.TreeFile),
    **dict.fromkeys(conllu.EXTENSIONS, conllu.read),
}
DOCUMENTS: dict[str, Callable[[PathLike, Sequence[str], Opening], Document]] = {
    **dict.fromkeys(xliff.EXTENSIONS, xliff.Xliff),
    "tmx": tmx.Tmx,
    "po": po.Catalogue,
    **dict.fromkeys(workbook.EXTENSIONS, workbook.Workbook),
}
FORMATS = frozenset({*TABLES, *TREES, *DOCUMENTS, "parquet"})
WRITERS: dict[str, Callable[[Iterable[Result]], Iterator[str]]] = {
    "jsonl": jsonl.write,
    "ndjson": jsonl.write,
    "csv": delimited.write_csv,
    "tsv": delimited.write_tsv,
    "txt": delimited.write_tsv,
    **dict.fromkeys(conllu.EXTENSIONS, conllu.write),
}
WRITABLE = (*WRITERS, "parquet", "xlsx")
UNDECODABLE = "undecodable"

_SURROGATE = re.compile("[\udc80-\udcff]")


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
    return extension_of(text) in FORMATS and not re.search(r"[\s(]", text)


def files_in(folder: PathLike, without: PathLike | None = None) -> list[Path]:
    """Return the files of known formats under a folder, less hidden ones and the output."""
    output, found = Path(without or os.devnull).resolve(), []
    for path in sorted(Path(folder).rglob("*")):
        is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        is_known = extension_of(path) in FORMATS - {"txt"} and path.is_file()
        found += [path] * (is_known and not is_hidden and not path.resolve().is_relative_to(output))
    if not found:
        raise InputError(f"{os.fspath(folder)} holds no file in a known format. Check the path.")
    return found


def read_rows(data: Data, needed: Sequence[str], how: Opening = Opening()) -> Iterator[Row]:  # noqa: B008
    """Stream rows. The `needed` columns find a table's header and name a tuple's items."""
    if not is_path(data):
        return objects.read(data, needed)
    if Path(data).is_dir():
        return chain.from_iterable(read_rows(path, needed, how) for path in files_in(data))
    format, name = how.format or extension_of(data), name_of(data)
    text = read_lines(data, how.encoding, lenient=how.lenient)
    if how.scol or how.tcol:
        if not (how.scol and how.tcol) or how.scol == how.tcol:
            raise InputError("give both --scol and --tcol, as two different numbers.")
        rows = delimited.read_bare(
            text, name, dict(zip((how.scol, how.tcol), needed, strict=False)), how.lenient
        )
    elif format in DOCUMENTS:
        return iter(DOCUMENTS[format](data, needed, how).rows())
    elif format in TREES:
        return TREES[format](text, name, needed)
    elif format == "parquet":
        return parquet.read(data, needed)
    elif format in TABLES or not format or len(needed) == 1 or how.lenient:
        is_plain = format not in TABLES or (how.lenient and format == "tsv")
        rows = TABLES["txt" if is_plain else format](text, name, needed, how.lenient)
    else:
        raise InputError(
            f"{name}: cannot tell the format. Name it with --format, as one of "
            f"{', '.join(sorted(FORMATS))}, or give line-aligned files with -s and -t."
        )
    return map(_unless_undecodable, rows) if how.lenient else rows


def _unless_undecodable(row: Row) -> Row:
    if row.raw and not row.raw.isascii() and _SURROGATE.search(row.raw):
        row.skip = UNDECODABLE
    return row


def write_rows(
    results: Iterable[Result],
    path: PathLike | None = None,
    *,
    source: Any = None,
    how: Any = Opening(),  # noqa: B008
    scale: Scale | None = None,
) -> None:
    """Write each row with its added fields, in the extension's format or else the input's.

    Given the `source` that was read and the `scale` of the scores, a localisation file or a
    workbook is written as itself.
    """
    format = "" if path is None or path == PIPE else extension_of(path)
    own = (
        (how.format or extension_of(source))
        if is_path(source) and not Path(source).is_dir()
        else ""
    )
    wanted = format or (own if own not in workbook.EXTENSIONS else "")
    is_itself = (
        scale is not None and wanted in DOCUMENTS and DOCUMENTS[wanted] is DOCUMENTS.get(own)
    )
    if format and format not in WRITABLE and not is_itself:
        others = f", or score a .{format} file" * (format in DOCUMENTS)
        raise OutputError(
            f"{path}: cannot write .{format}. Use one of .{', .'.join(WRITABLE)}{others}."
        )
    with open_binary_output(path) as stream:
        results = iter(results)
        first = next(results, None)
        if first is None:
            note("The input has no rows.")
        whole = chain([first] if first else [], results)
        if is_itself and scale and first:
            first[0].origin.document.write(whole, stream, scale)
        elif is_itself:
            stream.write(read_bytes(source) if source != PIPE else b"")
        elif format == "xlsx":
            review_list.write(
                _beside_input_fields(whole), stream, getattr(how, "source_column", "source")
            )
        elif format == "parquet":
            parquet.write(_beside_input_fields(whole), stream)
        elif first:
            # Excel takes a table with no mark to be in the system's code page.
            is_for_excel = (
                format in ("csv", "tsv", "txt")
                and is_path(source)
                and (
                    starts_with_a_mark(source)
                    if own in TABLES
                    else format == "csv" and own in DOCUMENTS
                )
            )
            stream.write(
                "\ufeff".encode() * bool(is_for_excel or (format == "csv" and how.encoding))
            )
            for line in WRITERS.get(format or first[0].origin.format, jsonl.write)(
                _beside_input_fields(whole)
            ):
                stream.write(line.encode(errors="backslashreplace"))


def write_parses(parses: Iterable[dict[str, Any]], path: PathLike | None = None) -> None:
    """Write a parser's rows: only their trees, a line each, unless the extension is a table's."""
    if path is not None and extension_of(path) in {*WRITABLE} - {"txt"}:
        write_rows(((row, {}) for row in objects.read(parses, ())), path)
        return
    with open_output(path) as output:
        output.writelines(f"{parse['target']}\n" for parse in parses)


def _beside_input_fields(results: Iterable[Result]) -> Iterator[Result]:
    names = None
    for row, added in results:
        if names is None:
            names = free_names(added, row.fields)
            taken, is_renamed = frozenset(names), names != list(added)
        if not taken.isdisjoint(row.fields):
            raise InputError(
                f"{row.place}: the field '{min(taken & row.fields.keys())}' would be overwritten. "
                "Rename it, or give it to the first row too."
            )
        yield row, dict(zip(names, added.values(), strict=True)) if is_renamed else added
