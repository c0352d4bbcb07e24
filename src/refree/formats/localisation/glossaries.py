"""Read a glossary: TBX of either version, or a table."""

from collections.abc import Iterator

from refree.errors import InputError
from refree.formats.inputs import Data, is_path, read_rows
from refree.formats.localisation.concepts import Concept
from refree.formats.localisation.glossary_tables import is_header, read_table
from refree.formats.localisation.tbx import read_tbx
from refree.formats.rows import Opening, Row
from refree.formats.streams import extension_of, name_of, read_bytes
from refree.formats.xml_text import XmlText
from refree.records import SIDES, SOURCE

# Columns to find the header by. With none it is the first line of several cells, which may be a
# title; then the commonest language finds it.
_HEADER_CLUES = (SIDES, (), (SOURCE,), ("en",), ("en-US",), ("en-GB",))


def read_glossary(data: Data, encoding: str | None) -> list[Concept]:
    name = name_of(data) if is_path(data) else "the glossary"
    if is_path(data) and extension_of(data) in ("tbx", "xml"):
        concepts = list(read_tbx(XmlText(read_bytes(data), name)))
    else:
        concepts = list(read_table(_rows(data, name, Opening(encoding=encoding))))
    if not any(any(one.allowed.values()) or any(one.forbidden.values()) for one in concepts):
        raise InputError(f"{name} holds no term. Check it.")
    return concepts


def _rows(data: Data, name: str, how: Opening) -> list[Row]:
    data = list(data) if isinstance(data, Iterator) else data
    other_errors = []
    for needed in _HEADER_CLUES:
        try:
            rows = read_rows(data, needed, how)
            first = next(rows, None)
        except InputError as error:
            if "no column" not in str(error) and "no header" not in str(error):
                other_errors.append(error)
            continue
        if first is None:
            return []
        if is_header(first.fields):
            return [first, *rows]
    if other_errors:
        raise other_errors[0]
    raise InputError(
        f"{name}: no header names the columns. Name them source and target, or by their "
        "languages, such as en and de."
    )
