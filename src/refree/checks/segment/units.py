"""A number that keeps its digits, but has another unit, currency or sign."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from refree.checks.batch import Batch
from refree.checks.check import MODERATE, NO_CAP, Check, Fault, difference
from refree.checks.shared.amounts import Amount, amounts_of
from refree.checks.shared.literals import MARKUP_PATTERN
from refree.checks.shared.number_words import can_be_read, says_negative
from refree.checks.shared.numerals import numerals_in, with_plain_decimals
from refree.checks.shared.scripts import DIGIT, MARKUP
from refree.checks.shared.text_languages import tags_of_texts
from refree.checks.shared.unit_names import unit_names
from refree.checks.shared.unit_screening import may_differ
from refree.checks.shared.unit_sizes import TEMPERATURES, dimensions
from refree.text.offsets import Range, TrackedText

_MAY_HAVE_MINUS = re.compile(r"[-−](?<![\w%-][-−])[$€£¥]?\d")
# After a number or a word, a hyphen joins: "10 -20", "COVID-19".
_MINUS = re.compile(r"(?:^|[(=:]|[^\d\s%°]\s)[-−][$€£¥]?$")
_ANY_DASH = re.compile(r"[-−–—‐‑－‒▲△(]\s?[$€£¥%]?\s?$")
_DASH_AFTER = re.compile(r"[%°]?[\u200e\u200f]?[-−](?![^\W\d])")
_ICU_NUMBER = re.compile(r"#(?<=[{\s]#)(?![!-~])")
_ONE_WORD = re.compile(r"\W*\w*\W*")
# These have words for "below zero" that CLDR lacks.
_OWN_WORDS_FOR_FROST = ("ja", "ko", "zh")
# A misread name may put an amount in the wrong one of these: "km" for "km carrés".
_RELATED_DIMENSIONS = {"length", "area", "volume", "speed"}
# Their names are often other words too.
_MISREAD_DIMENSIONS = {"duration", "concentr", "currency", "electric"}
_FIRST_YEAR = 1000
_FEW_AMOUNTS = 2
_MOST_AMOUNTS = 100

_Change = tuple[list[Range], list[Range], float]
"""What the source has, what the target has instead, and the ceiling."""


class _Side(NamedTuple):
    plain: TrackedText
    tag: str
    amounts: list[Amount]

    def places(self, amounts: list[Amount]) -> list[Range]:
        return self.plain.originals(sorted((amount.start, amount.end) for amount in amounts))


def find(batch: Batch) -> Iterator[Fault]:
    rows = sorted({*batch.counts.rows_with(DIGIT), *batch.counts.rows_with(MARKUP)})
    for row, source, target in batch.pairs(rows):
        source_tag, target_tag = batch.once(tags_of_texts)[2 * row : 2 * row + 2]
        has_minus = _MAY_HAVE_MINUS.search(source) or _MAY_HAVE_MINUS.search(target)
        if source == target or not (
            has_minus or may_differ(source, target, source_tag, target_tag)
        ):
            continue
        expected, found = _read(source, source_tag), _read(target, target_tag)
        for lost, added, ceiling in _changes(expected, found):
            yield difference(row, (source, target), lost, added, ceiling)


def _read(text: str, tag: str) -> _Side:
    plain = TrackedText(text).sub(MARKUP_PATTERN, _stand_in).sub(_ICU_NUMBER, _stand_in)
    plain = with_plain_decimals(plain)
    numerals = numerals_in(plain.text)[:_MOST_AMOUNTS]
    return _Side(plain, tag, amounts_of(numerals, plain.text, tag))


def _stand_in(markup: re.Match[str]) -> str:
    """A placeholder is read as a number of its own, so that "%d min" is an amount."""
    if markup[0][0] not in "%{$#" or markup[0].endswith("{"):
        return " "
    return str(100_001 + crc32(markup[0].encode(errors="replace")) % 899_999)


def _changes(source: _Side, target: _Side) -> Iterator[_Change]:
    for amount in source.amounts:
        same_number = _with_number_of(amount, target.amounts)
        if not same_number:
            continue
        if sign_change := _changed_sign(amount, same_number, source, target):
            yield sign_change
        if not amount.is_sure or any(_agree(amount, other) for other in same_number):
            continue
        if swap := _swap(amount, same_number, source, target):
            yield swap
            return
        if not all(other.units for other in same_number) or _is_named_elsewhere(amount, target):
            continue
        for other in same_number:
            if (ceiling := _ceiling(amount, other, source)) is not None:
                yield source.places([amount]), target.places([other]), ceiling
                break


def _with_number_of(amount: Amount, others: list[Amount]) -> list[Amount]:
    return [other for other in others if not amount.values.isdisjoint(other.values)]


def _agree(amount: Amount, other: Amount) -> bool:
    if not amount.units.isdisjoint(other.units):
        return not amount.values.isdisjoint(other.values)
    return amount.converts_to(other)


def _is_translated(amount: Amount, others: list[Amount]) -> bool:
    return any(_agree(amount, other) for other in others)


def _ceiling(amount: Amount, other: Amount, source: _Side) -> float | None:
    """Return None unless the unit of an amount has clearly become that of the other."""
    if not other.is_sure or _is_translated(other, source.amounts):
        return None
    before, after = dimensions(amount.units), dimensions(other.units)
    if before.isdisjoint(after):
        is_related = before & _RELATED_DIMENSIONS and after & _RELATED_DIMENSIONS
        if is_related or (before | after) & _MISREAD_DIMENSIONS:
            return None
    return MODERATE if before & after or before | after == {"mass", "volume"} else NO_CAP


def _is_named_elsewhere(amount: Amount, side: _Side) -> bool:
    """Whether a side has the amount's unit apart from any number, as in "two hours"."""
    characters = list(side.plain.text)
    for own in side.amounts:
        characters[own.start : own.end] = " " * (own.end - own.start)
    return unit_names(side.tag).are_named_in(amount.units, "".join(characters))


def _swap(
    amount: Amount, same_number: list[Amount], source: _Side, target: _Side
) -> _Change | None:
    """Tell whether the amount's unit now has another number of the source."""
    for taker in target.amounts:
        if not taker.is_sure or taker.units.isdisjoint(amount.units):
            continue
        givers = _with_number_of(taker, source.amounts)
        if len(givers) != 1 or len(same_number) != 1 or _is_translated(taker, source.amounts):
            continue
        (giver,), (moved,) = givers, same_number
        first, second = sorted((giver, amount), key=lambda one: one.start)
        is_range = _ONE_WORD.fullmatch(source.plain.text[first.end : second.start][:40])
        # One end of a range may have the unit of both: "$2 to 8" is "2 bis 8 $".
        is_year = (
            "duration-year" in taker.units and max(taker.values | amount.values) >= _FIRST_YEAR
        )
        if giver.units or not (is_range or is_year):
            # Among many numbers, a unit may be stated once for several.
            is_sure = moved.units & giver.units or len(source.amounts) <= _FEW_AMOUNTS
            places = source.places([amount, giver]), target.places([taker, moved])
            return *places, MODERATE if is_sure else NO_CAP
    return None


def _changed_sign(
    amount: Amount, same_number: list[Amount], source: _Side, target: _Side
) -> _Change | None:
    twins = _with_number_of(amount, source.amounts)
    for signed, side, others, other_side in (
        ([amount], source, same_number, target),
        (same_number, target, twins, source),
    ):
        negative = next((one for one in signed if _minus_of(one, side) is not None), None)
        if negative is None or any(_may_be_negative(other, other_side) for other in others):
            continue
        places = [
            side.plain.originals(
                [(min(_minus_of(negative, side) or 0, negative.start), negative.end)]
            ),
            other_side.places(others[:1]),
        ]
        lost, added = places if side is source else places[::-1]
        return lost, added, MODERATE if _is_surely_positive(others[0], other_side) else NO_CAP
    return None


def _minus_of(amount: Amount, side: _Side) -> int | None:
    """Return where the amount's minus sign is, if it has one."""
    start = amount.numeral.start
    match = _MINUS.search(side.plain.text, max(start - 4, 0), start)
    return match.start() + max(match[0].rfind("-"), match[0].rfind("−")) if match else None


def _may_be_negative(amount: Amount, side: _Side) -> bool:
    text, start = side.plain.text, amount.numeral.start
    if _ANY_DASH.search(text, max(start - 4, 0), start) or _DASH_AFTER.match(
        text, amount.numeral.end
    ):
        return True
    return says_negative(text[max(start - 40, 0) : amount.end + 40], side.tag or "en")


def _is_surely_positive(amount: Amount, side: _Side) -> bool:
    """Other amounts may have their sign in a word, such as "loss" or "fell"."""
    text, start = side.plain.text, amount.numeral.start
    if text[start - 1 : start] == "+" or text.strip() == text[amount.start : amount.end]:
        return True
    is_readable = can_be_read(side.tag) and not side.tag.startswith(_OWN_WORDS_FOR_FROST)
    return is_readable and len(amount.units) == 1 and amount.units <= TEMPERATURES


CHECK = Check(
    flag="units",
    severity="error",
    ceiling=MODERATE,
    message="a number has another unit, currency or sign",
    find=find,
)
