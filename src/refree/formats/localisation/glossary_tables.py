"""Glossaries in tables, whose columns are named `source` and `target` or by their languages."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.localisation.concepts import (
    DO_NOT_TRANSLATE,
    EVERY_LANGUAGE,
    FORBIDDEN,
    TRANSLATABLE,
    Concept,
    answer,
)
from refree.formats.rows import Row, find_column
from refree.records import SIDES, SOURCE, TARGET
from refree.text.language_tags import is_common_tag, standard_tag

_Role = Literal["terms", "forbidden", "status", "do-not-translate", "translatable"]

_ROLES: dict[_Role, re.Pattern[str]] = {
    "do-not-translate": DO_NOT_TRANSLATE,
    "translatable": TRANSLATABLE,
    "forbidden": FORBIDDEN,
    "status": re.compile(r"(?:(?:administrative|usage)[\W_]?)?status", re.IGNORECASE),
}
# Words of a header that say nothing of its role or its language.
_FILLER = re.compile(r"(?<![a-z])(?:terms?|translations?|words?)(?![a-z])", re.IGNORECASE)
# Readers add this to the name of a column that another has already.
_REPEAT = re.compile(r" column \d+$")
_ALTERNATIVES = re.compile(r"\s*[|;]\s*")
_SIDE_TERMS = (("terms", SOURCE), ("terms", TARGET))
# Languages whose codes are also the usual headers of a column of row numbers.
_NUMBERING = ("id", "no", "nr")


class Column(NamedTuple):
    name: str
    role: _Role
    key: str
    """The language tag or the side that it is for; "" if its header names none."""


def columns_of(names: Collection[str]) -> list[Column]:
    """Return the columns that a glossary uses, given a table's header."""
    sides = {find_column(side, names): side for side in SIDES}
    found = (
        Column(name, "terms", sides[name]) if name in sides else _column(name) for name in names
    )
    columns = [column for column in found if column]
    keys = {column.key for column in columns if column.role == "terms"}
    if SOURCE in keys and (TARGET in keys or len(keys) == 1):
        return [
            column if column.key in ("", *SIDES) else column._replace(key=TARGET)
            for column in columns
            if column.role != "terms" or column.key in SIDES
        ]
    # Beside languages, a column `source` says where a term was found, and `mt` is Maltese.
    columns = [column for column in map(_column, names) if column]
    return [column for column in columns if (column.role, column.key) not in _SIDE_TERMS]


def is_header(names: Collection[str]) -> bool:
    """A glossary has two columns of terms, unless it is a list of terms not to translate."""
    columns = columns_of(names)
    keys = {column.key for column in columns if column.role == "terms"}
    lists_names = any(column.role in ("do-not-translate", "translatable") for column in columns)
    return len(keys) >= (1 if lists_names else 2)


def read_table(rows: Sequence[Row]) -> Iterator[Concept]:
    numbering = _numbering_columns(rows)

    @cache
    def layout(names: tuple[str, ...]) -> list[Column]:
        columns = columns_of([name for name in names if name not in numbering])
        _check_columns(columns, names, rows[0].origin.name)
        return columns

    read = [(row, *_read_row(row, layout(tuple(row.fields)))) for row in rows]
    approved = {
        (key, term.lower())
        for _, concept, marked_by in read
        if not marked_by
        for key, terms in concept.allowed.items()
        for term in terms
    }
    for row, concept, marked_by in read:
        if marked_by:
            _forbid_marked_row(concept, approved, f"{row.place}: '{marked_by}'")
        yield _with_own_languages(concept, row)


def _column(name: str) -> Column | None:
    header = _REPEAT.sub("", str(name))
    role: _Role = "terms"
    for candidate, pattern in _ROLES.items():
        if pattern.search(header):
            role, header = candidate, pattern.sub(" ", header, count=1)
            break
    rest = _FILLER.sub(" ", header).strip(" \t\u00a0_-:./()[]?")
    if rest.lower() in SIDES:
        return Column(name, role, rest.lower())
    if is_common_tag(rest):
        return Column(name, role, standard_tag(rest))
    return Column(name, role, "") if role != "terms" and not rest else None


def _numbering_columns(rows: Sequence[Row]) -> set[str]:
    """Tell a column `id` of identifiers from one of Indonesian, and `no` from Norwegian."""
    found = set()
    for name in rows[0].fields if rows else ():
        if str(name).strip(" .").lower() in _NUMBERING:
            cells = [row.text(name) for row in rows if name in row.fields and row.text(name)]
            if 2 * sum(bool(re.search(r"[\d_]", cell)) for cell in cells) >= len(cells):
                found.add(name)
    return found


def _check_columns(columns: Sequence[Column], names: Iterable[str], place: str) -> None:
    used = {column.name for column in columns}
    for name in names:
        if name not in used and (FORBIDDEN.search(str(name)) or DO_NOT_TRANSLATE.search(str(name))):
            note(
                f"{place}: the column '{str(name)[:40]}' is not used. If it should be, name it "
                "like 'forbidden', 'forbidden de' or 'do not translate'."
            )
    if any((column.role, column.key) in _SIDE_TERMS for column in columns):
        return
    for column in columns:
        if not column.key and _REPEAT.search(column.name):
            name = _REPEAT.sub("", column.name)
            raise InputError(
                f"{place}: several columns are named '{name}', and it is not clear which language "
                f"each is for. Add the language to each name, as in '{name} de'."
            )


def _read_row(row: Row, columns: Sequence[Column]) -> tuple[Concept, str]:
    """Also return the column, if any, that forbids the row without naming a language."""
    concept, marked_by = Concept(), ""
    for column in sorted(columns, key=lambda column: column.role != "terms"):
        cell = row.text(column.name).strip()
        if column.role == "terms":
            if DO_NOT_TRANSLATE.fullmatch(cell) and column.key != SOURCE:
                concept.untranslated.add(column.key)
                cell = ""
            concept.allowed[column.key] += _terms(cell)
        elif _keeps_untranslated(row, column):
            concept.untranslated.add(column.key or EVERY_LANGUAGE)
        elif _forbids(column, cell):
            if SOURCE in concept.allowed:
                _forbid(concept, column.key or TARGET)
            elif column.key and column.key not in SIDES:
                _forbid(concept, column.key)
            else:
                marked_by = column.name
        elif column.role == "forbidden" and answer(cell) is None:
            concept.forbidden[column.key or TARGET] += _terms(cell)
    return concept, marked_by


def _terms(cell: str) -> list[str]:
    return [term for term in _ALTERNATIVES.split(cell) if term]


def _keeps_untranslated(row: Row, column: Column) -> bool:
    cell = row.text(column.name).strip()
    if not cell or column.role == "forbidden":
        return False
    if DO_NOT_TRANSLATE.search(cell):
        return True
    if column.role == "status":
        return False
    if answer(cell) is None:
        raise InputError(
            f"{row.place}: '{column.name}' is neither yes nor no. Write one of those, with the "
            "term in its language's column, or rename the column if it means something else."
        )
    return answer(cell) == (column.role == "do-not-translate")


def _forbids(column: Column, cell: str) -> bool:
    if column.role == "status":
        return bool(FORBIDDEN.search(cell))
    is_mark = answer(cell) or cell.lower() == column.name.strip().lower()
    return column.role == "forbidden" and bool(is_mark)


def _forbid(concept: Concept, key: str) -> None:
    concept.forbidden[key] += concept.allowed[key]
    concept.allowed[key] = []


def _forbid_marked_row(concept: Concept, approved: Collection[tuple[str, str]], place: str) -> None:
    """Forbid the one term that no other row approves or else, of two, whichever is the target."""
    filled = [key for key, terms in concept.allowed.items() if terms]
    unapproved = [
        key
        for key in filled
        if not any((key, term.lower()) in approved for term in concept.allowed[key])
    ]
    if len(unapproved) != 1 and len(filled) > 2:
        raise InputError(
            f"{place} forbids a term, but the row has terms in {', '.join(filled)}, and it is not "
            f"clear which. Give each language its own column, as in 'forbidden {filled[-1]}'."
        )
    for key in unapproved if len(unapproved) == 1 else filled:
        _forbid(concept, key)


def _with_own_languages(concept: Concept, row: Row) -> Concept:
    """Key a row of a source and a target by its language columns, if it has any."""
    if SOURCE not in concept.allowed:
        return concept
    keys: dict[str, str] = {}
    for side in SIDES:
        name = f"{side}_language"
        keys[side] = (standard_tag(row.text(name)) if row.has(name) else "") or side
    if keys[SOURCE] == keys[TARGET]:
        keys[SOURCE] = SOURCE
    return Concept(
        {keys[side]: concept.allowed[side] for side in SIDES},
        {keys[side]: terms for side, terms in concept.forbidden.items()},
        {keys.get(key, key) for key in concept.untranslated},
        (keys[SOURCE], keys[TARGET]),
    )
