"""Add columns of results to a sheet, after everything that it uses."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from refree._util.progress import note
from refree.errors import OutputError
from refree.formats.estimate_fields import without_prefix
from refree.formats.excel.areas import LAST_COLUMN, Area, column_letters, column_of
from refree.formats.excel.cells import cell_xml, check_length, escaped, unescaped
from refree.formats.excel.editing import Copy, element, is_top_level, remove, rewrite, serialised
from refree.formats.excel.segments import Segments
from refree.formats.excel.sheets import Position, Table
from refree.formats.rows import as_cell, free_names
from refree.formats.xml_text import Node, XmlText

MARKER = "_refree_"
"""A hidden defined name, such as `_refree_score`, points at the header of each added column.

Spreadsheets move it with the column, so a later run can tell its own columns from the user's.
"""

_FILTER_NAME = "_xlnm._FilterDatabase"
_WIDTH = "12"
_MAX_TABLE_HEADER = 255


def marker_name(field: str) -> str:
    return MARKER + without_prefix(field)


class NewColumns:
    """The results for one sheet, and where they go."""

    def __init__(self, segments: Segments, fields: Sequence[str], markers: Mapping[str, str]):
        """`markers` has what each of the sheet's marker names refers to."""
        self.segments = segments
        self._sheet = segments.sheet
        self._columns = self._earlier_columns(markers)
        if self._columns:
            note(f"The earlier scores in the sheet {self._sheet.tab.title} are replaced.")
        new_fields = [field for field in fields if field not in self._columns]
        first = self._last_column_in_use() + 1
        self._new = range(first, first + len(new_fields))
        if self._new and self._new[-1] > LAST_COLUMN:
            raise OutputError(
                f"{segments.place}: column {column_letters(first - 1)} is in use, which leaves no "
                "room for the scores. Clear it, or write another format such as .csv."
            )
        self._columns.update(zip(new_fields, self._new, strict=True))
        headers = free_names(new_fields, segments.names.values())
        self._headers = dict(zip(self._new, headers, strict=True))
        self._results: dict[int, list[Any]] = {}
        self._widened: list[Area] = []

    def _earlier_columns(self, markers: Mapping[str, str]) -> dict[str, int]:
        """A column that the user has renamed, or put formulas in, is theirs now."""
        rows = set(self.segments.rows)
        with_formulas = {cell.column for cell in self._sheet.formulas if cell.row in rows}
        for array in self._sheet.arrays:
            with_formulas.update(array.columns)
        found = {}
        for column, header in self.segments.names.items():
            header_cell = f"!${column_letters(column)}${self.segments.header_row}"
            is_marked = markers.get(marker_name(header), "").endswith(header_cell)
            is_input = column in self.segments.needed_columns
            if is_marked and not is_input and column not in with_formulas:
                found[without_prefix(header)] = column
        return found

    def _last_column_in_use(self) -> int:
        sheet = self._sheet
        areas = [table.area for table in sheet.tables] + sheet.arrays
        for merge in sheet.merges:
            # A title may be merged across the whole sheet.
            if merge.right < LAST_COLUMN or merge.bottom >= self.segments.header_row:
                areas.append(merge)
        return max(
            sheet.last_reserved_column,
            *sheet.values,
            *{cell.column for cell in sheet.formulas},
            *(area.right for area in areas),
        )

    def add(self, row: int, added: Mapping[str, Any]) -> None:
        """An earlier column that has no new value is emptied, since it would be out of date."""
        self._results[row] = [as_cell(field, added.get(field)) for field in self._columns]
        for field, value in zip(self._columns, self._results[row], strict=True):
            if isinstance(value, str):
                check_length(value, field, f"{self.segments.place}, row {row}")

    def write(self, copy: Copy) -> None:
        if self._new and self.segments.table:
            self._widen_table(copy, self.segments.table)
        xml = copy.sheet_xml(self._sheet.tab.part)
        has_widths = False
        row = 0
        for node in xml.elements(["worksheet"], ["dimension", "cols", "row", "autoFilter"]):
            if node.name == "row" and node.parent and node.parent.name == "sheetData":
                if self._new and not has_widths:
                    widths = self._with_widths(element(f"{node.prefix}cols", {}))
                    xml.insert(node.parent.start, serialised(widths))
                    has_widths = True
                row = int(node.get("r") or row + 1)
                self._write_row(xml, node, row)
            elif self._new and is_top_level(node):
                if node.name == "dimension":
                    self._widen_dimension(xml, node)
                elif node.name == "autoFilter":
                    self._widen_filter(xml, node)
                elif node.name == "cols" and not has_widths:
                    rewrite(xml, self._with_widths(node))
                    has_widths = True

    def _write_row(self, xml: XmlText, node: Node, row: int) -> None:
        cells = []
        column = 0
        for cell in node.named("c"):
            column = column_of(cell.get("r"), column)
            cells.append((column, cell))
        styles = {column: cell.get("s") for column, cell in cells}
        if row == self.segments.header_row:
            values: Mapping[int, Any] = self._headers
            header_style = styles[max(self.segments.needed_columns, default=column)]
            styles = dict.fromkeys(values, header_style)
        elif row in self._results:
            values = dict(zip(self._columns.values(), self._results[row], strict=True))
            # An empty cell's format, such as a date's, does not suit a new score.
            styles = {column: styles[column] for column in styles if column not in self._new}
        else:
            return
        xml.remove_attributes(node, ["spans"])
        waiting = sorted(values)

        def written_up_to(last: int) -> str:
            pieces = []
            while waiting and waiting[0] <= last:
                column = waiting.pop(0)
                reference = f"{column_letters(column)}{row}"
                style = styles.get(column, "")
                pieces.append(cell_xml(reference, values[column], style, node.prefix))
            return "".join(pieces)

        for column, cell in cells:
            if waiting and waiting[0] <= column:
                end = xml.end(cell) if column in values else cell.start
                xml.replace(cell.start, end, written_up_to(column))
        xml.insert(xml.end(cells[-1][1]), written_up_to(LAST_COLUMN))

    def _with_widths(self, columns: Node) -> Node:
        """Give the new columns a width of their own, which also shows them if they were hidden."""
        first, last = self._new[0], self._new[-1]
        own = {"min": str(first), "max": str(last), "width": _WIDTH, "customWidth": "1"}
        settings = [own]
        for old in columns.named("col"):
            low, high = int(old.get("min")), int(old.get("max"))
            if low < first:
                settings.append(old.attributes | {"max": str(min(high, first - 1))})
            if high > last:
                settings.append(old.attributes | {"min": str(max(low, last + 1))})
            if low == first and "collapsed" in old.attributes:
                # The column after a collapsed group holds that group's state.
                own["collapsed"] = old.get("collapsed")
        settings.sort(key=lambda setting: int(setting["min"]))
        columns.children = [element(f"{columns.prefix}col", setting) for setting in settings]
        return columns

    def _wider(self, area: Area) -> Area:
        return area._replace(right=max(area.right, self._new[-1]))

    def _widen(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node.get("ref"):
                node.attributes["ref"] = str(self._wider(Area.parse(node.get("ref"))))

    def _widen_dimension(self, xml: XmlText, node: Node) -> None:
        """Some programs state a wrong size, so it is worked out again."""
        rows = [max(values) for values in self._sheet.values.values()]
        rows += [cell.row for cell in self._sheet.formulas]
        if node.get("ref"):
            node.attributes["ref"] = str(Area(1, 1, self._new[-1], max(rows)))
            rewrite(xml, node)
        else:
            remove(xml, node)

    def _widen_filter(self, xml: XmlText, node: Node) -> None:
        area = self._sheet.filter
        if area is None or area.bottom < self.segments.header_row:
            return
        others = [table for table in self._sheet.tables if table != self.segments.table]
        if any(table.area.overlaps(self._wider(area)) for table in others):
            note(f"{self.segments.place}: the scores are outside the filter; a table is between.")
            return
        self._widen([node, *node.within("sortState")])
        self._widened.append(area)
        rewrite(xml, node)

    def _widen_table(self, copy: Copy, table: Table) -> None:
        """A table has no gaps, so it also takes in the columns before the new ones."""
        xml = copy.xml(table.part)
        (root,) = xml.elements(["table"], ["table"])
        (columns,) = root.named("tableColumns")
        old = columns.named("tableColumn")
        header_row = self.segments.header_row
        added = range(table.area.right + 1, self._new[-1] + 1)
        fillers = {
            column: f"column {column}"
            for column in added
            if column not in self._new and self._sheet.value(header_row, column) is None
        }
        own = self._headers | fillers
        names = [own.get(column, self._sheet.value(header_row, column)) for column in added]
        old_names = [unescaped(column.get("name")) for column in old]
        if obstacle := self._obstacle(table, added, old_names + names):
            note(f"{self.segments.place}: the scores are outside the table, because {obstacle}.")
            return
        self._headers = own
        last_id = max((int(column.get("id")) for column in old), default=0)
        for number, name in enumerate(names, last_id + 1):
            attributes = {"id": str(number), "name": escaped(name).replace("\n", "_x000a_")}
            columns.children.append(element(f"{root.prefix}tableColumn", attributes))
        columns.attributes["count"] = str(len(old) + len(names))
        self._widen([root, *root.within("autoFilter", "sortState")])
        self._widened.append(table.area)
        rewrite(xml, root)

    def _obstacle(self, table: Table, added: range, names: list[Any]) -> str:
        """Say why Excel would not accept the wider table, if it would not."""
        sheet = self._sheet
        area = table.area._replace(left=added[0], right=added[-1])
        if table.is_query:
            return "a query defines its columns"
        blocks = [other.area for other in sheet.tables] + sheet.merges + sheet.arrays
        if any(area.overlaps(block) for block in blocks + ([sheet.filter] if sheet.filter else [])):
            return "a merge, an array formula, a filter or another table is in the way"
        header_cells = [Position(self.segments.header_row, column) for column in added]
        if (
            any(cell in sheet.formulas for cell in header_cells)
            or not all(
                isinstance(name, str) and 0 < len(name) <= _MAX_TABLE_HEADER for name in names
            )
            or len({name.casefold() for name in names}) < len(names)
        ):
            return "a table's headers must be distinct texts"
        totals = [Position(area.bottom, column) for column in added if table.totals_rows]
        if any(cell in sheet.formulas or sheet.value(*cell) is not None for cell in totals):
            return "a cell beside its totals row is in use"
        return ""

    def update_names(self, names: Node) -> None:
        """Mark the columns as refree's, and widen the name that Excel keeps for a filter."""
        title, sheet_id = self._sheet.tab.title, str(self._sheet.tab.position)
        header_row = self.segments.header_row
        for name in names.named("definedName"):
            if name.get("localSheetId") != sheet_id:
                continue
            if name.get("name").startswith(MARKER):
                names.children.remove(name)
            elif name.get("name") == _FILTER_NAME and self._widened:
                name.children = [self._wider(self._widened[-1]).absolute(title)]
        for field, column in self._columns.items():
            attributes = {"name": marker_name(field), "localSheetId": sheet_id, "hidden": "1"}
            header_cell = Area(column, header_row, column, header_row).absolute(title)
            names.children.append(element(f"{names.prefix}definedName", attributes, header_cell))
