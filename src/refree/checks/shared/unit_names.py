"""Recognise the names and symbols of units and currencies, as CLDR has them for a language."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import category

from refree.checks.shared.cldr import LANGUAGES_CACHED, folded, locales_of
from refree.checks.shared.inflection import ending_after, stem_of
from refree.checks.shared.scripts import is_unspaced
from refree.checks.shared.unit_sizes import INTERNATIONAL, LOOSELY_NAMED, SIZES, Units

if TYPE_CHECKING:
    from babel import Locale

LONGEST_NAME = 40

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u061c\u00ad]")
_SHORTEST_WORD = 3


class Name(NamedTuple):
    text: str
    units: Units
    is_prefix: bool = False
    """Whether it stands before the number."""
    is_weak: bool = False
    """Whether it is so short that it may well be another word."""
    is_code: bool = False
    """Whether it counts in capitals alone, since ALL, TOP and TRY are words too."""


class Reading(NamedTuple):
    units: Units
    is_weak: bool
    length: int
    """In characters of the text that was read."""


class UnitNames:
    """The names of one language, with the symbols and English names that any text may have."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._units = defaultdict[str, set[str]](set)
        self._strong, self._prefixes, suffixes = set[str](), set[str](), set[str]()
        self._any_case = set[str]()
        for name in names:
            self._units[name.text] |= name.units
            if not name.is_code:
                self._any_case.add(name.text)
            (self._prefixes if name.is_prefix else suffixes).add(name.text)
            if not name.is_weak:
                self._strong.add(name.text)
        self._longest_prefix = max(map(len, self._prefixes))
        self._suffixes_by_start = defaultdict(list)
        for text in suffixes:
            self._suffixes_by_start[text[:2]].append((text, stem_of(text)))

    def starts_longer_name(self, word: str) -> bool:
        start = f"{_key(word)} "
        return any(name.startswith(start) for name, _ in self._suffixes_by_start.get(start[:2], ()))

    def after_number(self, text: str) -> Reading | None:
        """Read the longest name at the start of a text. A whole name beats an inflected one."""
        key = _key(text)
        matches = defaultdict(list)
        for start in {key[:1], key[:2]}:
            for name, stem in self._suffixes_by_start.get(start, ()):
                if not key.startswith(stem):
                    continue
                if key.startswith(name) and _ends_word(key, len(name)):
                    matches[len(name), True].append(name)
                elif (ending := ending_after(stem, key)) is not None:
                    matches[len(stem) + ending, False].append(name)
        if not matches:
            return None
        best = max(matches)
        return self._reading(matches[best], text[: _length_in(text, key, best[0])])

    def before_number(self, text: str) -> Reading | None:
        """Read the longest name at the end of a text."""
        key = _key(text)
        for start in range(max(len(key) - self._longest_prefix, 0), len(key)):
            if key[start:] in self._prefixes and _ends_word(key, start):
                return self._reading([key[start:]], text[start - len(key) :])
        return None

    def are_named_in(self, units: Units, text: str) -> bool:
        """Whether the text seems to have a word for any of the units, anywhere."""
        key = _key(text)
        return any(
            stem_of(name) in key
            for name, meant in self._units.items()
            if not units.isdisjoint(meant) and (len(name) > _SHORTEST_WORD or is_unspaced(name[0]))
        )

    def _reading(self, names: list[str], written: str) -> Reading | None:
        if self._any_case.isdisjoint(names) and not written.isupper():
            return None
        units = frozenset[str]().union(*(self._units[name] for name in names))
        return Reading(units, self._strong.isdisjoint(names), len(written))


@lru_cache(maxsize=LANGUAGES_CACHED)
def unit_names(tag: str) -> UnitNames:
    """With no tag, the text is read as English."""
    own = [name for locale in locales_of(tag or "en") for name in _names_in(locale)]
    return UnitNames([*own, *_international_names()])


def _key(text: str) -> str:
    plain = text.lower() if text.isascii() else folded(_INVISIBLE.sub("", text))
    return " ".join(plain.replace("-", " ").split()).replace("° ", "°")


def _length_in(text: str, key: str, length: int) -> int:
    """Return how much of the text gives the first characters of its key."""
    wanted = key[:length]
    if text[:length].lower() == wanted:
        return length
    return next((end for end in range(1, len(text)) if _key(text[:end]) == wanted), len(text))


def _ends_word(text: str, place: int) -> bool:
    if not 0 < place < len(text) or is_unspaced(text[place - 1], or_hangul=True):
        return True
    is_joined = all(category(character)[0] in "LM" for character in text[place - 1 : place + 1])
    return not is_joined or is_unspaced(text[place], or_hangul=True)


@cache
def _international_names() -> list[Name]:
    english = [name for locale in locales_of("en") for name in _names_in(locale)]
    names = [
        name
        for name in english
        if len(name.text) > _SHORTEST_WORD + 1
        or (name.units <= INTERNATIONAL and not name.is_weak)
        or not name.text.isalpha()
    ]
    for code in _currencies():
        units = frozenset([f"currency-{code}"])
        names += [Name(code.lower(), units, is_prefix, is_code=True) for is_prefix in (False, True)]
    return names


def _names_in(locale: "Locale") -> Iterator[Name]:
    yield from _unit_names(locale)
    yield from _currency_names(locale)


def _unit_names(locale: "Locale") -> Iterator[Name]:
    from babel import localedata

    data = localedata.load(str(locale))
    for unit in {*SIZES, *LOOSELY_NAMED}:
        units = LOOSELY_NAMED.get(unit, frozenset([unit]))
        for width, patterns in data["unit_patterns"].get(unit, {}).items():
            for pattern in _own_patterns(patterns):
                before, _, after = map(_key, pattern.partition("{0}"))
                text = (after or before).removesuffix(".")
                if text and "{0}" in pattern:
                    is_weak = text == "in" or (width == "narrow" and len(text) < _SHORTEST_WORD)
                    # In 摂氏 20 度, it takes both parts to name the unit.
                    yield Name(text, units, not after, is_weak or bool(before and after))


def _own_patterns(patterns: Any) -> Iterable[str]:
    """Babel stores a width as patterns by plural form, as an alias of another, or as both."""
    if isinstance(patterns, tuple):
        patterns = patterns[1]
    if not isinstance(patterns, Mapping):
        return ()
    return {pattern for form, pattern in patterns.items() if form != "per"}


def _currency_names(locale: "Locale") -> Iterator[Name]:
    from babel import localedata

    plurals = localedata.load(str(locale))["currency_names_plural"]
    names = {
        code: {
            _key(name)
            for name in (locale.currencies.get(code), *plurals.get(code, {}).values())
            if name
        }
        for code in _currencies()
    }
    noun_place = _place_of_noun(names)
    for code, family in _currencies().items():
        for name in names[code]:
            words = name.split()
            is_noun = len(words) == 1 and not is_unspaced(name[0], or_hangul=True)
            yield Name(name, family if is_noun else frozenset([f"currency-{code}"]))
            if noun_place is not None and len(words[noun_place]) >= _SHORTEST_WORD:
                yield Name(words[noun_place], family)
        if (symbol := locale.currency_symbols.get(code, code)) != code:
            # "$" may be any dollar, and "US$" only one.
            signs = [character for character in symbol if category(character) == "Sc"]
            for text in {_key(symbol).removesuffix("."), *signs}:
                units = family if len(text) == 1 or not signs else frozenset([f"currency-{code}"])
                yield Name(text, units, is_weak=not signs and (symbol.isupper() or len(text) == 1))
                if signs:
                    yield Name(text, units, is_prefix=True)


def _place_of_noun(names: Mapping[str, set[str]]) -> int | None:
    """Return where a name has its noun: at the end in "Canadian dollar", first in French."""
    for place in (-1, 0):
        canadian, australian = ({name.split()[place] for name in names[c]} for c in ("CAD", "AUD"))
        if canadian & australian:
            return place
    return None


@cache
def _currencies() -> dict[str, Units]:
    """Map each country's currency to its family, such as all the dollars."""
    from babel.core import get_global

    english = locales_of("en")[0].currencies
    nouns = {
        code: folded(english[code]).split()[-1][:4]
        for history in get_global("territory_currencies").values()
        for code, _, end, is_tender in history
        if is_tender and end is None and code in english
    }
    families = defaultdict(set)
    for code, noun in nouns.items():
        families[noun].add(f"currency-{code}")
    return {code: frozenset(families[noun]) for code, noun in nouns.items()}
