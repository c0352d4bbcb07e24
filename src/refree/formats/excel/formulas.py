"""What removing rows does to the formulas of a workbook's cells, and to their saved values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from refree.formats.excel.areas import Area, column_letters
from refree.formats.excel.references import Inputs, RemovalError, Renumbering, copied, inputs_of
from refree.formats.excel.sheets import Position, Sheet

_READ_POSITIONS = frozenset({"ROW", "CELL", "_XLFN.FORMULATEXT"})

_Columns = tuple[str, int, int]
"""A sheet in lower case, and a first and last column."""


@contextmanager
def locating(place: str) -> Iterator[None]:
    try:
        yield
    except RemovalError as error:
        raise RemovalError(f"{place}: {error}") from error


def formula_at(sheet: Sheet, cell: Position) -> str:
    formula = sheet.formulas[cell]
    first = formula.written_for
    return copied(formula.text, cell.row - first.row, cell.column - first.column)


class FormulaChanges:
    """The new text of each formula, and the cells whose saved value may now be wrong.

    Dependencies are followed by column, so a value that is still right may count as stale.
    """

    def __init__(self, sheets: Iterable[Sheet], renumbering: Renumbering) -> None:
        self._renumbering = renumbering
        self.texts: defaultdict[Sheet, dict[Position, str]] = defaultdict(dict)
        """Empty for a sheet in which no formula moves or changes."""
        self.stale: defaultdict[Sheet, set[Position]] = defaultdict(set)
        self._readers: defaultdict[_Columns, list[tuple[Sheet, Position]]] = defaultdict(list)
        self._newly_stale: list[tuple[Sheet, Position]] = []
        for sheet in sheets:
            self._rewrite(sheet)
        self._spread_staleness()

    def _rewrite(self, sheet: Sheet) -> None:
        removed = self._renumbering.removed.get(sheet.key)
        texts = {}
        is_changed = removed is not None
        for cell, formula in sheet.formulas.items():
            with locating(f"sheet {sheet.tab.title}, cell {column_letters(cell.column)}{cell.row}"):
                if removed and formula.fills:
                    is_cut = removed.count(formula.fills.top, formula.fills.bottom) > 0
                    if not formula.text or (is_cut and len(formula.fills.rows) > 1):
                        raise RemovalError("an array formula or a data table spans several rows")
                if removed and cell.row in removed:
                    continue
                old = formula_at(sheet, cell)
                texts[cell] = self._renumbering.formula(old, sheet.key)
                inputs = inputs_of(old, sheet.key)
                if formula.fills and self._loses_rows(inputs) and len(formula.fills.rows) > 1:
                    raise RemovalError("an array formula has a cell for each row that it reads")
            is_changed = is_changed or texts[cell] != old
            if inputs.has_names or inputs.functions & _READ_POSITIONS or self._loses_rows(inputs):
                self._newly_stale.append((sheet, cell))
            for key, area in inputs.areas:
                self._readers[key, area.left, area.right].append((sheet, cell))
        if is_changed:
            self.texts[sheet] = texts

    def _loses_rows(self, inputs: Inputs) -> bool:
        removed = self._renumbering.removed
        return any(
            key in removed and removed[key].count(area.top, area.bottom)
            for key, area in inputs.areas
        )

    def _spread_staleness(self) -> None:
        stale_columns: set[tuple[str, int]] = set()
        while self._newly_stale:
            sheet, cell = self._newly_stale.pop()
            if cell in self.stale[sheet]:
                continue
            self.stale[sheet].add(cell)
            area = sheet.formulas[cell].fills or Area(cell.column, cell.row, cell.column, cell.row)
            for column in area.columns:
                if (sheet.key, column) not in stale_columns:
                    stale_columns.add((sheet.key, column))
                    self._newly_stale += self._take_readers(sheet.key, column)

    def _take_readers(self, key: str, column: int) -> list[tuple[Sheet, Position]]:
        read = [span for span in self._readers if span[0] == key and span[1] <= column <= span[2]]
        return [reader for span in read for reader in self._readers.pop(span)]
