"""Whether a language translates an English word, as learned from translated interfaces and prose.

`training/word_use.py` writes the table. Its first line lists the languages. Each other line has a
word, the number of interface strings that had it, and the languages that use it as it is.
"""

import re
from bisect import bisect_left
from enum import Enum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from refree.checks.shared.language_facts import scripts_of

TABLE = Path(__file__).with_name("word_use.txt")

_DERIVED = re.compile(r"un([a-z]{4,}?)[a-z]{0,2}|([a-z]{4,})ed")
_INNER_CAPITAL = re.compile("[a-z][A-Z]|[A-Z]{2}[a-z]")
_OFTEN = 5
# A word that more languages keep is taken to be kept by all that are written in Latin letters:
# by those that the table lacks, and by those that it has.
_FEW_LANGUAGES = 2
_MANY_LANGUAGES = 12
# A word that more languages keep may be a loan word in one more.
_SOME_LANGUAGES = 6


class Use(Enum):
    UNKNOWN = "a name, or a rare word"
    KEPT = "a cognate or a loan word"
    TRANSLATED = "translated in the few texts that had it"
    OFTEN_TRANSLATED = "usual in interfaces, and translated there"


class _Table(NamedTuple):
    languages: frozenset[str]
    words: list[str]
    """In alphabetical order."""
    lines: dict[str, str]


def use_of(word: str, language: str) -> Use:
    """`language` is a code from `language_of`, or "" if it is not known."""
    languages, _, lines = _table()
    if _INNER_CAPITAL.search(word):
        return Use.UNKNOWN
    word = word.lower().replace("-", "")
    line = lines.get(word)
    if line is None:
        return Use.TRANSLATED if _is_derived(word) else Use.UNKNOWN
    count, *keeping = line.split()
    scripts = scripts_of(language) if language else None
    is_widespread = len(keeping) > (_MANY_LANGUAGES if language in languages else _FEW_LANGUAGES)
    if language in keeping or (is_widespread and (not scripts or "Latin" in scripts)):
        return Use.KEPT
    is_sure = int(count) >= _OFTEN and len(keeping) <= _SOME_LANGUAGES
    return Use.OFTEN_TRANSLATED if is_sure else Use.TRANSLATED


def _is_derived(word: str) -> bool:
    """Whether it is `un-` or `-ed` with a known stem, which few names and loan words are."""
    derived = _DERIVED.fullmatch(word)
    if derived is None:
        return False
    stem, words = derived[1] or derived[2], _table().words
    place = bisect_left(words, stem)
    return place < len(words) and words[place].startswith(stem)


@cache
def _table() -> _Table:
    header, *lines = TABLE.read_text("utf-8").splitlines()
    by_word = dict(line.split(" ", 1) for line in lines)
    return _Table(frozenset(header.split()), list(by_word), by_word)
