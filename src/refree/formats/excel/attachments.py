"""When rows are removed, move what is attached to cells: merges, rules, tables, notes, charts."""

from collections.abc import Sequence

from refree.formats.excel.areas import Area
from refree.formats.excel.editing import Copy, children, is_top_level, remove, rewrite, serialised
from refree.formats.excel.formulas import locating
from refree.formats.excel.references import RemovalError, Removed, Renumbering
from refree.formats.excel.sheets import Sheet, Tab
from refree.formats.xml_text import Node

_WITH_RANGES = (
    "dimension",
    "protectedRanges",
    "autoFilter",
    "sortState",
    "customSheetViews",
    "mergeCells",
    "conditionalFormatting",
    "dataValidations",
    "hyperlinks",
    "rowBreaks",
    "ignoredErrors",
    "extLst",
)
_RULES = ("formula", "formula1", "formula2", "f")
_NOT_MOVED = {
    "scenarios": "a scenario",
    "dataConsolidate": "a consolidation",
    "sparklineGroup": "a sparkline",
}
_MOVED_OR_UNAFFECTED = (
    "table",
    "comments",
    "threadedComment",
    "vmlDrawing",
    "drawing",
    "hyperlink",
    "printerSettings",
    "image",
    "customProperty",
)
_CHART_TYPES = ("chart", "chartEx")


class Attachments:
    def __init__(self, copy: Copy, renumbering: Renumbering) -> None:
        self._copy = copy
        self._archive = copy.archive
        self._renumbering = renumbering

    def update_sheet(self, sheet: Sheet) -> None:
        """A sheet that keeps its rows may still refer to one that does not."""
        removed = self._renumbering.removed.get(sheet.key)
        if removed:
            self._check(sheet, removed)
            self._move_comments(sheet, removed)
            self._move_drawings(sheet, removed)
        ranges = _Ranges(sheet.key, self._renumbering)
        xml = self._copy.sheet_xml(sheet.tab.part)
        for node in xml.elements(["worksheet"], [*_WITH_RANGES, *_NOT_MOVED]):
            if not is_top_level(node):
                continue
            before = serialised(node)
            if not ranges.move(node):
                remove(xml, node)
            elif serialised(node) != before:
                rewrite(xml, node)
        for table in sheet.tables:
            xml = self._copy.xml(table.part)
            (root,) = xml.elements(["table"], ["table"])
            ranges.move_table(root, table.area.top + table.header_rows)
            rewrite(xml, root)

    def _check(self, sheet: Sheet, removed: Removed) -> None:
        for link in self._archive.relationships(sheet.tab.part):
            if link.kind not in _MOVED_OR_UNAFFECTED:
                raise RemovalError(f"it has an object that is tied to its rows ({link.kind})")
        for merge in sheet.merges:
            has_value = sheet.value(merge.top, merge.left) is not None
            if has_value and merge.top in removed and removed.new_area(merge):
                raise RemovalError(f"the merged cells {merge} would lose their text")
        for table in sheet.tables:
            area = table.area
            body = area._replace(
                top=area.top + table.header_rows, bottom=area.bottom - table.totals_rows
            )
            lost = removed.count(area.top, area.bottom)
            if lost > removed.count(body.top, body.bottom) or (lost and not removed.new_area(body)):
                raise RemovalError(f"the table at {area} would lose its header or all its rows")
            if lost and table.is_query:
                raise RemovalError(f"a query fills the table at {area}")

    def _move_comments(self, sheet: Sheet, removed: Removed) -> None:
        """A comment goes with its row. Its box is a shape in another part."""
        for kind, root, name in (
            ("comments", "comments", "comment"),
            ("threadedComment", "ThreadedComments", "threadedComment"),
        ):
            for part in self._archive.related(sheet.tab.part, kind):
                xml = self._copy.xml(part)
                for comment in xml.elements([root], [name]):
                    if area := removed.new_area(Area.parse(comment.get("ref"))):
                        comment.attributes["ref"] = str(area)
                        rewrite(xml, comment)
                    else:
                        remove(xml, comment)
        for part in self._archive.related(sheet.tab.part, "vmlDrawing"):
            xml = self._copy.xml(part)
            for shape in xml.elements(["xml"], ["shape"]):
                if _move_comment_box(shape, removed):
                    rewrite(xml, shape)
                else:
                    remove(xml, shape)

    def _move_drawings(self, sheet: Sheet, removed: Removed) -> None:
        for part in self._archive.related(sheet.tab.part, "drawing"):
            xml = self._copy.xml(part)
            for anchor in xml.elements(["wsDr"], ["oneCellAnchor", "twoCellAnchor"]):
                # Its rows count from 0.
                rows = [row for end in anchor.named("from", "to") for row in end.named("row")]
                top = int(rows[0].text()) + 1
                if top in removed and not any(anchor.within("graphicFrame")):
                    raise RemovalError(f"a picture or a shape is in the rejected row {top}")
                for row in rows:
                    row.children = [str(int(row.text()) - top + removed.new_row(top))]
                rewrite(xml, anchor)

    def update_workbook(self, tabs: Sequence[Tab]) -> None:
        workbook = self._archive.workbook_part
        xml = self._copy.xml(workbook)
        for name in xml.elements(["workbook"], ["definedName"]):
            with locating(f"the defined name {name.get('name')}"):
                name.children = [self._renumbering.formula(name.text(), "")]
            rewrite(xml, name)
        for part in self._archive.related(workbook, "pivotCacheDefinition"):
            for source in self._archive.elements(part, "cacheSource/worksheetSource"):
                if (
                    source.get("name")
                    or source.get("sheet", "").lower() in self._renumbering.removed
                ):
                    raise RemovalError("a pivot table: it keeps its own copy of the rows")
        charts = {
            chart: tab
            for tab in tabs
            for drawing in self._archive.related(tab.part, "drawing")
            for kind in _CHART_TYPES
            for chart in self._archive.related(drawing, kind)
        }
        for chart, tab in charts.items():
            xml = self._copy.xml(chart)
            for series in xml.elements(["chartSpace"], ["f"]):
                with locating(f"a chart in the sheet {tab.title}"):
                    series.children = [self._renumbering.formula(series.text(), "")]
                rewrite(xml, series)


def _move_comment_box(shape: Node, removed: Removed) -> bool:
    """Return False if its cell is removed. Its rows count from 0."""
    for box in shape.named("ClientData"):
        if box.get("ObjectType") != "Note":
            raise RemovalError("it has a form control")
        (row,) = box.named("Row")
        old = int(row.text()) + 1
        if old in removed:
            return False
        shift = old - removed.new_row(old)
        row.children = [str(old - 1 - shift)]
        for anchor in box.named("Anchor"):
            numbers = [int(number) for number in anchor.text().split(",")]
            for top_or_bottom in (2, 6):
                numbers[top_or_bottom] = max(numbers[top_or_bottom] - shift, 0)
            anchor.children = [", ".join(map(str, numbers))]
    return True


class _Ranges:
    """Moves the ranges and formulas in the elements of one sheet."""

    def __init__(self, key: str, renumbering: Renumbering) -> None:
        self._key = key
        self._renumbering = renumbering
        self._removed = renumbering.removed.get(key, Removed([]))

    def move(self, node: Node, tops: tuple[int, int] = (1, 1)) -> bool:
        """Change an element in place, and return False if nothing is left of it.

        `tops` are the old and the new first row of the range that its rules apply to.
        """
        if node.name in _NOT_MOVED and self._key in self._renumbering.removed:
            raise RemovalError(f"it has {_NOT_MOVED[node.name]}")
        if node.name == "brk" and node.parent and node.parent.name == "rowBreaks":
            row = int(node.get("id", "0"))
            node.attributes["id"] = str(self._removed.new_row(row))
            return row not in self._removed
        if old := _areas_of(node):
            new = [moved for area in old if (moved := self._removed.new_area(area))]
            is_one_cell = len(new) == 1 and ":" not in str(new[0])
            if not new or (node.name == "mergeCell" and is_one_cell and new != old):
                return False
            if new != old:
                _set_areas(node, new)
            tops = min(area.top for area in old), min(area.top for area in new)
        self._rewrite_formulas(node, tops)
        return self._move_children(node, tops) or bool(old)

    def _rewrite_formulas(self, node: Node, tops: tuple[int, int]) -> None:
        if node.name in _RULES and not any(children(node)):
            node.children = [self._renumbering.rule(node.text(), self._key, *tops)]
        for name, attribute in (("hyperlink", "location"), ("cfvo", "val")):
            if node.name == name and node.get(attribute):
                node.attributes[attribute] = self._renumbering.formula(
                    node.get(attribute), self._key
                )

    def _move_children(self, node: Node, tops: tuple[int, int]) -> bool:
        """Return False if it had children and has none now, which the schema does not allow."""
        old = list(children(node))
        kept = [child for child in old if self.move(child, tops)]
        if len(kept) == len(old):
            return True
        node.children = list(kept)
        manual_breaks = [child for child in kept if child.get("man") in ("1", "true")]
        for attribute, counted in (("count", kept), ("manualBreakCount", manual_breaks)):
            if attribute in node.attributes:
                node.attributes[attribute] = str(len(counted))
        return bool(kept)

    def move_table(self, table: Node, first_row: int) -> None:
        self.move(table)
        tops = first_row, self._removed.new_row(first_row)
        for formula in table.within("calculatedColumnFormula"):
            formula.children = [self._renumbering.rule(formula.text(), self._key, *tops)]
        for formula in table.within("totalsRowFormula"):
            formula.children = [self._renumbering.formula(formula.text(), self._key)]


def _areas_of(node: Node) -> list[Area]:
    """Excel 2010's extensions give the range in a child element."""
    child = node.first("sqref")
    text = child.text() if child else node.get("sqref") or node.get("ref")
    return [Area.parse(reference) for reference in text.split()]


def _set_areas(node: Node, areas: list[Area]) -> None:
    text = " ".join(map(str, areas))
    if child := node.first("sqref"):
        child.children = [text]
    else:
        node.attributes["sqref" if "sqref" in node.attributes else "ref"] = text
