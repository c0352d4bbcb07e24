"""Numbers that the target changes, loses or adds."""

import re
from itertools import product

from refree.checks.literals import without_markup
from refree.checks.numerals import Numeral, numerals_in, spelled_values
from refree.checks.verdict import ERROR, NO_CAP, Finding

_WRITTEN = re.compile(r"\d+(?:[.,]\d+)*+(?:\s?[^\W\d]{0,2}?(?:ill|ил|[万萬亿億])\w{0,4})?")
# A translator may convert these to the reader's own measures.
_OLD_MEASURE = re.compile(
    r"(?:\b|(?<=\d))(?:miles?|mph|f(?:ee|oo)?t|inch(?:es)?|yards?|pounds?|lbs?|ounces?|oz|gallons?"
    r"|acres?|stone|fahrenheit|degrees?|floor)\b|\d\s?°?\s?F\b|\d'\s?\d|[斤亩折]",
    re.IGNORECASE,
)
_FACTORS = (1.09, 1.61, 1.8, 2, 2.2, 2.5, 3.28, 3.79, 4.55, 10.8, 15, 28.3, 30.5, 1609, 4047)
# Up to here, any language may spell a number out.
_SPELLABLE = 100


def judge_numbers(source: str, target: str) -> Finding | None:
    if _WRITTEN.findall(source) == _WRITTEN.findall(target):
        return None
    source, target = without_markup(source), without_markup(target)
    expected, found = numerals_in(source), numerals_in(target)
    lost, added = _unmatched(expected, found, target), _unmatched(found, expected, source)
    if lost and added:
        if _is_regrouped(lost, added):
            return None
        if _OLD_MEASURE.search(f"{source} {target}"):
            converted = all(_is_converted(*pair) for pair in zip(lost, added, strict=False))
            return None if converted else Finding("numbers", NO_CAP)
        is_sure = len(lost) == len(added) and not _may_be_hours(lost[0], added[0])
        return Finding("numbers", ERROR if is_sure else NO_CAP)
    if not all(map(_may_be_spelled, lost + added)):
        return Finding("numbers", NO_CAP)
    return None


def _is_regrouped(lost: list[Numeral], added: list[Numeral]) -> bool:
    """Whether the same digits are set in other groups, as telephone numbers are."""
    before, after = (
        sorted("".join(numeral.digits for numeral in side).replace("0", ""))
        for side in (lost, added)
    )
    return len(lost) != len(added) and before == after


def _is_converted(one: Numeral, other: Numeral) -> bool:
    for first, second in product(one.values, other.values):
        low, high = sorted((first, second))
        if any(abs(low * factor - high) <= 0.08 * high + 0.5 for factor in _FACTORS):
            return True
        # Fahrenheit, storeys counted from the ground floor, and Chinese discounts.
        if abs(1.8 * low + 32 - high) <= 2 or high - low == 1 or 10 * low + high == 100:
            return True
    return False


def _may_be_hours(one: Numeral, other: Numeral) -> bool:
    return any(value <= 24 and {value - 12, value + 12} & other.values for value in one.values)


def _unmatched(numerals: list[Numeral], others: list[Numeral], other_text: str) -> list[Numeral]:
    offered = {value for other in others for value in (*other.values, *other.parts)}
    hours = {_hour(other) for other in others if other.is_time}
    # A scale word that is not in the table leaves the digits as the only evidence.
    digits = {(other.digits, other.scaled) for other in others}

    def is_matched(numeral: Numeral) -> bool:
        if not offered.isdisjoint(numeral.values) or (numeral.digits, not numeral.scaled) in digits:
            return True
        return all(
            part in offered
            or not offered.isdisjoint(_other_years(part))
            or (index == 0 and _is_hour(part, numeral.is_time, offered, hours))
            for index, part in enumerate(numeral.parts or [max(numeral.values)])
        )

    unmatched = [numeral for numeral in numerals if not is_matched(numeral)]
    if unmatched:
        offered |= spelled_values(other_text)
    return [numeral for numeral in unmatched if not is_matched(numeral)]


def _hour(time: Numeral) -> float:
    return (time.parts[0] if time.parts else max(time.values)) % 12


def _is_hour(value: float, is_time: bool, offered: set[float], hours: set[float]) -> bool:
    """Whether the other side has this hour on the other clock, of 12 hours or of 24."""
    if value > 24:
        return False
    return value % 12 in hours or (is_time and not offered.isdisjoint((value - 12, value + 12)))


def _other_years(value: float) -> tuple[float, ...]:
    """Return the ways to write a year with or without its century, and the century itself."""
    if 1700 <= value < 2100:
        return (value % 100 or value / 100 + 1,)
    if 10 <= value < 100:
        return (1700 + value, 1800 + value, 1900 + value, 2000 + value, 100 * (value - 1))
    return (2000 + value,) if value < 10 else ()


def _may_be_spelled(numeral: Numeral) -> bool:
    if numeral.is_time or len(numeral.digits) <= 1:
        return True
    return any(value <= _SPELLABLE and value.is_integer() for value in numeral.values)
