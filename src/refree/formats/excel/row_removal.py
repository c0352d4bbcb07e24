"""Delete rows from a workbook as Excel does, or refuse and name what would break."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import IO

from refree._util.progress import note
from refree.errors import OutputError
from refree.formats.excel.archive import MAX_STRINGS_BYTES
from refree.formats.excel.areas import Area, column_letters, column_of
from refree.formats.excel.attachments import Attachments
from refree.formats.excel.editing import Copy, remove, rewrite, serialised
from refree.formats.excel.formulas import FormulaChanges, formula_at, locating
from refree.formats.excel.references import RemovalError, Removed, Renumbering, inputs_of
from refree.formats.excel.segments import Segments
from refree.formats.excel.sheets import Position, Sheet
from refree.formats.excel.workbook import Workbook
from refree.formats.rows import Row
from refree.formats.xml_text import Node


def write_filtered(
    book: Workbook, sifted: Iterable[tuple[Row, bool]], stream: IO[bytes], extension: str
) -> None:
    """Write `book` without the rows that are paired with False."""
    with book.archive.reporting_damage():
        copy = Copy(book.archive, extension)
    rejected: dict[Segments, set[int]] = {}
    for row, is_kept in sifted:
        if row.origin.document is not book:
            raise OutputError(
                f"{book.name} cannot keep its sheets in one file with {row.origin.name}. Give -o a "
                "folder, or a table such as .csv."
            )
        if not is_kept:
            rejected.setdefault(row.anchor, set()).add(row.line)
    try:
        with book.archive.reporting_damage():
            removed = {}
            for segments, rows in rejected.items():
                removed[segments.sheet] = rows - _totals(segments, rows)
                _check_other_tables(segments, Removed(removed[segments.sheet]))
            if any(removed.values()):
                _Removal(book, copy, removed).apply()
    except RemovalError as error:
        raise OutputError(
            f"{book.name}, {error}, so the rejected rows cannot be removed. Write the kept rows as "
            ".csv, or run `refree score` and filter by the score in Excel."
        ) from error
    copy.save(stream)


def _totals(segments: Segments, rejected: set[int]) -> set[int]:
    """Return the rows that lack a text and sum up the rows above them. They are not segments."""
    sheet = segments.sheet
    totals = set()
    for cell in sheet.formulas:
        if cell.row not in rejected:
            continue
        if all(sheet.value(cell.row, column) is not None for column in segments.needed_columns):
            continue
        for key, area in inputs_of(formula_at(sheet, cell), sheet.key).areas:
            is_above = key == sheet.key and area.top < area.bottom < cell.row
            if is_above and cell.column in area.columns:
                totals.add(cell.row)
    if totals:
        note(f"{segments.place}: rows of totals ({len(totals):,}) count as rejected, but stay.")
    return totals


def _check_other_tables(segments: Segments, removed: Removed) -> None:
    """A table beside the segments, such as a list of terms, shares their rows only by chance."""
    for table in segments.sheet.tables:
        has_segments = any(column in table.area.columns for column in segments.needed_columns)
        if not has_segments and removed.count(table.area.top, table.area.bottom):
            raise RemovalError(
                f"sheet {segments.sheet.tab.title}: the table at {table.area} shares rows with the "
                "segments"
            )


class _Removal:
    def __init__(self, book: Workbook, copy: Copy, rows: Mapping[Sheet, set[int]]) -> None:
        self._book = book
        self._copy = copy
        read = {sheet.tab: sheet for sheet in rows}
        self._sheets = [read.get(tab) or book.sheet(tab) for tab in book.worksheets]
        self._removed = {sheet.key: Removed(own) for sheet, own in rows.items() if own}
        self._renumbering = Renumbering(self._removed)
        self._formulas = FormulaChanges(self._sheets, self._renumbering)
        self._kept_strings: set[int] = set()
        self._rejected_strings: set[int] = set()

    def apply(self) -> None:
        attachments = Attachments(self._copy, self._renumbering)
        for tab in self._book.tabs:
            if tab.kind not in ("worksheet", "chartsheet"):
                raise RemovalError(f"sheet {tab.title}: it is a macro or dialog sheet")
        for sheet in self._sheets:
            with locating(f"sheet {sheet.tab.title}"):
                attachments.update_sheet(sheet)
            self._update_cells(sheet)
        attachments.update_workbook(self._book.tabs)
        self._empty_rejected_strings()
        # It lists formulas by position, and Excel builds it again if it is absent.
        self._copy.drop("calcChain")
        if any(self._formulas.stale.values()):
            settings, start, end = self._copy.workbook_element("calcPr")
            settings.attributes["fullCalcOnLoad"] = "1"
            self._copy.xml(self._book.archive.workbook_part).replace(
                start, end, serialised(settings)
            )

    def _update_cells(self, sheet: Sheet) -> None:
        xml = self._copy.sheet_xml(sheet.tab.part)
        removed = self._removed.get(sheet.key, Removed([]))
        stale = self._formulas.stale[sheet]
        stale_arrays = defaultdict(list)
        for area in filter(None, (sheet.formulas[cell].fills for cell in stale)):
            for row in area.rows:
                stale_arrays[row].append(area)
        is_changed = bool(sheet.key in self._removed or self._formulas.texts[sheet] or stale)
        row = 0
        for node in xml.elements(["worksheet"], ["row"]):
            if not node.parent or node.parent.name != "sheetData":
                continue
            row = int(node.get("r") or row + 1)
            if row in removed:
                self._rejected_strings.update(_shared_strings(node))
                remove(xml, node)
                continue
            self._kept_strings.update(_shared_strings(node))
            if is_changed:
                self._update_row(sheet, node, row, removed, stale_arrays[row])
                rewrite(xml, node)

    def _update_row(
        self, sheet: Sheet, node: Node, row: int, removed: Removed, stale_arrays: list[Area]
    ) -> None:
        new_row = removed.new_row(row)
        node.attributes["r"] = str(new_row)
        column = 0
        for cell in node.named("c"):
            column = column_of(cell.get("r"), column)
            position = Position(row, column)
            cell.attributes["r"] = f"{column_letters(column)}{new_row}"
            if position in self._formulas.texts[sheet] and (formula := cell.first("f")):
                _set_formula(formula, self._formulas.texts[sheet][position], removed)
            is_in_stale_array = any(column in area.columns for area in stale_arrays)
            if position in self._formulas.stale[sheet] or is_in_stale_array:
                cell.children = list(cell.named("f", "extLst"))
                cell.attributes.pop("t", None)
                cell.attributes.pop("vm", None)

    def _empty_rejected_strings(self) -> None:
        """A rejected text would otherwise stay in the file, unseen."""
        archive = self._book.archive
        unused = self._rejected_strings - self._kept_strings
        for part in archive.related(archive.workbook_part, "sharedStrings")[:1]:
            xml = self._copy.xml(part, MAX_STRINGS_BYTES)
            for index, item in enumerate(xml.elements(["sst"], ["si"])):
                if index in unused:
                    empty = f"<{item.tag}><{item.prefix}t/></{item.tag}>"
                    xml.replace(item.start, xml.end(item), empty)


def _shared_strings(row: Node) -> list[int]:
    cells = [cell for cell in row.named("c") if cell.get("t") == "s"]
    return [int(value.text()) for cell in cells for value in cell.named("v") if value.text()]


def _set_formula(formula: Node, text: str, removed: Removed) -> None:
    """Cells that shared a formula get one each, since they may no longer be copies."""
    formula.children = [text]
    if formula.get("t") == "shared":
        for attribute in ("t", "si", "ref"):
            formula.attributes.pop(attribute, None)
    elif formula.get("ref"):
        formula.attributes["ref"] = str(removed.new_area(Area.parse(formula.get("ref"))))
