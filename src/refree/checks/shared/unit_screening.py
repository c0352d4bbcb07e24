"""Tell quickly that a row's units need no close reading, from the words beside its numbers."""

import re
from collections.abc import Iterator
from functools import lru_cache

from refree.checks.shared.numerals import numerals_in
from refree.checks.shared.unit_names import unit_names
from refree.checks.shared.unit_sizes import Units

_LONGEST_WORD = 20
# A number or a placeholder, and the next two words.
_NUMBER_AND_WORDS = re.compile(
    r"(\d[\d.,]*+|#|\{\s?[^{}#\s]{0,60}\s?\}++|%(?:\(\w{1,60}\))?[\d$.l]{0,8}[a-z@])"
    rf"(?=(?:</\w{{1,20}}>|[\s-]){{0,4}}([^\s\d]{{0,{_LONGEST_WORD}}})\s?(\S{{0,{_LONGEST_WORD}}}))"
)
_UNCLEAR: Units = frozenset()
_WORDS_CACHED = 20_000


def may_differ(source: str, target: str, source_tag: str, target_tag: str) -> bool:
    """Return False if each number of the source plainly has no unit, or keeps it."""
    expected = set(_numbers_with_units(source, source_tag))
    if not expected:
        return False
    found = dict(_numbers_with_units(target, target_tag))
    return any(units.isdisjoint(found.get(number, _UNCLEAR)) for number, units in expected)


def _numbers_with_units(text: str, tag: str) -> Iterator[tuple[str, Units]]:
    for match in _NUMBER_AND_WORDS.finditer(text):
        number, word, next_word = match.groups()
        before = text[max(match.start() - _LONGEST_WORD, 0) : match.start()].split()
        units = _units_before(before[-1], tag) if before else None
        if units is None:
            units = _units_after(word, tag)
        if units is None and _is_scale_word(word) and _units_after(next_word, tag) is not None:
            units = _UNCLEAR
        if units is not None:
            yield number.rstrip(".,").replace(",", "."), units


@lru_cache(maxsize=_WORDS_CACHED)
def _units_after(word: str, tag: str) -> Units | None:
    names = unit_names(tag)
    if names.starts_longer_name(word):
        return _UNCLEAR
    reading = names.after_number(word)
    if reading and not reading.is_weak:
        return reading.units
    # As in 5万ユーロ.
    return _UNCLEAR if not word.isascii() and _is_scale_word(word) else None


@lru_cache(maxsize=_WORDS_CACHED)
def _units_before(word: str, tag: str) -> Units | None:
    reading = unit_names(tag).before_number(word)
    return reading.units if reading else None


@lru_cache(maxsize=_WORDS_CACHED)
def _is_scale_word(word: str) -> bool:
    return numerals_in(f"1 {word}")[0].scaled
