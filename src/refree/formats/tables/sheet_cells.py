"""Add the cells of scores to a worksheet's XML, so that all else in it survives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any
from xml.sax.saxutils import escape

from refree._util.progress import note
from refree.formats.rows import as_cell, free_names
from refree.formats.xml_text import XmlText

_OURS = ("score", "low", "high", "flags", "spans", "accept")


@dataclass(eq=False)
class Sheet:
    title: str
    header_row: int
    columns: list[str]
    width: int
    """The last column that holds a value, under a header or not."""
    added: dict[int, Mapping[str, Any]] = field(default_factory=dict)


def _places(sheet: Sheet, names: list[str]) -> tuple[dict[str, int], dict[str, str]]:
    """Return each field's column, from 1, and the headers to write. Earlier scores are replaced."""
    earlier = {}
    for prefix in ("", "refree_"):
        plain = [column.removeprefix(prefix) for column in sheet.columns]
        for start in (n for n in range(len(plain)) if tuple(plain[n : n + 4]) == _OURS[:4]):
            run = takewhile(_OURS.__contains__, plain[start:])
            earlier = {name: place for place, name in enumerate(run, start + 1)}
    if earlier:
        note(f"The earlier scores in the sheet {sheet.title} are replaced.")
    new = [name for name in names if name not in earlier]
    places = earlier | {name: place for place, name in enumerate(new, sheet.width + 1)}
    return places, dict(zip(new, free_names(new, sheet.columns), strict=True))


def with_cells(xml: XmlText, sheet: Sheet) -> XmlText:
    from openpyxl.utils.cell import column_index_from_string, get_column_letter

    places, headers = _places(sheet, list(next(iter(sheet.added.values()))))
    number = 0
    for row in xml.elements(["worksheet"], ["dimension", "row"]):
        if row.name == "dimension":
            # It is optional, and would now be too small.
            xml.replace(row.start, xml.end(row))
            continue
        number = int(row.get("r") or number + 1)
        if number == sheet.header_row:
            values: Mapping[str, Any] = headers
        elif number in sheet.added:
            values = {**dict.fromkeys(places), **sheet.added[number]}
        else:
            continue
        new = {}
        for name, value in values.items():
            reference = f"{get_column_letter(places[name])}{number}"
            new[places[name]] = _cell(row.prefix, reference, as_cell(name, value))
        xml.remove_attributes(row, ["spans"])
        column, waiting = 0, sorted(new)
        for cell in row.named("c"):
            letters = cell.get("r").rstrip("0123456789")
            column = column_index_from_string(letters) if cell.get("r") else column + 1
            due, waiting = [p for p in waiting if p <= column], [p for p in waiting if p > column]
            if due:
                end = xml.end(cell) if column in new else cell.start
                xml.replace(cell.start, end, "".join(map(new.__getitem__, due)))
        xml.insert(row.closing, "".join(map(new.__getitem__, waiting)))
    return xml


def _cell(prefix: str, reference: str, value: Any) -> str:
    kind, content = "n", f"<{prefix}v>{value}</{prefix}v>" if value is not None else ""
    if isinstance(value, bool):
        kind, content = "b", f"<{prefix}v>{value:d}</{prefix}v>"
    elif isinstance(value, str):
        kind = "inlineStr"
        content = f"<{prefix}is><{prefix}t>{escape(value)}</{prefix}t></{prefix}is>"
    return f'<{prefix}c r="{reference}" t="{kind}">{content}</{prefix}c>'
