"""Excel workbooks. Each is written back as a copy in which only the scored sheets change."""

import io
import posixpath
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from typing import IO, Any

from refree.errors import InputError
from refree.formats.rows import (
    Opening,
    Origin,
    Result,
    Row,
    find_column,
    has_decimal_comma,
    missing_column,
)
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.formats.tables.delimited import HEADER_WITHIN, column_names
from refree.formats.tables.sheet_cells import Sheet, with_cells
from refree.formats.xml_text import Node, XmlText
from refree.scale import Scale

_MOST_BYTES = 2_000_000_000
_MAIN_PART = "officeDocument"


class Workbook:
    def __init__(self, path: PathLike, needed: Sequence[str], how: Opening) -> None:
        self._name, self._data, self._needed = name_of(path), read_bytes(path), needed
        self._only = how.sheet

    def rows(self) -> Iterator[Row]:
        book = self._load(data_only=True)
        sheets = [s for s in book.worksheets if s.sheet_state == "visible"]
        if self._only is not None:
            sheets = [s for s in book.worksheets if s.title.casefold() == self._only.casefold()]
        if not sheets:
            raise InputError(
                f"{self._name} has no such sheet. Give --sheet one of {', '.join(book.sheetnames)}."
            )
        headers = {sheet.title: self._header(sheet) for sheet in sheets}
        whole = [sheet for sheet in sheets if not headers[sheet.title][0]]
        if not whole:
            title, (missing, number, cells) = min(headers.items(), key=lambda item: len(item[1][0]))
            raise missing_column(f"{self._name}, sheet {title}, row {number}", missing[0], cells)
        for sheet in whole:
            yield from self._rows_of(
                sheet, *headers[sheet.title][1:], is_one_of_several=len(whole) > 1
            )

    def write(self, results: Iterable[Result], stream: IO[bytes], scale: Scale) -> None:
        sheets = {}
        for row, added in results:
            row.anchor.added[row.line], sheets[row.anchor.title] = added, row.anchor
        with (
            zipfile.ZipFile(io.BytesIO(self._data)) as old,
            zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new,
        ):
            with self._reporting_damage():
                changed = {
                    part: sheets[t] for t, part in _parts(old, self._name).items() if t in sheets
                }
            for name in dict.fromkeys(old.namelist()):
                if name in changed:
                    with new.open(
                        name, "w", force_zip64=old.getinfo(name).file_size > 1 << 29
                    ) as part:
                        with_cells(XmlText(old.read(name), self._name), changed[name]).write(part)
                else:
                    new.writestr(name, old.read(name))

    def _load(self, *, data_only: bool) -> Any:
        import openpyxl

        with self._reporting_damage(), zipfile.ZipFile(io.BytesIO(self._data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{self._name} unpacks to over the limit of 2 GB. Save it as CSV.")
            return openpyxl.load_workbook(
                io.BytesIO(self._data), read_only=True, data_only=data_only
            )

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                # They are about parts that openpyxl would drop, and it saves nothing here.
                warnings.filterwarnings("ignore", module="openpyxl")
                yield
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            ValueError,
            LookupError,
            TypeError,
            SyntaxError,
        ) as error:
            raise InputError(
                f"{self._name} is not a whole Excel workbook ({error.__cause__ or error}). Open it "
                "and save it as .xlsx, with no password."
            ) from error

    def _values(self, sheet: Any) -> Iterator[tuple[int, list[Any]]]:
        from openpyxl.utils.escape import unescape

        # Some programs state a wrong size.
        sheet.reset_dimensions()
        rows = enumerate(sheet.iter_rows(values_only=True), 1)
        while True:
            with self._reporting_damage():
                block = list(islice(rows, 1000))
            if not block:
                return
            for number, row in block:
                cells = [unescape(cell) if isinstance(cell, str) else cell for cell in row]
                while cells and cells[-1] is None:
                    cells.pop()
                yield number, cells

    def _header(self, sheet: Any) -> tuple[list[str], int, list[str]]:
        """Return the columns that the likeliest header lacks, its number and its cells."""
        found = []
        for number, row in islice(self._values(sheet), HEADER_WITHIN):
            cells = ["" if cell is None else str(cell) for cell in row]
            found.append(
                ([name for name in self._needed if find_column(name, cells) is None], number, cells)
            )
        return min(
            found, key=lambda one: (len(one[0]), len(one[2]) < 2), default=([*self._needed], 1, [])
        )

    def _rows_of(
        self, sheet: Any, header_row: int, cells: list[str], *, is_one_of_several: bool
    ) -> Iterator[Row]:
        name = f"{self._name}, sheet {sheet.title}"
        columns = column_names(cells, f"{name}, row {header_row}", self._needed)
        needed = [columns.index(find_column(column, columns)) for column in self._needed]
        own = Sheet(sheet.title, header_row, columns, len(columns))
        rows = islice(self._values(sheet), header_row, None)
        early = list(islice(rows, 5000))
        pairs = (pair for _, row in early for pair in zip(columns, row, strict=False))
        commas = frozenset(
            column for column, cell in pairs if isinstance(cell, str) and has_decimal_comma(cell)
        )
        origin = Origin(name, "xlsx", "row", decimal_commas=commas, document=self)
        more = (
            {"sheet": sheet.title}
            if is_one_of_several and not find_column("sheet", columns)
            else {}
        )
        for number, row in chain(early, rows):
            own.width, row = max(own.width, len(row)), row + [None] * (len(columns) - len(row))
            if any(
                (sheet.title, number, place) in self._formulas
                for place in needed
                if row[place] is None
            ):
                raise InputError(
                    f"{name}, row {number}: a formula has no saved value. Open the workbook and "
                    "save it again."
                )
            if any(cell is not None and str(cell).strip() for cell in row):
                yield Row(more | dict(zip(columns, row, strict=False)), origin, number, anchor=own)

    @cached_property
    def _formulas(self) -> set[tuple[str, int, int]]:
        """Return the cells whose formula was never computed, as some libraries write them."""
        from openpyxl.utils.cell import coordinate_to_tuple

        found = set()
        with self._reporting_damage(), zipfile.ZipFile(io.BytesIO(self._data)) as archive:
            for title, part in _parts(archive, self._name).items():
                if part in archive.namelist() and b"f>" in (data := archive.read(part)):
                    for cell in XmlText(data, self._name).elements(["worksheet"], ["c"]):
                        if cell.named("f") and cell.get("r") and cell.get("t") != "str":
                            row, column = coordinate_to_tuple(cell.get("r"))
                            found.add((title, row, column - 1))
        return found


def _parts(archive: zipfile.ZipFile, book_name: str) -> dict[str, str]:
    """Return the name of each sheet's XML in the archive."""

    def related(part: str) -> Iterator[tuple[Node, str]]:
        folder, name = posixpath.split(part)
        links = XmlText(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")), book_name)
        for link in links.elements(["Relationships"], ["Relationship"]):
            yield (
                link,
                posixpath.normpath(posixpath.join("/", folder, link.get("Target"))).lstrip("/"),
            )

    book = {link.get("Type").rpartition("/")[2]: part for link, part in related("")}[_MAIN_PART]
    parts = {link.get("Id"): part for link, part in related(book)}
    return {
        sheet.get("name"): parts[value]
        for sheet in XmlText(archive.read(book), book_name).elements(["workbook"], ["sheet"])
        for name, value in sheet.attributes.items()
        if name.endswith(":id")
    }
