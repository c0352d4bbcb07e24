"""Find the header of a sheet, and read the rows under it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.excel.archive import Archive
from refree.formats.excel.cells import CellReader
from refree.formats.excel.sheets import Position, Sheet, Tab, Table, fill_by_row
from refree.formats.rows import find_column, has_decimal_comma
from refree.formats.tables.delimited import HEADER_WITHIN, column_names

_SAMPLE_ROWS = 5000
_LANGUAGE_SUFFIX = r"\s*[(\[].+|[ _-](?!id$)[a-z]{2}([_-][a-z]{2,4})?"


class Header(NamedTuple):
    row: int
    cells: dict[int, str]
    """By column."""
    missing: list[str]
    """The needed columns that it lacks."""


def likeliest_header(
    archive: Archive, tab: Tab, reader: CellReader, needed: Sequence[str]
) -> Header:
    """Return the early row that names most of the needed columns. The others are not read."""
    sheet = Sheet(tab)
    candidates = []
    for row in islice(fill_by_row(sheet, archive, reader), HEADER_WITHIN):
        cells = {
            column: str(values[row])
            for column, values in sorted(sheet.values.items())
            if row in values
        }
        missing = [name for name in needed if find_column(name, cells.values()) is None]
        candidates.append(Header(row, cells, missing))
    return min(
        candidates,
        key=lambda header: (len(header.missing), len(header.cells) < 2),
        default=Header(1, {}, list(needed)),
    )


class Segments:
    """The part of a sheet that is under its header."""

    def __init__(self, sheet: Sheet, header: Header, needed: Sequence[str], book_name: str) -> None:
        self.sheet = sheet
        self.header_row = header.row
        self.place = f"{book_name}, sheet {sheet.tab.title}"
        self.names = self._column_names(header, needed)
        """By column. One that has values and no header is named by its number."""
        numbers = {name: column for column, name in self.names.items()}
        self.needed_columns = [numbers[find_column(name, numbers)] for name in needed]
        self.table = self._own_table()
        self.rows = self._rows_in_use()

    def _column_names(self, header: Header, needed: Sequence[str]) -> dict[int, str]:
        sheet = self.sheet
        used = {column for column, values in sheet.values.items() if max(values) >= header.row}
        used |= {cell.column for cell in sheet.formulas if cell.row > header.row}
        cells = [header.cells.get(column, "") for column in range(1, max(used, default=0) + 1)]
        names = column_names(cells, f"{self.place}, row {header.row}", needed)
        return {column: names[column - 1] for column in sorted(used)}

    def _own_table(self) -> Table | None:
        for table in self.sheet.tables:
            is_under_header = table.area.top + table.header_rows == self.header_row + 1
            if is_under_header and any(c in table.area.columns for c in self.needed_columns):
                return table
        return None

    def _rows_in_use(self) -> list[int]:
        """A table's totals row is not a segment."""
        rows = {
            row
            for values in self.sheet.values.values()
            for row, value in values.items()
            if not isinstance(value, str) or value.strip()
        }
        if self.table and self.table.totals_rows:
            rows.discard(self.table.area.bottom)
        return sorted(row for row in rows if row > self.header_row)

    def rename(self, column: int, name: str) -> None:
        """Any other column that has the name gets its number too."""
        for other, other_name in self.names.items():
            if other_name == name:
                self.names[other] = f"{name} column {other}"
        self.names[column] = name

    def check_formulas(self) -> None:
        for cell, formula in self.sheet.formulas.items():
            is_needed = cell.row > self.header_row and cell.column in self.needed_columns
            if is_needed and not formula.has_value and not self._is_total(cell):
                raise InputError(
                    f"{self.place}, row {cell.row}: a formula has no saved value. Open the "
                    "workbook and save it again."
                )

    def _is_total(self, cell: Position) -> bool:
        return bool(self.table and self.table.totals_rows and cell.row == self.table.area.bottom)

    def note_other_languages(self, needed: Sequence[str]) -> None:
        """Name columns such as `target (FR)` that stand beside the one that is read."""
        for wanted in needed:
            similar = re.compile(f"{re.escape(wanted)}({_LANGUAGE_SUFFIX})", re.IGNORECASE)
            for column, name in self.names.items():
                if column not in self.needed_columns and similar.fullmatch(name.strip()):
                    note(f"{self.place}: the column '{name[:40]}' is skipped; '{wanted}' is read.")

    def decimal_commas(self) -> frozenset[str]:
        return frozenset(
            name
            for column, name in self.names.items()
            for value in islice(self.sheet.values.get(column, {}).values(), _SAMPLE_ROWS)
            if isinstance(value, str) and has_decimal_comma(value)
        )

    def records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yield each row's number and fields."""
        columns = {name: self._values_of(column) for column, name in self.names.items()}
        for row in self.rows:
            yield row, {name: values.get(row) for name, values in columns.items()}

    def _values_of(self, column: int) -> dict[int, Any]:
        """A text that is merged down several rows, such as a shared source, belongs to each."""
        values = self.sheet.values.get(column, {})
        if column not in self.needed_columns:
            return values
        merged: dict[int, Any] = {}
        last_row = self.header_row
        for merge in sorted(merge for merge in self.sheet.merges if merge.left == column):
            if merge.top > last_row:
                merged.update(dict.fromkeys(merge.rows, values.get(merge.top)))
                last_row = merge.bottom
        return merged | values if merged else values
