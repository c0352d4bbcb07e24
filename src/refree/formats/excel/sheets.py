"""A worksheet's values, formulas and layout. Only cells in use take memory."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from refree.formats.excel.archive import MAX_SHEET_BYTES, Archive
from refree.formats.excel.areas import LAST_COLUMN, LAST_ROW, Area, column_of
from refree.formats.excel.cells import CellReader, is_true
from refree.formats.office import local_name

# LibreOffice's sheets used to end here. A setting that reaches it is for the rest of the sheet.
_FAR_COLUMN = 1024
_LAYOUT = (
    "cols/col",
    "mergeCells/mergeCell",
    "worksheet/autoFilter",
    "dataValidations/dataValidation",
)


class Position(NamedTuple):
    row: int
    column: int


class Formula(NamedTuple):
    text: str
    written_for: Position
    """For a shared formula, the first cell, to which its references are relative."""
    has_value: bool
    fills: Area | None
    """The cells that an array formula, a spill or a data table fills."""


class Table(NamedTuple):
    part: str
    area: Area
    header_rows: int
    totals_rows: int
    is_query: bool


class Tab(NamedTuple):
    """A sheet as the workbook lists it."""

    title: str
    position: int
    kind: str
    part: str
    is_hidden: bool


@dataclass(eq=False)
class Sheet:
    tab: Tab
    values: defaultdict[int, dict[int, Any]] = field(default_factory=lambda: defaultdict(dict))
    """By column, then by row."""
    formulas: dict[Position, Formula] = field(default_factory=dict)
    merges: list[Area] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    filter: Area | None = None
    last_reserved_column: int = 0
    """The last one that is hidden, grouped or has a validation rule, though it may be empty."""

    @property
    def key(self) -> str:
        """Formulas name a sheet in any letter case."""
        return self.tab.title.lower()

    def value(self, row: int, column: int) -> Any:
        return self.values[column].get(row) if column in self.values else None

    @property
    def arrays(self) -> list[Area]:
        return [formula.fills for formula in self.formulas.values() if formula.fills]


def read_sheet(archive: Archive, tab: Tab, reader: CellReader) -> Sheet:
    sheet = Sheet(tab)
    for _ in fill_by_row(sheet, archive, reader):
        pass
    for part in archive.related(tab.part, "table"):
        for table in archive.elements(part, "document/table"):
            sheet.tables.append(
                Table(
                    part,
                    Area.parse(table.attrib["ref"]),
                    header_rows=int(table.get("headerRowCount", "1")),
                    totals_rows=int(table.get("totalsRowCount", "0")),
                    is_query=table.get("tableType", "worksheet") != "worksheet",
                )
            )
    return sheet


def fill_by_row(sheet: Sheet, archive: Archive, reader: CellReader) -> Iterator[int]:
    """Read the sheet's part into `sheet`, and yield the number of each row that has a value."""
    shared: dict[str, Formula] = {}
    row = 0
    for element in archive.elements(
        sheet.tab.part, "sheetData/row", *_LAYOUT, max_bytes=MAX_SHEET_BYTES
    ):
        if local_name(element.tag) != "row":
            _read_layout(sheet, element)
            continue
        previous, row = row, int(element.get("r") or row + 1)
        if not previous < row <= LAST_ROW:
            raise ValueError(f"row {row} of the sheet {sheet.tab.title} is out of place")
        if _read_row(sheet, element, row, reader, shared):
            yield row


def _read_row(
    sheet: Sheet, cells: Element, row: int, reader: CellReader, shared: dict[str, Formula]
) -> bool:
    column = 0
    has_values = False
    for cell in cells:
        if local_name(cell.tag) != "c":
            continue
        column = column_of(cell.get("r"), column)
        if column > LAST_COLUMN:
            raise ValueError(f"row {row} of the sheet {sheet.tab.title} has too many columns")
        formula = content = value = None
        for child in cell:
            name = local_name(child.tag)
            if name == "f":
                formula = child
            elif name in ("v", "is"):
                content = child
        if content is not None and (value := reader.value(cell, content)) is not None:
            sheet.values[column][row] = value
            has_values = True
        if formula is not None:
            is_empty_text = content is not None and cell.get("t") == "str"
            position = Position(row, column)
            has_value = value is not None or is_empty_text
            sheet.formulas[position] = _formula(formula, position, has_value, shared)
    return has_values


def _formula(
    element: Element, position: Position, has_value: bool, shared: dict[str, Formula]
) -> Formula:
    kind, group = element.get("t"), element.get("si", "")
    if kind == "shared" and not element.text and group in shared:
        return shared[group]._replace(has_value=has_value)
    is_array = kind in ("array", "dataTable") and "ref" in element.attrib
    fills = Area.parse(element.attrib["ref"]) if is_array else None
    formula = Formula(element.text or "", position, has_value, fills)
    if kind == "shared":
        shared[group] = formula
    return formula


def _read_layout(sheet: Sheet, element: Element) -> None:
    name = local_name(element.tag)
    reserved = []
    if name == "mergeCell":
        sheet.merges.append(Area.parse(element.attrib["ref"]))
    elif name == "autoFilter" and element.get("ref"):
        sheet.filter = Area.parse(element.attrib["ref"])
    elif name == "dataValidation":
        reserved = [Area.parse(area).right for area in element.get("sqref", "").split()]
    elif name == "col":
        is_hidden = is_true(element.get("hidden")) or float(element.get("width", "1")) == 0
        if is_hidden or int(element.get("outlineLevel", "0")):
            reserved = [int(element.attrib["max"])]
    for column in reserved:
        if column < _FAR_COLUMN:
            sheet.last_reserved_column = max(sheet.last_reserved_column, column)
