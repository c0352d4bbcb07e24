"""Read a glossary: TBX of either version, or a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from refree.errors import InputError
from refree.formats.inputs import Data, is_path, read_rows
from refree.formats.rows import Opening, Row, find_column
from refree.formats.streams import extension_of, name_of, read_bytes
from refree.formats.xml_text import Node, XmlText
from refree.records import SIDES
from refree.text.language_tags import language_of

_STATUS_KINDS = ("administrativeStatus", "normativeAuthorization", "usageStatus", "status")
_FORBIDDEN = re.compile(
    r"deprecated|superseded|forbidden|obsolete|not ?recommended|banned|rejected", re.IGNORECASE
)
_YES, _NO = ("yes", "true", "x", "1", "y"), ("no", "false", "0", "n", "")
_ALTERNATIVES = re.compile(r"\s*[|;]\s*")


@dataclass
class Concept:
    """Its terms by language or, in a table of sources and targets, by side."""

    allowed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    forbidden: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def read_glossary(data: Data, encoding: str | None) -> list[Concept]:
    if is_path(data) and extension_of(data) in ("tbx", "xml"):
        concepts = list(_of_tbx(XmlText(read_bytes(data), name_of(data))))
    else:
        concepts = list(map(_of_row, _table(data, Opening(encoding=encoding))))
    if not any(concept.allowed or concept.forbidden for concept in concepts):
        raise InputError(
            f"{name_of(data) if is_path(data) else 'the glossary'} holds no term. Check it."
        )
    return concepts


def _of_tbx(xml: XmlText) -> Iterator[Concept]:
    for entry in xml.elements(["martif", "tbx"], ["termEntry", "conceptEntry"]):
        concept = Concept()
        for section in entry.within("tig", "ntig", "termSec"):
            terms = concept.forbidden if _is_forbidden(section) else concept.allowed
            for term in section.within("term"):
                terms[language_of(section.inherited("xml:lang"))].append(term.text().strip())
        yield concept


def _is_forbidden(section: Node) -> bool:
    notes = section.within("termNote", "descrip", "admin", *_STATUS_KINDS)
    kinds = ((note.get("type", note.name), note.text().strip()) for note in notes)
    return any(
        (kind in _STATUS_KINDS and _FORBIDDEN.search(text))
        or (kind == "forbidden" and text.lower() in _YES)
        for kind, text in kinds
    )


def _table(data: Data, how: Opening) -> list[Row]:
    """Columns are named source and target, or by their languages."""
    try:
        return list(read_rows(data, SIDES, how))
    except InputError as error:
        if "no column" not in str(error) and "no header" not in str(error):
            raise
        try:
            rows = list(read_rows(data, (), how))
        except InputError:
            rows = []
        if not rows or sum(map(bool, map(_language_of_column, rows[0].fields))) < 2:
            raise InputError(
                f"{name_of(data) if is_path(data) else 'the glossary'}: no header names the "
                "columns. Name them source and target, or by their languages, such as en and de."
            ) from error
        return rows


def _language_of_column(name: str) -> str:
    return (
        language_of(name)
        if re.fullmatch(r"\s*(?!id\s*$)[a-z]{2}([-_]\w+)*\s*", name, re.IGNORECASE)
        else ""
    )


def _of_row(row: Row) -> Concept:
    def terms(column: str) -> list[str]:
        return list(filter(None, _ALTERNATIVES.split(row.text(column).strip())))

    has_sides = all(map(row.has, SIDES))
    columns = (
        {find_column(side, row.fields): side for side in SIDES}
        if has_sides
        else {name: language for name in row.fields if (language := _language_of_column(name))}
    )
    concept, target = Concept(), list(columns.values())[-1]
    for column, key in columns.items():
        concept.allowed[key] += terms(column)
    mark = row.text("forbidden").strip().lower() if row.has("forbidden") else ""
    if mark in _YES or (row.has("status") and _FORBIDDEN.search(row.text("status"))):
        concept.forbidden[target] = concept.allowed.pop(target)
    elif mark not in _NO:
        concept.forbidden[target] = terms("forbidden")
    return concept
