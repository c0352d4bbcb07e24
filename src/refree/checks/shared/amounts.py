"""Numbers with the units or currencies that stand beside them."""

import re
from itertools import product
from typing import NamedTuple

from refree.checks.shared.numerals import Numeral, numerals_in
from refree.checks.shared.unit_names import LONGEST_NAME, Reading, UnitNames, unit_names
from refree.checks.shared.unit_sizes import Units, are_equal

_GAP = re.compile(r"[ \u00a0\u202f\u2009\u200e\u200f]{0,3}-?")
# A particle may follow a scale word, as in "5 millions d'euros".
_AFTER_SCALE = re.compile(r"\.?\s?(?:(?:de|di|of)\s|d['’])?")
# In "5 a 10 días" and "5 d'entre eux", the short word is no unit.
_NO_UNIT_BEFORE = re.compile(r"\s?\d|['’]\w")
_LONGEST_PARTICLE = 2


class Amount(NamedTuple):
    numeral: Numeral
    values: frozenset[float]
    """Those of the numeral, unless what looked like its scale word is a unit, as in "5 m"."""
    units: Units
    """Empty if none was recognised."""
    is_sure: bool
    """Whether the word beside the number is hardly anything but a unit."""
    start: int
    end: int

    def converts_to(self, other: "Amount") -> bool:
        return any(
            are_equal(value, self.units, other_value, other.units)
            for value, other_value in product(self.values, other.values)
        )


def amounts_of(numerals: list[Numeral], text: str, tag: str) -> list[Amount]:
    """Return an amount for each numeral of a text in this language."""
    names = unit_names(tag)
    return [_amount(numeral, text, names) for numeral in numerals]


def _amount(numeral: Numeral, text: str, names: UnitNames) -> Amount:
    values = numeral.values
    start, end = numeral.start, numeral.end
    before = text[max(start - LONGEST_NAME // 2, 0) : start].rstrip()
    prefix = names.before_number(before)
    suffix, unit_start = _unit_at(numeral.digits_end, text, names)
    if numeral.scaled:
        if suffix and not prefix and unit_start + suffix.length >= numeral.end:
            values |= numerals_in(text[start : numeral.digits_end])[0].values
        else:
            suffix, unit_start = _unit_at(_end_of(_AFTER_SCALE, text, end), text, names)
    readings = [reading for reading in (prefix, suffix) if reading]
    is_sure = any(not reading.is_weak for reading in readings)
    if prefix:
        start = max(start - LONGEST_NAME // 2, 0) + len(before) - prefix.length
    if suffix and (not prefix or prefix.units & suffix.units):
        end = unit_start + suffix.length
        if not prefix and suffix.length <= _LONGEST_PARTICLE and text[end - 1].islower():
            is_sure = is_sure and not _NO_UNIT_BEFORE.match(text, end)
    units = frozenset[str]().union(*(reading.units for reading in readings))
    return Amount(numeral, values, units, is_sure, start, end)


def _unit_at(place: int, text: str, names: UnitNames) -> tuple[Reading | None, int]:
    start = _end_of(_GAP, text, place)
    return names.after_number(text[start : start + LONGEST_NAME]), start


def _end_of(pattern: re.Pattern[str], text: str, place: int) -> int:
    match = pattern.match(text, place)
    return match.end() if match else place
