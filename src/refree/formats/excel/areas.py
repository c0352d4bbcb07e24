"""Cells and rectangles of cells in A1 notation. Rows and columns count from 1."""

from functools import cache
from typing import NamedTuple

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384


@cache
def column_number(letters: str) -> int:
    from openpyxl.utils import column_index_from_string

    return column_index_from_string(letters)


@cache
def column_letters(number: int) -> str:
    from openpyxl.utils import get_column_letter

    return get_column_letter(number)


def column_of(reference: str | None, previous: int) -> int:
    """A cell that states no reference follows the previous one."""
    return column_number(reference.rstrip("0123456789")) if reference else previous + 1


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def parse(cls, reference: str) -> "Area":
        """Read `B2`, `$A$1:$C$9`, `A:C` or `2:5`."""
        from openpyxl.utils import range_boundaries

        left, top, right, bottom = range_boundaries(reference)
        left, right = sorted((left or 1, right or LAST_COLUMN))
        top, bottom = sorted((top or 1, bottom or LAST_ROW))
        return cls(left, top, right, bottom)

    def __str__(self) -> str:
        first = f"{column_letters(self.left)}{self.top}"
        last = f"{column_letters(self.right)}{self.bottom}"
        return first if first == last else f"{first}:{last}"

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    def overlaps(self, other: "Area") -> bool:
        shares_columns = self.left <= other.right and other.left <= self.right
        return shares_columns and self.top <= other.bottom and other.top <= self.bottom

    def absolute(self, title: str) -> str:
        """Return the area as a defined name refers to it: `'Job'!$A$1:$C$9`."""
        from openpyxl.utils import absolute_coordinate, quote_sheetname

        return f"{quote_sheetname(title)}!{absolute_coordinate(str(self))}"
