"""Write CSV and TSV, in the input's own dialect if it had one."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from refree._util.progress import note
from refree.errors import OutputError
from refree.formats.rows import Origin, Result, Row, as_cell, is_missing
from refree.formats.tables.formulas import formula_places
from refree.formats.tables.jsonl import plain_json

_DELIMITERS = {"csv": ",", "tsv": "\t"}
_JSON_TYPES = bool, int, float, list, tuple, dict
_BREAK = re.compile(r"[\t\r\n]")


def write_csv(results: Iterable[Result]) -> Iterator[str]:
    return _write(results, "csv")


def write_tsv(results: Iterable[Result]) -> Iterator[str]:
    return _write(results, "tsv")


def _write(results: Iterable[Result], format: str) -> Iterator[str]:
    table = None
    for row, added in results:
        if table is None:
            table = TableWriter(format, row.origin, list(row.fields))
            yield table.header(list(added))
        yield table.line(row, added)
    if table:
        table.note_escaped()


class _Echo:
    """Makes `csv.writer` return each line."""

    def write(self, line: str) -> str:
        return line


class TableWriter:
    """Makes the lines of one table, and counts the formulas that it escapes."""

    def __init__(self, format: str, origin: Origin, columns: Sequence[Any]) -> None:
        self._origin = origin
        self._columns = dict.fromkeys(columns)
        self._is_like_input = origin.format == format and bool(origin.delimiter)
        self._delimiter = origin.delimiter if self._is_like_input else _DELIMITERS[format]
        self._decimal_mark = "," if self._delimiter == ";" and origin.decimal_commas else "."
        self._some_quoted = csv.writer(_Echo(), delimiter=self._delimiter)
        self._all_quoted = csv.writer(_Echo(), delimiter=self._delimiter, quoting=csv.QUOTE_ALL)
        self._escaped = 0

    def header(self, added: Sequence[str]) -> str:
        if self._is_like_input and self._origin.header is None:
            return ""
        names = self._origin.header_cells or list(map(str, self._columns))
        return self._join([*names, *added], self._is_plain(self._origin))

    def line(self, row: Row, added: Mapping[str, Any]) -> str:
        if not row.fields.keys() <= self._columns.keys():
            raise OutputError(
                f"{row.place}: this row has a field that the first row lacks, so a table has no "
                "column for it. Write .jsonl instead."
            )
        return self.line_of_values(map(row.fields.get, self._columns), row.origin, added)

    def line_of_values(
        self, values: Iterable[Any], origin: Origin, added: Mapping[str, Any]
    ) -> str:
        is_plain = self._is_plain(origin)
        cells = [value if type(value) is str else _given_cell(value) for value in values]
        for name, value in added.items():
            if type(value) is float:
                cells.append(str(value).replace(".", self._decimal_mark))
            else:
                text = "" if value is None else str(as_cell(name, value))
                cells.append(_BREAK.sub(" ", text) if is_plain and text else text)
        return self._join(cells, is_plain)

    def note_escaped(self) -> None:
        if self._escaped:
            cells = "1 cell" if self._escaped == 1 else f"{self._escaped:,} cells"
            note(
                f"Escaped {cells} that a spreadsheet would run as a formula, with a leading '. "
                "Write .jsonl or .xlsx to keep such text exactly."
            )

    def _is_plain(self, origin: Origin) -> bool:
        """Programs split a plain TSV at tabs, so to them quotes would change its text."""
        return self._delimiter == "\t" and not origin.quoted

    def _join(self, cells: list[str], is_plain: bool) -> str:
        cells = self._escape(cells)
        if is_plain:
            line = "\t".join(cells)
            if "\r" in line:
                # To a spreadsheet, a carriage return that is not in quotes starts a row.
                line = "\r".join(self._escape(line.split("\r")))
            return line + "\n"
        line = self._some_quoted.writerow(cells).removesuffix("\r\n")
        if "\n" in line:
            # With every cell quoted, no reader takes a line break for the work of stray quotes.
            line = self._all_quoted.writerow(cells).removesuffix("\r\n")
        return line + "\n"

    def _escape(self, cells: list[str]) -> list[str]:
        for place in formula_places(cells):
            cells[place] = f"'{cells[place]}"
            self._escaped += 1
        return cells


def _given_cell(value: Any) -> str:
    if is_missing(value):
        return ""
    return plain_json(value) if isinstance(value, _JSON_TYPES) else str(value)
