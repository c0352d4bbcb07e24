"""A new workbook for reviewers: each segment's id, text, word count and scores."""

import datetime
import io
import math
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import IO, Any

from refree.errors import OutputError
from refree.formats.excel.archive import MAX_SHEET_BYTES
from refree.formats.excel.areas import LAST_COLUMN, LAST_ROW, Area, column_letters
from refree.formats.excel.cells import MAX_CHARACTERS, cell_xml, check_length
from refree.formats.excel.editing import WORKBOOK_TYPES, zip_entry
from refree.formats.excel.new_columns import marker_name
from refree.formats.rows import Result, Row, as_cell, find_column
from refree.formats.tables.jsonl import plain_json
from refree.text.tokens import count_words

_TITLE = "Review"
_MAX_DIGITS = 15
# Excel's calendar is wrong before this day.
_FIRST_DAY = datetime.date(1900, 3, 1)

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONSHIPS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_PART_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

# Positions in `cellXfs` below. Quoted text stays text even after a reviewer edits it.
_PLAIN, _HEADER, _TEXT, _QUOTED_TEXT, _DATE, _DATE_AND_TIME = range(6)
_WRAPPED = '<alignment vertical="top" wrapText="1"/>'
_STYLES = f"""<styleSheet xmlns="{_MAIN}">
<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/>
<numFmt numFmtId="165" formatCode="yyyy-mm-dd h:mm:ss"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="6"><xf numFmtId="0" fontId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" xfId="0" applyFont="1" applyAlignment="1">{_WRAPPED}</xf>
<xf numFmtId="0" fontId="0" xfId="0" applyAlignment="1">{_WRAPPED}</xf>
<xf numFmtId="0" fontId="0" xfId="0" quotePrefix="1" applyAlignment="1">{_WRAPPED}</xf>
<xf numFmtId="164" fontId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" xfId="0" applyNumberFormat="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews>"
)


def write(
    results: Iterable[Result], stream: IO[bytes], source_column: str, extension: str = "xlsx"
) -> None:
    """Rows are compressed in memory as they come, so no temporary file holds their text."""
    sheet = _ReviewSheet(source_column)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, xml in _fixed_parts(extension).items():
            archive.writestr(zip_entry(name), _DECLARATION + xml)
        with archive.open(zip_entry("xl/worksheets/sheet1.xml"), "w") as part:
            size = 0
            for xml in sheet.pieces(iter(results)):
                size += part.write(xml.encode())
                if size > MAX_SHEET_BYTES:
                    raise OutputError("the rows are too large for a sheet. Write .jsonl instead.")
        archive.writestr(zip_entry("xl/workbook.xml"), _DECLARATION + _workbook(sheet.names))
    stream.write(packed.getbuffer())


class _ReviewSheet:
    def __init__(self, source_column: str) -> None:
        self._source_column = source_column
        self.names: dict[str, Area] = {}
        """The defined names, which are known once every row is written."""

    def pieces(self, results: Iterator[Result]) -> Iterator[str]:
        yield f'{_DECLARATION}<worksheet xmlns="{_MAIN}">'
        first = next(results, None)
        if first is None:
            yield "<sheetData/></worksheet>"
            return
        columns = dict.fromkeys(self._fields(*first))
        if len(columns) > LAST_COLUMN:
            raise _refusal(first[0], "it has more fields than a sheet has columns")
        yield f"{_FROZEN_HEADER}<cols>{self._widths(columns)}</cols><sheetData>"
        yield _row_xml(1, {name: str(name) for name in columns}, first[0])
        for number, (row, added) in enumerate(chain([first], results), 2):
            fields = columns | self._fields(row, added)
            if len(fields) > len(columns):
                raise _refusal(row, "it has a field that the first row lacks")
            if number > LAST_ROW:
                raise _refusal(row, "a sheet has no room for it")
            yield _row_xml(number, fields, row)
        area = Area(1, 1, len(columns), number)
        yield f'</sheetData><autoFilter ref="{area}"/></worksheet>'
        self.names["_xlnm._FilterDatabase"] = area
        self._mark_scores(columns, first[1])

    def _mark_scores(self, columns: Iterable[str], added: Mapping[str, Any]) -> None:
        """A later run replaces marked columns, so one that is added for labels gets no marker."""
        if marker_name("score") not in map(marker_name, added):
            return
        for column, name in enumerate(columns, 1):
            if name in added:
                self.names[marker_name(name)] = Area(column, 1, column, 1)

    def _fields(self, row: Row, added: Mapping[str, Any]) -> dict[str, Any]:
        fields: dict[str, Any] = {} if row.has("id") else {"id": row.line}
        fields.update(row.fields)
        if row.has(self._source_column) and not row.has("words"):
            fields["words"] = count_words(row.text(self._source_column))
        return fields | {name: as_cell(name, value) for name, value in added.items()}

    def _widths(self, columns: Iterable[str]) -> str:
        texts = "source", "target", "findings", self._source_column
        settings = []
        for column, name in enumerate(columns, 1):
            width = 60 if any(find_column(text, [name]) for text in texts) else 14
            settings.append(f'<col min="{column}" max="{column}" width="{width}" customWidth="1"/>')
        return "".join(settings)


def _refusal(row: Row, cause: str) -> OutputError:
    return OutputError(f"{row.place}: {cause}. Write .jsonl instead.")


def _row_xml(number: int, fields: Mapping[str, Any], row: Row) -> str:
    cells = []
    for column, (name, given) in enumerate(fields.items(), 1):
        if given is None:
            continue
        value, style = _value_and_style(given)
        if isinstance(value, str) and len(value) > MAX_CHARACTERS // 2:
            check_length(value, str(name), row.place)
        reference = f"{column_letters(column)}{number}"
        cells.append(cell_xml(reference, value, _HEADER if number == 1 else style))
    return f'<row r="{number}">{"".join(cells)}</row>'


def _value_and_style(value: Any) -> tuple[str | float, int]:
    """A value that Excel would change, such as a 20-digit id, is written as text."""
    if isinstance(value, int | float) and (abs(value) < 10**_MAX_DIGITS or _is_nan(value)):
        return value, _PLAIN
    if isinstance(value, datetime.date) and _fits_the_calendar(value):
        from openpyxl.utils.datetime import to_excel

        return to_excel(value), _DATE_AND_TIME if isinstance(value, datetime.datetime) else _DATE
    text = plain_json(value) if isinstance(value, list | tuple | dict) else str(value)
    return text, _QUOTED_TEXT if text.startswith(("=", "+", "-", "@")) else _TEXT


def _is_nan(number: float) -> bool:
    return isinstance(number, float) and math.isnan(number)


def _fits_the_calendar(moment: datetime.date) -> bool:
    has_time_zone = getattr(moment, "tzinfo", None) is not None
    return not has_time_zone and (moment.year, moment.month) >= (_FIRST_DAY.year, _FIRST_DAY.month)


def _workbook(names: Mapping[str, Area]) -> str:
    defined = "".join(
        f'<definedName name="{name}" localSheetId="0" hidden="1">{area.absolute(_TITLE)}'
        "</definedName>"
        for name, area in names.items()
    )
    return (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONSHIPS}">'
        "<bookViews><workbookView/></bookViews>"
        f'<sheets><sheet name="{_TITLE}" sheetId="1" r:id="worksheet"/></sheets>'
        f"{f'<definedNames>{defined}</definedNames>' if defined else ''}</workbook>"
    )


def _fixed_parts(extension: str) -> dict[str, str]:
    types = {
        "/xl/workbook.xml": WORKBOOK_TYPES[extension],
        "/xl/worksheets/sheet1.xml": f"{_PART_TYPE}.worksheet+xml",
        "/xl/styles.xml": f"{_PART_TYPE}.styles+xml",
    }
    overrides = "".join(
        f'<Override PartName="{part}" ContentType="{kind}"/>' for part, kind in types.items()
    )
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>'
        ),
        "_rels/.rels": _relationships({"officeDocument": "xl/workbook.xml"}),
        "xl/_rels/workbook.xml.rels": _relationships(
            {"worksheet": "worksheets/sheet1.xml", "styles": "styles.xml"}
        ),
        "xl/styles.xml": _STYLES,
    }


def _relationships(targets: Mapping[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="{kind}" Type="{_RELATIONSHIPS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
