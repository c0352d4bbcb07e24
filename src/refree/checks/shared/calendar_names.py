"""Recognise the names of months and weekdays, as CLDR has them for a language."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple
from unicodedata import category

from refree.checks.shared.cldr import LANGUAGES_CACHED, folded, locales_of
from refree.checks.shared.inflection import common_start, ending_after, stem_of
from refree.checks.shared.scripts import is_unspaced
from refree.checks.shared.stop_words import stop_words

Kind = Literal["month", "weekday"]

_DIGIT_BEFORE = re.compile(r"\d\w{0,2}[.,]?\s(?:\w\w\s)?$")
_DIGIT_AFTER = re.compile(r"\.?,?\s\d")
_WORD_BEFORE = re.compile(r"\w,?\s$")
# In these scripts, a short name such as 3月 or 周五 is as clear as a long one.
_IDEOGRAPHIC = re.compile("[\u4e00-\u9fff\uac00-\ud7af]")
_SHORTEST_ABBREVIATION = 3
_LONG_START = 4
_LONGEST_NAME = 40


class Day(NamedTuple):
    """A month or a day of the week."""

    kind: Kind
    number: int
    """January is 1, and Monday is 0."""


class Mention(NamedTuple):
    days: frozenset[Day]
    """All that the word may mean: in Spanish, "mar" is Tuesday or March."""
    start: int
    end: int
    is_exact: bool
    """Whether it is written just as CLDR has it."""


class CalendarNames:
    def __init__(self, tag: str) -> None:
        self._tag = tag
        self._names = defaultdict[Day, set[str]](set)
        self._days = defaultdict[str, set[Day]](set)
        """By the stem of a name."""
        self._whole = set[str]()
        self._abbreviations = set[str]()
        written = set[str]()
        for day, name, is_abbreviated in _names_in(tag):
            self._names[day].add(folded(name))
            if is_abbreviated and (len(name) < _SHORTEST_ABBREVIATION or _is_unspaced(name)):
                continue
            stem = name if is_abbreviated or _is_unspaced(name) else stem_of(name)
            self._days[stem.lower()].add(day)
            (self._abbreviations if is_abbreviated else self._whole).add(name.lower())
            written |= {stem, stem[0].upper() + stem[1:], stem.upper(), stem[0] + stem[1:].lower()}
            if " " in stem:
                written.add(stem.lower())
        longest_first = sorted(written, key=lambda stem: (-len(stem), stem))
        self.pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        """Matches every mention, and much else. It is quick, having no word boundaries."""

    def mentions_in(self, text: str) -> list[Mention]:
        found = (self._mention(match, text) for match in self.pattern.finditer(text))
        return [mention for mention in found if mention]

    def may_name(self, day: Day, text: str) -> bool:
        """Whether any word of a text looks at all like a name of the day."""
        plain = folded(text)
        names = self._names[day]
        long_names = (name for name in names if len(name) >= _LONG_START or _is_unspaced(name))
        if any(name[:_LONG_START] in plain for name in long_names):
            return True
        stems = "|".join(re.escape(name[:_SHORTEST_ABBREVIATION]) for name in names)
        # Russian has май, мая and мае.
        shared = common_start(names)
        short = rf"|\b{re.escape(shared)}\w\w?\b" if len(shared) == 2 else ""
        return bool(names and re.search(rf"\b(?:{stems})\w{{0,4}}\b{short}", plain))

    def _mention(self, match: re.Match[str], text: str) -> Mention | None:
        start, end = match.span()
        stem = match[0].lower()
        days = frozenset(self._days.get(stem, ()))
        before, after = text[max(start - 1, 0) : start], text[end : end + 1]
        if (stem[0].isdigit() and before.isdigit()) or (stem[-1].isdigit() and after.isdigit()):
            return None
        if _is_unspaced(stem):
            return Mention(days, start, end, is_exact=True)
        if _is_letter(before):
            return None
        if _is_letter(after):
            ending = ending_after(stem, stem + text[end : end + _LONGEST_NAME])
            if ending is None:
                return None
            end += ending
        word = text[start:end]
        is_whole = word.lower() in self._whole
        context = text[max(start - 10, 0) : start]
        is_dated = bool(_DIGIT_BEFORE.search(context) or _DIGIT_AFTER.match(text, end))
        if not is_whole and word.lower() in self._abbreviations:
            is_name = is_dated or text.strip(" .") == word
        elif word.lower() in stop_words(self._tag):
            # "May" is a month in "in May", and a verb in "May I".
            is_inside = word.istitle() and bool(_WORD_BEFORE.search(context))
            is_name = is_dated or is_inside or text.strip() == word
        else:
            is_name = True
        is_exact = is_whole or word.lower() in self._abbreviations
        return Mention(days, start, end, is_exact) if is_name else None


@lru_cache(maxsize=LANGUAGES_CACHED)
def calendar_names(tag: str) -> CalendarNames:
    """With no tag, the text is read as English."""
    return CalendarNames(tag or "en")


def _names_in(tag: str) -> Iterator[tuple[Day, str, bool]]:
    """Yield each name with its day, and whether it is an abbreviation."""
    for locale in locales_of(tag):
        tables: dict[Kind, Any] = {"month": locale.months, "weekday": locale.days}
        for kind, table in tables.items():
            for context in ("format", "stand-alone"):
                for width in ("wide", "abbreviated"):
                    for number, name in table[context][width].items():
                        is_abbreviated = width != "wide" and not _IDEOGRAPHIC.search(name)
                        for form in {name.rstrip("."), name.rstrip(".").replace("\u200c", " ")}:
                            if len(form) > 1 and not form.isdigit():
                                yield Day(kind, number), form, is_abbreviated


def _is_unspaced(name: str) -> bool:
    return is_unspaced(name[-1], or_hangul=True)


def _is_letter(character: str) -> bool:
    return bool(character) and category(character)[0] in "LM"
