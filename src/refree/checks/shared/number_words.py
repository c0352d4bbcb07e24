"""Find numbers and minus signs that a text writes in words."""

import re
from functools import lru_cache

from refree.checks.shared.cldr import LANGUAGES_CACHED, folded, scale_words, spellings

_SHORTEST_STEM = 3
_LAST_CYRILLIC = "\u052f"


def can_be_read(tag: str) -> bool:
    """Whether CLDR knows how the language spells numbers."""
    return bool(spellings(3, tag))


def is_spelled(number: int, text: str, tag: str) -> bool:
    """Whether the text seems to have the number in words, in any inflected form."""
    pattern = _pattern_of(number, tag)
    return bool(pattern and pattern.search(_plain(text)))


@lru_cache(maxsize=4096)
def _pattern_of(number: int, tag: str) -> re.Pattern[str] | None:
    words = set(spellings(number, tag))
    if number >= 100:
        # "A hundred" is "one hundred".
        words |= {word.removeprefix(one).strip() for word in words for one in spellings(1, tag)}
    choices = []
    for stem in sorted({_stem(_plain(word)) for word in words if word}):
        # Other scripts join prepositions to the word, or have no spaces.
        start = r"\b" if stem[0] <= _LAST_CYRILLIC else ""
        choices.append(start + r"[\s-]?".join(map(re.escape, stem.split())))
    return re.compile("|".join(choices)) if choices else None


def has_scale_word(power: int, text: str, tag: str) -> bool:
    """Whether a word such as "thousand" stands beside one of the text's numbers."""
    words = "|".join(map(re.escape, scale_words(power, tag)))
    if not words:
        return False
    # A short word must be whole, and a long one may have an ending.
    pattern = rf"\d\s?(?:{words})(?:(?<=[^\W\d]{{3}})|\b)|\b(?:{words})\s?\d"
    return bool(re.search(pattern, folded(text)))


def says_negative(text: str, tag: str) -> bool:
    """Whether the text has a word for minus, or for zero, as in "below zero"."""
    plain = folded(text)
    return any(word in plain for word in _minus_words(tag)) or is_spelled(0, text, tag)


@lru_cache(maxsize=LANGUAGES_CACHED)
def _minus_words(tag: str) -> set[str]:
    words = {"minus", "negativ"}
    for negative in spellings(-7, tag):
        for positive in spellings(7, tag):
            if positive in negative:
                words.add(negative.replace(positive, "").strip())
    return words - {""}


def _plain(text: str) -> str:
    return folded(text).replace("-", " ").replace("ё", "е")


def _stem(word: str) -> str:
    if len(word) <= _SHORTEST_STEM:
        return word
    return word[:-1] if len(word) <= 2 * _SHORTEST_STEM else word[:-2]
