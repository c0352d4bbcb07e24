"""What the tokeniser knows about each Unicode character."""

from functools import cache

import numpy as np
import regex

from refree._util.arrays import Array

SPACE, LETTER, DIGIT, MARK, UNSPACED, SYMBOL = range(6)

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}"
"""For a class of `regex`: the scripts that put no spaces between words."""

_CODE_POINTS = 0x110000
# Past the ideographic planes lie only private characters and invisible selectors.
_ASSIGNED = 0x40000

# Later patterns override earlier ones; whatever none matches is a symbol.
_PATTERNS = (
    (LETTER, r"\p{L}"),
    (DIGIT, r"\p{Nd}"),
    (UNSPACED, rf"[\p{{L}}&&[{UNSPACED_SCRIPTS}\p{{Yi}}ー]]"),
    (SPACE, r"[\s\p{Cc}\p{Cf}]"),
    (MARK, r"[\p{M}\u00ad\u200c\u200d]"),
)
_PLAIN_QUOTES = {"‘’‚": "'", "“”„«»": '"'}


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def as_text(points: Array) -> str:
    return points.tobytes().decode("utf-32-le", "surrogatepass")


@cache
def character_kinds() -> Array:
    """Return the kind of every code point."""
    kinds = np.full(_CODE_POINTS, SYMBOL, np.uint8)
    alphabet = as_text(exact_forms()[:_ASSIGNED])
    for kind, pattern in _PATTERNS:
        for run in regex.finditer(f"(?V1){pattern}+", alphabet):
            kinds[run.start() : run.end()] = kind
    return kinds


@cache
def space_or_letter() -> Array:
    """Return kinds under which only ASCII white space ends a token."""
    kinds = np.full(_CODE_POINTS, LETTER, np.uint8)
    kinds[code_points(" \t\n\r\v\f")] = SPACE
    return kinds


@cache
def exact_forms() -> Array:
    """Map every code point to itself."""
    return np.arange(_CODE_POINTS, dtype=np.uint32)


@cache
def folded_forms() -> Array:
    """Map every code point to lower case, full-width forms to ASCII and quotes to plain ones."""
    forms = exact_forms().copy()
    forms[0xFF01:0xFF5F] = forms[0x21:0x7F]
    # İ alone would grow to two characters, and a sigma's form would depend on its neighbours.
    lowered = as_text(forms[:_ASSIGNED]).replace("İ", "i").lower().replace("ς", "σ")
    forms[:_ASSIGNED] = code_points(lowered)
    for quotes, plain in _PLAIN_QUOTES.items():
        forms[code_points(quotes)] = ord(plain)
    return forms
