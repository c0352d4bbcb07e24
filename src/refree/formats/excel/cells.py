"""The values of cells, read from a sheet's XML and written to it."""

import datetime
import math
import re
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from refree.errors import OutputError
from refree.formats.excel.archive import MAX_STRINGS_BYTES, Archive
from refree.formats.office import local_name

MAX_CHARACTERS = 32_767

# A character that XML cannot hold is written as _x000B_, and so is the _ of text that looks so.
_NOT_IN_XML = r"\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(rf"[{_NOT_IN_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_IN_XML}])")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class CellReader:
    """Turns a cell's XML into a value, with the workbook's shared strings and date formats."""

    def __init__(self, archive: Archive, *, counts_from_1904: bool) -> None:
        self._archive = archive
        self._time_styles = self._read_time_styles()
        self._epoch = (
            datetime.datetime(1904, 1, 1) if counts_from_1904 else datetime.datetime(1899, 12, 30)
        )

    def value(self, cell: Element, content: Element) -> Any:
        """`content` is the cell's `v` or `is` element."""
        kind, text = cell.get("t", "n"), content.text
        if local_name(content.tag) == "is":
            return _rich_text(content)
        if not text:
            return None
        if kind == "s":
            if not 0 <= int(text) < len(self._strings):
                raise ValueError("a cell refers to a text that is missing")
            return self._strings[int(text)]
        if kind == "n":
            return self._number(text, cell.get("s", "0"))
        if kind == "b":
            return is_true(text)
        if kind == "d":
            from openpyxl.utils.datetime import from_ISO8601

            return from_ISO8601(text)
        return unescaped(text)

    def _number(self, text: str, style: str) -> Any:
        number = int(text) if text.lstrip("-").isdigit() else float(text)
        if style not in self._time_styles:
            return number
        from openpyxl.utils.datetime import from_excel

        try:
            return from_excel(number, self._epoch, timedelta=self._time_styles[style])
        except (OverflowError, ValueError):
            return number

    @cached_property
    def _strings(self) -> list[str]:
        archive = self._archive
        return [
            _rich_text(item)
            for part in archive.related(archive.workbook_part, "sharedStrings")[:1]
            for item in archive.elements(part, "sst/si", max_bytes=MAX_STRINGS_BYTES)
        ]

    def _read_time_styles(self) -> dict[str, bool]:
        """For each style that shows a date or a time, whether it is a duration."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format

        formats = dict(BUILTIN_FORMATS)
        styles = []
        for part in self._archive.related(self._archive.workbook_part, "styles")[:1]:
            for element in self._archive.elements(part, "numFmts/numFmt", "cellXfs/xf"):
                number = int(element.get("numFmtId", "0"))
                if local_name(element.tag) == "xf":
                    styles.append(formats.get(number))
                else:
                    # Excel's own limit, which keeps openpyxl's patterns quick.
                    formats[number] = element.get("formatCode", "")[:255]
        return {
            str(style): is_timedelta_format(code)
            for style, code in enumerate(styles)
            if is_date_format(code)
        }


def is_true(attribute: str | None) -> bool:
    return attribute in ("1", "true")


def _rich_text(item: Element) -> str:
    """Join a text's runs. Its phonetic guides (`rPh`) are not part of it."""
    pieces = []
    for child in item:
        if local_name(child.tag) == "t":
            pieces.append(child.text or "")
        elif local_name(child.tag) == "r":
            pieces += [part.text or "" for part in child if local_name(part.tag) == "t"]
    return "".join(map(unescaped, pieces))


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    # An emoji may be escaped as two surrogates.
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def xml_text(text: str) -> str:
    """An XML parser would turn a bare carriage return into a line feed."""
    return escape(text).replace("\r", "&#13;")


def check_length(value: Any, name: str, place: str) -> None:
    """Excel counts in UTF-16, and cuts a longer text when it opens the file."""
    if not isinstance(value, str) or len(value) <= MAX_CHARACTERS // 2:
        return
    if len(value.encode("utf-16-le", "surrogatepass")) // 2 > MAX_CHARACTERS:
        raise OutputError(
            f"{place}: '{name[:40]}' is longer than the {MAX_CHARACTERS:,} characters that an "
            "Excel cell holds. Write .jsonl or .csv instead."
        )


def cell_xml(
    reference: str, value: str | float | None, style: int | str = 0, prefix: str = ""
) -> str:
    """Text is written as a string, so it is never a formula. `prefix` is the namespace's."""
    start = f'<{prefix}c r="{reference}" s="{style}"' if style else f'<{prefix}c r="{reference}"'
    if isinstance(value, str):
        space = ' xml:space="preserve"' if value != " ".join(value.split()) else ""
        text = f"<{prefix}t{space}>{xml_text(escaped(value))}</{prefix}t>"
        return f'{start} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'
    if value is None or not math.isfinite(value):
        return f"{start}/>"
    if isinstance(value, bool):
        return f'{start} t="b"><{prefix}v>{value:d}</{prefix}v></{prefix}c>'
    return f"{start}><{prefix}v>{value}</{prefix}v></{prefix}c>"
