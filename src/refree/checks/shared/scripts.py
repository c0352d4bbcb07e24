"""Sort characters into scripts and a few other kinds, and weigh how much each says."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from refree.text.characters import UNSPACED_SCRIPTS, code_points

# How many English letters one character stands for, on average.
_SCRIPT_WEIGHTS = {
    "Latin": 1.0, "Cyrillic": 1.0, "Greek": 0.9, "Armenian": 0.9, "Georgian": 0.9,
    "Arabic": 1.15, "Hebrew": 1.15, "Syriac": 1.25, "Thaana": 0.8, "Nko": 0.9,
    "Ethiopic": 1.6, "Tifinagh": 1.1, "Cherokee": 1.4, "Canadian_Aboriginal": 1.3,
    "Devanagari": 1.0, "Bengali": 1.0, "Gurmukhi": 1.0, "Gujarati": 1.0, "Oriya": 0.95,
    "Tamil": 0.8, "Telugu": 0.9, "Kannada": 0.9, "Malayalam": 0.8, "Sinhala": 1.0,
    "Ol_Chiki": 1.0, "Meetei_Mayek": 1.0, "Mongolian": 1.0, "Tibetan": 0.9,
    "Thai": 0.9, "Lao": 0.9, "Khmer": 0.8, "Myanmar": 0.75,
    "Han": 3.0, "Hiragana": 1.2, "Katakana": 1.1, "Hangul": 2.1,
}  # fmt: skip
SCRIPTS = (*_SCRIPT_WEIGHTS, "Other")

# Kinds below `DIGIT` are the letters of `SCRIPTS`, with their vowel signs.
DIGIT, MARKUP, SYMBOL, INVISIBLE = range(len(SCRIPTS), len(SCRIPTS) + 4)
KINDS = INVISIBLE + 1
WEIGHTS = np.array([*_SCRIPT_WEIGHTS.values(), 1.0, 1.0, 0.5, 0.5, 0.0])

_UNSEEN = 255
# Filled as characters turn up, since sorting all of Unicode would delay the first score.
_kinds = np.full(0x110000, _UNSEEN, np.uint8)


def kinds_of(points: NDArray[Any]) -> NDArray[Any]:
    kinds = _kinds.take(points)
    unseen = kinds == _UNSEEN
    if unseen.any():
        new = np.unique(points[unseen])
        _kinds[new] = [_kind(chr(point)) for point in new.tolist()]
        return _kinds.take(points)
    return kinds


def weighed_kinds(text: str) -> NDArray[Any]:
    """Return how much of the text is of each kind, in English letters."""
    return np.bincount(kinds_of(code_points(text)), minlength=KINDS) * WEIGHTS


@lru_cache(maxsize=4096)
def is_unspaced(character: str, *, or_hangul: bool = False) -> bool:
    """Whether a letter or a punctuation mark is of a script that puts no spaces between words.

    Korean has spaces, but joins its particles and counters to the word before.
    """
    hangul = r"\p{Hangul}" if or_hangul else ""
    return bool(
        regex.match(rf"[{UNSPACED_SCRIPTS}{hangul}ー\u3001-\u303f\uff01-\uff60]", character)
    )


def _kind(character: str) -> int:
    return _sorter().match(character).lastindex - 1


@cache
def _sorter() -> Any:
    letters = [rf"[\p{{Script={script}}}&&[\p{{L}}\p{{M}}]]" for script in _SCRIPT_WEIGHTS]
    others = [r"[\p{L}--\p{Script=Common}]", r"\p{Nd}", r"[%{}<>$]", r"[^\s\p{Cc}\p{Cf}]", "."]
    return regex.compile("(?sV1)" + "|".join(f"({pattern})" for pattern in letters + others))
