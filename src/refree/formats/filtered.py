"""Write the rows that a filter keeps, as they were, and those that it rejects, with the reason."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

from refree._util.progress import note
from refree.errors import OutputError
from refree.formats.excel.editing import WORKBOOK_TYPES
from refree.formats.excel.row_removal import write_filtered
from refree.formats.excel.workbook import Workbook
from refree.formats.inputs import UNDECODABLE, Data, is_path
from refree.formats.outputs import write_rows
from refree.formats.registry import WRITABLE
from refree.formats.rows import Origin, Row, free_name, free_names
from refree.formats.streams import PIPE, PathLike, extension_of
from refree.formats.tables.delimited_writer import TableWriter
from refree.formats.tables.formulas import is_formula
from refree.formats.tables.jsonl import plain_json
from refree.formats.writing import open_binary_output, open_output

_JSONL = ("jsonl", "ndjson")
_TABLES = ("csv", "tsv")


def write_kept(
    sifted: Iterable[tuple[Row, bool]], path: PathLike | None, source: Data | None = None
) -> None:
    """Rows keep their exact text, unless the extension asks for another format."""
    sifted = iter(sifted)
    format = extension_of(path or PIPE)
    first = next(sifted, None)
    if format in WORKBOOK_TYPES and (book := _workbook_of(first, source)):
        with open_binary_output(path) as stream:
            return write_filtered(book, chain([first] if first else [], sifted), stream, format)
    rows = (row for row, is_kept in chain([first] if first else [], sifted) if is_kept)
    origin = first[0].origin if first and first[0].raw is not None else None
    if (first and origin is None) or _is_another_format(format, origin):
        return write_rows(((row, {}) for row in rows), path)
    formulas = 0
    with open_output(path) as output:
        output.write((origin and origin.header) or "")
        for row in rows:
            if origin and _layout(row.origin) != _layout(origin):
                raise OutputError(
                    f"{row.origin.name} has other columns than {origin.name}. Give -o a folder."
                )
            output.write(_ended(row.raw or ""))
            if row.origin.delimiter:
                formulas += sum(map(is_formula, row.fields.values()))
    if formulas:
        note(
            f"Kept rows are copied exactly, so {formulas:,} of their cells would run as formulas "
            "in a spreadsheet, as in the input. To open them in one, write .xlsx."
        )
    return None


def _is_another_format(format: str, origin: Origin | None) -> bool:
    if format not in WRITABLE or format == "txt":
        return False
    if origin is None:
        return True
    own = _JSONL if origin.format == "jsonl" else (origin.format,)
    return format not in (*own, extension_of(origin.name))


def _workbook_of(first: tuple[Row, bool] | None, source: Data | None) -> Workbook | None:
    """A workbook with no rows still has sheets to keep."""
    if first:
        document = first[0].origin.document
        return document if isinstance(document, Workbook) else None
    if is_path(source) and extension_of(source) in WORKBOOK_TYPES:
        return Workbook(source)
    return None


@contextmanager
def rejected_writer(
    path: PathLike | None, *, with_risk: bool = False
) -> Iterator[Callable[..., None]]:
    """Rejected rows go to a table if the extension or else the input is one, or to JSONL."""
    if path is None:
        yield lambda *outcome: None
        return
    format = extension_of(path)
    if format in (*WORKBOOK_TYPES, "parquet"):
        raise OutputError(
            f"{path}: rejected rows may be ragged. Write them as .jsonl, .csv or .tsv."
        )
    table: _RejectedTable | None = None
    # Bytes that could not be decoded are written back, but JSON must stay UTF-8.
    with open_output(path, "backslashreplace" if format in _JSONL else "surrogateescape") as output:

        def write(row: Row, score: float | None, reason: str, risk: float | None = None) -> None:
            nonlocal table
            added = {"score": score, "reason": reason}
            if with_risk:
                added["risk"] = risk
            if format in _JSONL or not (format in _TABLES or row.origin.delimiter):
                fields = _readable_fields(row)
                added = {"place": row.place, **added}
                fields |= {free_name(name, fields): value for name, value in added.items()}
                output.write(plain_json(fields) + "\n")
                return
            if table is None:
                table = _RejectedTable(format, row)
                output.write(table.header(added))
            output.write(table.line(row, added))

        yield write
    if table:
        table.writer.note_escaped()


class _RejectedTable:
    """Rows that need not fit the header, each with its score and reason."""

    def __init__(self, format: str, first: Row) -> None:
        self._origin = origin = first.origin
        self._columns = list(origin.header_cells or _readable_fields(first))
        if format not in _TABLES or (origin.delimiter and format == extension_of(origin.name)):
            format = origin.format
        self.writer = TableWriter(format, origin, self._columns)

    def header(self, added: Iterable[str]) -> str:
        if self._origin.header is None:
            return ""
        return self.writer.header(free_names(added, self._columns))

    def line(self, row: Row, added: Mapping[str, Any]) -> str:
        has_other_columns = bool(row.fields) and _layout(row.origin) != _layout(self._origin)
        if row.origin.delimiter and not has_other_columns:
            values = list(row.fields.values() or row.anchor)
        elif (fields := _readable_fields(row)).keys() <= set(self._columns):
            values = [fields.get(column) for column in self._columns]
        else:
            values = [plain_json(fields)]
        if row.origin.header is not None:
            values += [""] * (len(self._columns) - len(values))
        return self.writer.line_of_values(values, row.origin, added)


def _readable_fields(row: Row) -> dict[str, Any]:
    if row.fields and row.skip != UNDECODABLE:
        return dict(row.fields)
    return {"text": (row.raw or "").rstrip("\r\n")}


def _layout(origin: Origin) -> tuple[str, str, str]:
    return origin.format, origin.delimiter, (origin.header or "").strip()


def _ended(line: str) -> str:
    return line if line.endswith(("\n", "\r")) else f"{line}\n"
