"""Numbers that the target changes, loses or adds."""

import re
from collections.abc import Iterator
from itertools import product

from refree.checks.batch import Batch
from refree.checks.check import MODERATE, NO_CAP, Check, Fault, difference
from refree.checks.shared.literals import MARKUP_PATTERN
from refree.checks.shared.numerals import Numeral, numerals_in, spelled_values, with_plain_decimals
from refree.checks.shared.scripts import DIGIT
from refree.text.offsets import Range, TrackedText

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


def find(batch: Batch) -> Iterator[Fault]:
    for row, source, target in batch.pairs(batch.counts.rows_with(DIGIT)):
        if _WRITTEN.findall(source) == _WRITTEN.findall(target):
            continue
        plain_source, plain_target = _plain(source), _plain(target)
        expected, found = numerals_in(plain_source.text), numerals_in(plain_target.text)
        lost = _unmatched(expected, found, plain_target.text)
        added = _unmatched(found, expected, plain_source.text)
        ceiling = _ceiling(lost, added, f"{plain_source.text} {plain_target.text}")
        if ceiling is not None:
            ranges = _ranges(lost, plain_source), _ranges(added, plain_target)
            yield difference(row, (source, target), *ranges, ceiling)


def _plain(text: str) -> TrackedText:
    return with_plain_decimals(TrackedText(text).sub(MARKUP_PATTERN, " "))


def _ranges(numerals: list[Numeral], text: TrackedText) -> list[Range]:
    return [text.original(numeral.start, numeral.end) for numeral in numerals]


def _ceiling(lost: list[Numeral], added: list[Numeral], both_texts: str) -> float | None:
    """Return None if the unmatched numerals have an innocent explanation."""
    if not (lost and added):
        return None if all(map(_may_be_spelled, lost + added)) else NO_CAP
    if _is_regrouped(lost, added):
        return None
    if _OLD_MEASURE.search(both_texts):
        return None if all(map(_is_converted, lost, added)) else NO_CAP
    is_sure = len(lost) == len(added) and not _may_be_hours(lost[0], added[0])
    return MODERATE if is_sure else NO_CAP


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


CHECK = Check(
    flag="numbers",
    severity="error",
    ceiling=MODERATE,
    message="a number was changed, lost or added",
    find=find,
)
