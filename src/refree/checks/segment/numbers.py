"""Numbers that the target changes, loses or adds."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from refree.checks.batch import Batch
from refree.checks.check import MODERATE, NO_CAP, Check, Fault, difference
from refree.checks.shared.amounts import Amount, amounts_of
from refree.checks.shared.calendar_names import Day, calendar_names
from refree.checks.shared.literals import MARKUP_PATTERN
from refree.checks.shared.number_words import can_be_read, has_scale_word, is_spelled
from refree.checks.shared.numerals import Numeral, numerals_in, spelled_values, with_plain_decimals
from refree.checks.shared.scripts import DIGIT
from refree.checks.shared.text_languages import tags_of_texts
from refree.checks.shared.unit_names import unit_names
from refree.checks.shared.unit_sizes import alternatives_to, dimensions
from refree.metadata import Syntax
from refree.text.offsets import Range, TrackedText

_WRITTEN = re.compile(r"\d+(?:[.,]\d+)*+(?:\s?[^\W\d]{0,2}?(?:ill|ил|[万萬亿億])\w{0,4})?")
# A translator may convert these to the reader's own measures.
_OLD_MEASURE = re.compile(
    r"(?:\b|(?<=\d))(?:miles?|mph|f(?:ee|oo)?t|inch(?:es)?|yards?|pounds?|lbs?|ounces?|oz|gallons?"
    r"|acres?|stone|fahrenheit|degrees?|floor)\b|\d\s?°?\s?F\b|\d'\s?\d|[斤亩折]",
    re.IGNORECASE,
)
_QT_ARGUMENT = re.compile(r"%\d\d?")
_FACTORS = (1.09, 1.61, 1.8, 2, 2.2, 2.5, 3.28, 3.79, 4.55, 10.8, 15, 28.3, 30.5, 1609, 4047)
# Up to here, any language may spell a number out.
_SPELLABLE = 100
# Up to here, a number may hide in an article, a dual or a word such as "both".
_IMPLICIT = 2
_MONTHS = 12
# In characters, between a number and its unit.
_NEAR = 25
# With more numbers than this, no explanation is sought for each.
_MOST_EXPLAINED = 100
_DAY_AND_MONTH = re.compile(r"(?<![\d.])(\d\d?)\.(\d\d?)\.(?!\d)")


class _Side(NamedTuple):
    plain: TrackedText
    tag: str
    numerals: list[Numeral]
    unmatched: list[Numeral]

    def amounts(self) -> list[Amount]:
        return amounts_of(self.unmatched[:_MOST_EXPLAINED], self.plain.text, self.tag)

    def has_old_measure(self) -> bool:
        return any(
            _OLD_MEASURE.search(self.plain.text, max(one.start - _NEAR, 0), one.end + _NEAR)
            for one in self.unmatched
        )

    def places(self) -> list[Range]:
        return self.plain.originals((numeral.start, numeral.end) for numeral in self.unmatched)


def find(batch: Batch) -> Iterator[Fault]:
    for row, source, target in batch.pairs(batch.counts.rows_with(DIGIT)):
        if _WRITTEN.findall(source) == _WRITTEN.findall(target):
            continue
        syntaxes = batch.segments[row].metadata.syntaxes
        plain_source, plain_target = _plain(source, syntaxes), _plain(target, syntaxes)
        expected, found = numerals_in(plain_source.text), numerals_in(plain_target.text)
        lost = _unmatched(expected, found, plain_target.text)
        added = _unmatched(found, expected, plain_source.text)
        if not (lost or added):
            continue
        tags = batch.once(tags_of_texts)
        before = _Side(plain_source, tags[2 * row], expected, lost)
        after = _Side(plain_target, tags[2 * row + 1], found, added)
        if len(expected) + len(found) <= _MOST_EXPLAINED:
            before, after = _unexplained(before, after), _unexplained(after, before)
            before, after = _with_hidden_change(before, after)
        if (ceiling := _ceiling(before, after)) is not None:
            yield difference(row, (source, target), before.places(), after.places(), ceiling)


def _plain(text: str, syntaxes: tuple[Syntax, ...]) -> TrackedText:
    plain = TrackedText(text).sub(MARKUP_PATTERN, " ")
    # Elsewhere, %1 may be Turkish for 1%.
    if "qt" in syntaxes or "kde" in syntaxes:
        plain = plain.sub(_QT_ARGUMENT, " ")
    return with_plain_decimals(plain)


def _unexplained(side: _Side, other: _Side) -> _Side:
    """Drop the numerals that the other side has in another unit, or in words."""
    if not side.unmatched:
        return side
    others = amounts_of(other.numerals, other.plain.text, other.tag)
    unexplained = [
        amount.numeral
        for amount in side.amounts()
        if not any(map(amount.converts_to, others))
        and not _is_scaled(amount.numeral, side, other)
        and not _is_in_words(amount.numeral, other)
        and not _is_date(amount.numeral, side, other)
    ]
    return side._replace(unmatched=unexplained)


def _with_hidden_change(before: _Side, after: _Side) -> tuple[_Side, _Side]:
    """Pair a lone unmatched number with one that another number covered: 2-3 became 3-3."""
    if len(before.unmatched) + len(after.unmatched) != 1:
        return before, after
    lost, added = _left_over(before, after), _left_over(after, before)
    if len(lost) != 1 or len(added) != 1:
        return before, after
    covered, other = (added[0], before) if before.unmatched else (lost[0], after)
    # The two may be one time or one century, written in two ways.
    if covered.is_time or not (_unmatched(lost, added, "") and _unmatched(added, lost, "")):
        return before, after
    if _is_in_words(covered, other) or covered.values & spelled_values(other.plain.text):
        return before, after
    return before._replace(unmatched=lost), after._replace(unmatched=added)


def _left_over(side: _Side, other: _Side) -> list[Numeral]:
    """Return the numerals that are left when each of the other side's matches at most one."""
    free = list(other.numerals)
    left = []
    for numeral in side.numerals:
        if twin := next((one for one in free if _are_same(one, numeral)), None):
            free.remove(twin)
        else:
            left.append(numeral)
    return left


def _are_same(one: Numeral, other: Numeral) -> bool:
    return bool(one.values & other.values or (one.parts and one.parts == other.parts))


def _is_scaled(numeral: Numeral, side: _Side, other: _Side) -> bool:
    """Whether a scale word that only CLDR knows explains the difference: 40,000 and 40 bin."""
    for twin in other.unmatched:
        if twin.digits != numeral.digits:
            continue
        for value, twin_value in product(numeral.values - {0}, twin.values - {0}):
            smaller = side if value < twin_value else other
            power = round(max(value, twin_value) / min(value, twin_value))
            if has_scale_word(power, smaller.plain.text, smaller.tag):
                return True
    return False


def _is_in_words(numeral: Numeral, other: _Side) -> bool:
    numbers = [int(value) for value in numeral.values if value.is_integer() and value > 1]
    return any(is_spelled(number, other.plain.text, other.tag) for number in numbers)


def _is_date(numeral: Numeral, side: _Side, other: _Side) -> bool:
    """Whether one side names a month that the other writes in digits, as in 3月 or 24.3."""
    if own := _DAY_AND_MONTH.match(side.plain.text, numeral.start):
        return _names_month(other, int(own[2]))
    number = max(numeral.values, default=0)
    dates = _DAY_AND_MONTH.findall(other.plain.text)
    if _names_month(other, number) and not _names_month(side, number, apart_from=numeral.start):
        return True
    return any(int(day) == number and _names_month(side, int(month)) for day, month in dates)


def _names_month(side: _Side, number: float, apart_from: int = -1) -> bool:
    """Whether the side names the month, other than by a name that starts at `apart_from`."""
    if number not in range(1, _MONTHS + 1):
        return False
    mentions = calendar_names(side.tag).mentions_in(side.plain.text)
    return any(
        Day("month", int(number)) in one.days and one.start != apart_from for one in mentions
    )


def _ceiling(before: _Side, after: _Side) -> float | None:
    """Return None if the unmatched numerals have an innocent explanation."""
    lost, added = before.unmatched, after.unmatched
    if not lost:
        return None if all(map(_may_be_spelled, added)) else NO_CAP
    if not added:
        return NO_CAP if any(_is_missed(amount, after) for amount in before.amounts()) else None
    if _is_regrouped(lost, added):
        return None
    is_sure = len(lost) == len(added) and not _may_be_hours(lost[0], added[0])
    old, new = before.amounts()[0], after.amounts()[0]
    if old.is_sure and new.is_sure and old.units & new.units:
        return MODERATE if is_sure else NO_CAP
    if before.has_old_measure() or after.has_old_measure():
        return None if all(map(_is_converted, lost, added)) else NO_CAP
    # No rate of exchange is known, nor the word for "thousand" in every language.
    is_exchanged = "currency" in dimensions(old.units) & dimensions(new.units)
    may_be_scaled = lost[0].digits == added[0].digits and _lacks_scale_words(before, after)
    is_sure = is_sure and not is_exchanged and not may_be_scaled
    return MODERATE if is_sure else NO_CAP


def _lacks_scale_words(before: _Side, after: _Side) -> bool:
    first, second = (max(side.unmatched[0].values, default=0) for side in (before, after))
    smaller = before if first < second else after
    is_thousandth = 1000 * min(first, second) == max(first, second)
    return is_thousandth and not smaller.unmatched[0].scaled and not can_be_read(smaller.tag)


def _is_missed(amount: Amount, target: _Side) -> bool:
    """Whether the loss of a number is worth a warning."""
    numeral = amount.numeral
    if not _may_be_spelled(numeral):
        return True
    if numeral.is_time or numeral.scaled or min(numeral.values, default=0) <= _IMPLICIT:
        return False
    # 30 minutes may be "half an hour".
    if unit_names(target.tag).are_named_in(alternatives_to(amount.units), target.plain.text):
        return False
    return can_be_read(target.tag)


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
