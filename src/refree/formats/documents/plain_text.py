"""Read the paragraphs of plain text, which has one on each line or is wrapped at a fixed width."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from refree.formats.documents.passages import Paragraph, unwrapped

_WIDTHS = range(20, 133)
_FULL_LINE = 0.7
"""As a share of the width."""
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}:]\W{0,3}$")
_LIST_ITEM = regex.compile(r"\s*+(?:[-*•]|\d{1,2}[.)])\s")


def read_paragraphs(written: Iterable[str]) -> list[Paragraph]:
    lines = [line.rstrip() for line in written]
    width = _wrapping_width(lines)
    blocks: list[tuple[int, list[str]]] = []
    for number, (previous, line) in enumerate(pairwise(["", *lines]), 1):
        if width and _is_wrapped(previous, line, width):
            blocks[-1][1].append(line)
        elif line:
            blocks.append((number, [line]))
    return [Paragraph(unwrapped(block), number) for number, block in blocks]


def _wrapping_width(lines: Sequence[str]) -> int | None:
    """A text is wrapped if most lines that another follows are full and end inside a sentence."""
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    if not breaks:
        return None
    # A few lines, such as long URLs, may be wider than the rest.
    width = sorted(len(line) for line, _ in breaks)[len(breaks) * 9 // 10]
    if width not in _WIDTHS:
        return None
    wraps = sum(
        _is_wrapped(line, following, width) and not _SENTENCE_END.search(line)
        for line, following in breaks
    )
    return width if 2 * wraps > len(breaks) else None


def _is_wrapped(line: str, following: str, width: int) -> bool:
    if not (line and following):
        return False
    if _LIST_ITEM.match(following) and (_LIST_ITEM.match(line) or _SENTENCE_END.search(line)):
        return False
    next_word = following.split(maxsplit=1)[0]
    return len(line) + len(next_word) >= _FULL_LINE * width
