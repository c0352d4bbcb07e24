"""The words that CLDR has for a language. Each language's data is loaded on first use."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING
from unicodedata import normalize

if TYPE_CHECKING:
    from babel import Locale
    from unicode_rbnf import RbnfEngine

# A text in one of these languages may use the spellings of these locales too.
_VARIANTS = {
    "en": ("en-GB",),
    "zh": ("zh-Hant",),
    "pt": ("pt-PT",),
    "no": ("nn",),
    "dz": ("bo",),
    "bs": ("hr",),
    "hr": ("bs",),
    "sr": ("sr-Latn", "hr"),
}
LANGUAGES_CACHED = 256
# Far past this, the speller's arithmetic fails.
_LARGEST_SPELLED = 10**15


def folded(text: str) -> str:
    """Return the text as names are compared: in lower case, with plain spaces and letters."""
    return normalize("NFKC", text).replace("İ", "i").lower()


@lru_cache(maxsize=LANGUAGES_CACHED)
def locales_of(tag: str) -> "tuple[Locale, ...]":
    """Return the locales whose words a text with this standard tag may use, if CLDR has any."""
    from babel import Locale, UnknownLocaleError

    locales = []
    for name in _with_variants(tag):
        with suppress(UnknownLocaleError, ValueError):
            locales.append(Locale.parse(name, sep="-"))
    return tuple(locales)


@lru_cache(maxsize=4096)
def spellings(number: int, tag: str) -> frozenset[str]:
    """Return a number in words, as a cardinal and an ordinal, in each gender and case.

    >>> "minus drei" in spellings(-3, "de"), spellings(3, "tlh")
    (True, frozenset())
    """
    from unicode_rbnf import FormatPurpose
    from unicode_rbnf.engine import RbnfError

    if abs(number) > _LARGEST_SPELLED:
        return frozenset()
    words = set[str]()
    for speller in _spellers(tag):
        for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
            # Not every language has rules for ordinals.
            with suppress(RbnfError, ValueError):
                words.update(speller.format_number(number, purpose).text_by_ruleset.values())
    return frozenset(folded(word) for word in words if word and not any(map(str.isdigit, word)))


@lru_cache(maxsize=4096)
def scale_words(power: int, tag: str) -> frozenset[str]:
    """Return the words and abbreviations that multiply a number by a power of ten.

    >>> sorted(scale_words(1000, "tr"))
    ['b', 'bin']
    """
    patterns = [
        by_power[str(power)].pattern
        for locale in locales_of(tag)
        for by_plural_form in locale.compact_decimal_formats.values()
        for by_power in by_plural_form.values()
        if str(power) in by_power
    ]
    words = (pattern.split(";")[0] for pattern in patterns if "00" not in pattern)
    return frozenset(folded(word).strip("0 '.") for word in words) - {""}


@lru_cache(maxsize=LANGUAGES_CACHED)
def _spellers(tag: str) -> "tuple[RbnfEngine, ...]":
    from unicode_rbnf import RbnfEngine

    names = {name.replace("-", "_") for name in _with_variants(tag)}
    return tuple(map(RbnfEngine.for_language, names & {*RbnfEngine.get_supported_languages()}))


def _with_variants(tag: str) -> list[str]:
    language = tag.partition("-")[0]
    return list(dict.fromkeys([language, tag, *_VARIANTS.get(language, ())])) if tag else []
