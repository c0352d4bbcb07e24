"""The pieces that subtitles and documents are made of."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple
from unicodedata import east_asian_width

import regex

Kind = Literal["paragraph", "heading", "item", "cell", "footnote", "header", "code"]

_IDEOGRAPH = regex.compile(r"\p{Han}")
_SYLLABLE = regex.compile(r"[\p{Hangul}\p{Ethiopic}\p{Hiragana}\p{Katakana}]")


class Paragraph(NamedTuple):
    text: str
    place: int
    """Its first line or, in a Word document, its number."""
    kind: Kind = "paragraph"


class Cue(NamedTuple):
    start: int
    end: int
    """In milliseconds."""
    line: int
    text: str


def length_of(text: str) -> float:
    """Return a length that is roughly the same in any script."""
    if text.isascii():
        return len(text)
    return len(text) + 2.2 * len(_IDEOGRAPH.findall(text)) + 0.8 * len(_SYLLABLE.findall(text))


def unwrapped(lines: Iterable[str]) -> str:
    """Join lines into running text, with no space where Chinese or Japanese was wrapped."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts and not _needs_no_space(parts[-1][-1] + line[0]):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def _needs_no_space(characters: Sequence[str]) -> bool:
    return all(east_asian_width(one) in "WF" and not "가" <= one <= "힣" for one in characters)
