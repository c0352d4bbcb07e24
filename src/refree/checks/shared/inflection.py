"""Match a word's inflected forms with no knowledge of its language."""

from collections.abc import Iterable

import regex

_LETTERS = regex.compile(r"[\p{L}\p{M}]*")
_SHORTEST_STEM = 4
_LONG_STEM = 6


def common_start(words: Iterable[str]) -> str:
    start = ""
    for letters in zip(*words, strict=False):
        if len(set(letters)) > 1:
            break
        start += letters[0]
    return start


def stem_of(name: str) -> str:
    """Drop the last letter of a long name, which an ending may replace."""
    return name[:-1] if len(name) > _SHORTEST_STEM and name[-1].isalpha() else name


def ending_after(stem: str, text: str) -> int | None:
    """Return the length of the ending in a text that starts with the stem.

    Return None if the word goes on for too long to be a form of that stem.

    >>> ending_after("maalisku", "maaliskuussa"), ending_after("mile", "milestones")
    (4, None)
    """
    if len(stem) < _SHORTEST_STEM:
        return None
    length = len(_LETTERS.match(text, len(stem))[0])
    return length if length <= (5 if len(stem) >= _LONG_STEM else 3) else None
