"""Read the sheets of a workbook that have the needed columns, and write it back with results."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import IO

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.excel import review_list
from refree.formats.excel.archive import Archive
from refree.formats.excel.cells import CellReader, is_true, unescaped
from refree.formats.excel.editing import Copy, serialised
from refree.formats.excel.new_columns import MARKER, NewColumns
from refree.formats.excel.segments import Header, Segments, likeliest_header
from refree.formats.excel.sheets import Sheet, Tab, read_sheet
from refree.formats.format import Format
from refree.formats.office import local_name
from refree.formats.rows import Opening, Origin, Result, Row, find_column, missing_column
from refree.formats.streams import PathLike


class Workbook:
    def __init__(self, path: PathLike) -> None:
        self.archive = Archive(path)
        self.name = self.archive.name
        self.tabs: list[Tab] = []
        self._markers: dict[str, dict[str, str]] = {}
        with self.archive.reporting_damage():
            self._read_workbook_part()

    def _read_workbook_part(self) -> None:
        part = self.archive.workbook_part
        links = {link.id: link for link in self.archive.relationships(part)}
        paths = "workbook/workbookPr", "sheets/sheet", "definedNames/definedName"
        counts_from_1904 = False
        for element in self.archive.elements(part, *paths):
            kind, name = local_name(element.tag), element.get("name", "")
            if kind == "workbookPr":
                counts_from_1904 = is_true(element.get("date1904"))
            elif kind == "sheet":
                link_id = next((v for key, v in element.items() if key.endswith(":id")), "")
                # The module sheets of old macros have no part.
                _, kind, sheet_part = links[link_id] if link_id else ("", "module", "")
                is_hidden = element.get("state", "visible") != "visible"
                self.tabs.append(Tab(unescaped(name), len(self.tabs), kind, sheet_part, is_hidden))
            elif name.startswith(MARKER):
                markers = self._markers.setdefault(element.get("localSheetId", ""), {})
                markers[name] = element.text or ""
        if not self.worksheets:
            raise ValueError("it has no worksheet")
        if len({tab.part for tab in self.worksheets}) < len(self.worksheets):
            raise ValueError("two sheets have the same part")
        self._reader = CellReader(self.archive, counts_from_1904=counts_from_1904)

    @property
    def worksheets(self) -> list[Tab]:
        return [tab for tab in self.tabs if tab.kind == "worksheet"]

    def sheet(self, tab: Tab) -> Sheet:
        return read_sheet(self.archive, tab, self._reader)

    def markers(self, tab: Tab) -> dict[str, str]:
        return self._markers.get(str(tab.position), {})

    def rows(self, needed: Sequence[str], only: str | None) -> Iterator[Row]:
        """Every row has the fields of all the sheets that are read, so they fit in one table."""
        with self.archive.reporting_damage():
            sheets = [
                Segments(self.sheet(tab), header, needed, self.name)
                for tab, header in self._headers(needed, only).items()
            ]
        for segments in sheets:
            segments.check_formulas()
            segments.note_other_languages(needed)
        columns = _share_names(sheets)
        names_sheets = len(sheets) > 1 and find_column("sheet", columns) is None
        for segments in sheets:
            commas = segments.decimal_commas()
            origin = Origin(segments.place, "xlsx", "row", decimal_commas=commas, document=self)
            title = {"sheet": segments.sheet.tab.title} if names_sheets else {}
            empty_fields = title | dict.fromkeys(columns)
            for row, fields in segments.records():
                yield Row(empty_fields | fields, origin, row, anchor=segments)

    def _headers(self, needed: Sequence[str], only: str | None) -> dict[Tab, Header]:
        """Choose the sheets to read, and name the others in a note."""
        if only is None:
            chosen = [tab for tab in self.worksheets if not tab.is_hidden]
        else:
            chosen = [tab for tab in self.worksheets if tab.title.casefold() == only.casefold()]
        if not chosen:
            cause = "no visible sheet" if only is None else "no such sheet"
            titles = ", ".join(tab.title for tab in self.worksheets)
            raise InputError(f"{self.name} has {cause}. Give --sheet one of {titles}.")
        headers = {tab: likeliest_header(self.archive, tab, self._reader, needed) for tab in chosen}
        complete = {tab: header for tab, header in headers.items() if not header.missing}
        if not complete:
            tab, header = min(headers.items(), key=lambda item: len(item[1].missing))
            place = f"{self.name}, sheet {tab.title}, row {header.row}"
            raise missing_column(place, header.missing[0], header.cells.values())
        skipped = []
        for tab in self.worksheets:
            if tab not in headers:
                skipped.append(f"{tab.title} ({'hidden' if only is None else 'not chosen'})")
            elif tab not in complete:
                skipped.append(f"{tab.title} (no column '{headers[tab].missing[0]}')")
        if skipped:
            note(f"{self.name}: skipped sheets: {', '.join(skipped)}.")
        return complete


def _share_names(sheets: Sequence[Segments]) -> list[str]:
    """Give a column the name that it has in an earlier sheet, and return all names."""
    first = sheets[0]
    spellings = {name.strip().casefold(): name for name in first.names.values()}
    for segments in sheets[1:]:
        for column, name in segments.names.items():
            shared = spellings.setdefault(name.strip().casefold(), name)
            if shared not in segments.names.values():
                segments.names[column] = shared
        # `src` in one sheet may be `source` in another.
        for column, first_column in zip(segments.needed_columns, first.needed_columns, strict=True):
            segments.rename(column, first.names[first_column])
    return list(dict.fromkeys(name for segments in sheets for name in segments.names.values()))


def read(path: PathLike, needed: Sequence[str], how: Opening) -> Iterator[Row]:
    return Workbook(path).rows(needed, how.sheet)


def write_copy(
    source: PathLike, results: Iterable[Result], stream: IO[bytes], extension: str
) -> None:
    """Write the workbook `source` with columns for the added fields of its rows."""
    results = iter(results)
    first = list(islice(results, 1))
    book: Workbook = first[0][0].origin.document if first else Workbook(source)
    with book.archive.reporting_damage():
        copy = Copy(book.archive, extension)
    sheets: dict[Segments, NewColumns] = {}
    for row, added in chain(first, results):
        segments = row.anchor
        if segments not in sheets:
            sheets[segments] = NewColumns(segments, list(added), book.markers(segments.sheet.tab))
        sheets[segments].add(row.line, added)
    if sheets:
        with book.archive.reporting_damage():
            names, start, end = copy.workbook_element("definedNames")
            for columns in sheets.values():
                columns.write(copy)
                columns.update_names(names)
            copy.xml(book.archive.workbook_part).replace(start, end, serialised(names))
    copy.save(stream)


# Rows from another format become a review list.
FORMATS = {
    name: Format("document", read, write_bytes=partial(review_list.write, extension=name))
    for name in ("xlsx", "xlsm")
}
