"""Change the references in a formula as Excel does when it is copied or rows are deleted."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from refree.formats.excel.areas import LAST_COLUMN, LAST_ROW, Area, column_letters, column_number

# The last column is XFD, so YTD2024 is a name.
_COLUMN = r"\$?(?i:[A-W][A-Z]{2}|X[A-E][A-Z]|XF[A-D]|[A-Z]{1,2})"
_ROW = r"\$?[0-9]{1,7}"
_QUOTED_SHEET = r"'(?:[^']|'')*+'"
_TOKEN = re.compile(
    rf"""
    "(?:[^"]|"")*+"
    | (?: (?P<sheet> {_QUOTED_SHEET} | (?:\[[0-9]+\])? [\w.]++ (?::[\w.]++)? ) ! )?
      (?P<area> {_COLUMN}{_ROW} (?::{_COLUMN}{_ROW})? | {_COLUMN}:{_COLUMN} | {_ROW}:{_ROW} )
      (?![\w.(\[!?\\])
    | (?P<function> [\w.]++ ) \(
    | [0-9][\w.]*+ | (?:TRUE|FALSE)\b
    | (?P<name> [\w.?\\]++ | {_QUOTED_SHEET} | \[ (?:'.|[^\[\]'])*+ \] | : )
    """,
    re.VERBOSE,
)
_CORNER = re.compile(r"(\$?[A-Za-z]+)?(\$?[0-9]+)?")


class RemovalError(Exception):
    """Rows cannot be removed without breaking something, which the message names."""


class Removed:
    """The rows that one sheet loses."""

    def __init__(self, rows: Iterable[int]) -> None:
        self._rows = sorted(rows)

    def count(self, top: int, bottom: int) -> int:
        return bisect_right(self._rows, bottom) - bisect_left(self._rows, top)

    def __contains__(self, row: int) -> bool:
        return self.count(row, row) > 0

    def new_row(self, row: int) -> int:
        """For a removed row, this is the new number of the next one that stays."""
        return row - bisect_left(self._rows, row)

    def new_area(self, area: Area) -> Area | None:
        """Return None if none of its rows stays."""
        left = len(area.rows) - self.count(area.top, area.bottom)
        if not left:
            return None
        top = self.new_row(area.top)
        return area._replace(
            top=top, bottom=LAST_ROW if area.bottom == LAST_ROW else top + left - 1
        )


class Reference(NamedTuple):
    sheet: str | None
    """In lower case; None for the formula's own."""
    corners: list[tuple[str, str]]
    """The column and the row of one or two corners, each with any `$`. Either may be empty."""

    @property
    def area(self) -> Area:
        return Area.parse(str(self))

    def __str__(self) -> str:
        return ":".join(column + row for column, row in self.corners)

    def with_rows(self, rows: Iterable[int]) -> "Reference":
        corners = [
            (column, f"${new}" if row.startswith("$") else str(new))
            for (column, row), new in zip(self.corners, rows, strict=False)
        ]
        return self._replace(corners=corners)


def _with_references(formula: str, change: Callable[[Reference], Reference]) -> str:
    def replacement(token: re.Match[str]) -> str:
        if not token["area"]:
            return token[0]
        return token[0].removesuffix(token["area"]) + str(change(_reference(token)))

    return _TOKEN.sub(replacement, formula)


def _reference(token: re.Match[str]) -> Reference:
    sheet = token["sheet"]
    if sheet and sheet.startswith("'"):
        sheet = sheet[1:-1].replace("''", "'")
    corners = [_CORNER.findall(corner)[0] for corner in token["area"].split(":")]
    return Reference(sheet.lower() if sheet else None, corners)


def copied(formula: str, down: int, right: int) -> str:
    """Return the formula that a copy in another cell has."""

    def moved(reference: Reference) -> Reference:
        corners = []
        for column, row in reference.corners:
            if column.isalpha():
                column = column_letters((column_number(column) + right - 1) % LAST_COLUMN + 1)
            if row.isdigit():
                row = str((int(row) + down - 1) % LAST_ROW + 1)
            corners.append((column, row))
        return reference._replace(corners=corners)

    return _with_references(formula, moved) if down or right else formula


@dataclass
class Inputs:
    """What a formula reads."""

    areas: list[tuple[str, Area]] = field(default_factory=list)
    """Each with its sheet, in lower case."""
    functions: set[str] = field(default_factory=set)
    has_names: bool = False
    """Whether it also reads cells through a defined name, a table or a computed range."""


def inputs_of(formula: str, own_sheet: str) -> Inputs:
    inputs = Inputs()
    for token in _TOKEN.finditer(formula):
        if token["area"]:
            reference = _reference(token)
            inputs.areas.append((reference.sheet or own_sheet, reference.area))
        elif token["function"]:
            inputs.functions.add(token["function"].upper())
        elif token["name"]:
            inputs.has_names = True
    return inputs


class Renumbering:
    """Rewrites formulas for the rows that each sheet loses. Sheets are named in lower case."""

    def __init__(self, removed: Mapping[str, Removed]) -> None:
        self.removed = removed

    def formula(self, formula: str, own_sheet: str) -> str:
        self._check_functions(formula, own_sheet)
        return _with_references(formula, lambda old: self._reference(old, own_sheet))

    def rule(self, formula: str, own_sheet: str, old_top: int, new_top: int) -> str:
        """Rewrite a formula that is written for the top row of a range and applies to each row."""
        self._check_functions(formula, own_sheet)

        def changed(reference: Reference) -> Reference:
            sheet = reference.sheet or own_sheet
            rows = [row for _, row in reference.corners]
            if not any(row.isdigit() for row in rows):
                return self._reference(reference, own_sheet)
            if sheet not in self.removed and own_sheet not in self.removed:
                return reference
            if sheet != own_sheet or set(rows) != {str(old_top)}:
                raise RemovalError(
                    "a rule for several cells has a relative reference to other rows"
                )
            return reference.with_rows([new_top, new_top])

        return _with_references(formula, changed)

    def _check_functions(self, formula: str, own_sheet: str) -> None:
        if "INDIRECT" not in formula.upper() and "OFFSET" not in formula.upper():
            return
        inputs = inputs_of(formula, own_sheet)
        if "INDIRECT" in inputs.functions:
            raise RemovalError("a formula finds its cells with INDIRECT")
        may_read_rows = inputs.has_names or any(sheet in self.removed for sheet, _ in inputs.areas)
        if "OFFSET" in inputs.functions and may_read_rows:
            raise RemovalError("a formula finds its cells with OFFSET")

    def _reference(self, reference: Reference, own_sheet: str) -> Reference:
        sheet = reference.sheet or own_sheet
        if ":" in sheet:
            raise RemovalError("a formula refers to a range of sheets")
        has_rows = bool(reference.corners[0][1])
        if sheet not in self.removed or not has_rows:
            return reference
        area = self.removed[sheet].new_area(reference.area)
        if area is None:
            raise RemovalError(f"a formula refers to {reference}, which is in a rejected row")
        return reference.with_rows([area.top, area.bottom])
