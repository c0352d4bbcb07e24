"""An Excel list for reviewers: each segment's id, text, words and scores."""

import datetime
import io
import math
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, Any

import regex

from refree._util.progress import note
from refree.errors import OutputError
from refree.formats.rows import Result, Row, as_cell, find_column
from refree.formats.streams import temporary_files
from refree.formats.tables.jsonl import plain_json
from refree.text.tokens import count_words

_MOST_ROWS, _MOST_CHARACTERS, _MOST_DIGITS = 1_048_575, 32_767, 15
_NOT_IN_XML = regex.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)")
_WIDE = ("source", "target")


def write(results: Iterable[Result], stream: IO[bytes], source_column: str) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book, columns, count = openpyxl.Workbook(write_only=True), list[str](), 0
    sheet, wrapped = book.create_sheet("Review"), Alignment(wrap_text=True, vertical="top")

    def cell(value: Any, row: Row) -> Any:
        value = _for_excel(value, row)
        if not isinstance(value, str):
            return value
        found = WriteOnlyCell(sheet, value)
        # openpyxl would take text that starts with = for a formula.
        found.data_type, found.alignment = "s", wrapped
        return found

    try:
        for count, (row, added) in enumerate(results, 1):
            fields = {} if find_column("id", row.fields) else {"id": row.line}
            fields |= row.fields
            if row.has(source_column) and not find_column("words", row.fields):
                fields["words"] = count_words(row.text(source_column))
            fields |= {name: as_cell(name, value) for name, value in added.items()}
            if not columns:
                columns, sheet.freeze_panes = list(fields), "A2"
                for place, name in enumerate(columns, 1):
                    is_wide = any(find_column(wide, [name]) for wide in (*_WIDE, source_column))
                    sheet.column_dimensions[get_column_letter(place)].width = 60 if is_wide else 14
                header = [cell(str(name), row) for name in columns]
                for title in header:
                    title.font = Font(bold=True)
                sheet.append(header)
            if count > _MOST_ROWS or fields.keys() - columns:
                cause = (
                    "a sheet has no room for it"
                    if count > _MOST_ROWS
                    else "it has a field that the first row lacks"
                )
                raise OutputError(f"{row.place}: {cause}. Write .jsonl instead.")
            sheet.append([cell(fields.get(name), row) for name in columns])
        if columns:
            sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{count + 1}"
        # An archive whose stream fails would complain again when it is collected.
        book.save(whole := io.BytesIO())
    except Exception as error:
        # Rows wait in a temporary file, which lxml writes if it is installed.
        if isinstance(error, OSError) or type(error).__name__ == "SerialisationError":
            raise OutputError(f"cannot write {temporary_files()}: {error}. Make room.") from error
        raise
    finally:
        with suppress(Exception):
            sheet.close()
    stream.write(whole.getbuffer())


def _for_excel(value: Any, row: Row) -> Any:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    is_number = isinstance(value, int | float) and abs(value) < 10**_MOST_DIGITS
    if is_number or (isinstance(value, datetime.date) and not getattr(value, "tzinfo", None)):
        return value
    text = plain_json(value) if isinstance(value, list | tuple | dict) else str(value)
    text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > _MOST_CHARACTERS:
        note(
            f"{row.place}: a text is cut to the {_MOST_CHARACTERS:,} characters that a cell holds."
        )
    return text[:_MOST_CHARACTERS]
