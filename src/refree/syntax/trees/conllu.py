"""One sentence in the CoNLL-U notation."""

import re
from typing import NamedTuple

from refree.syntax.trees.brackets import MAX_DEPTH
from refree.syntax.trees.notation import NotationError

_COLUMNS = 10
# Some parsers leave out the last two columns on every line.
_CONLL_X_COLUMNS = 8
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")
_SPACES = str.maketrans(dict.fromkeys(" \r\v\f", "\u00a0"))


class Token(NamedTuple):
    """A multiword token, and the words that it stands for, counted from 0."""

    form: str
    first: int
    end: int


class Sentence(NamedTuple):
    """The syntactic words. Empty nodes are left out, and relations lose their subtypes."""

    forms: list[str]
    tags: list[str]
    heads: list[int]
    """Counted from 1, with 0 for the root. There are none if the parse failed."""
    relations: list[str]
    multiwords: list[Token]

    @property
    def text(self) -> str:
        """The words with spaces between them. A space inside one becomes a no-break space."""
        return "\t".join(self.forms).translate(_SPACES).replace("\t", " ")


def read_sentence(text: str) -> Sentence:
    sentence, lines = Sentence([], [], [], [], []), list[int]()
    heads = []
    width = 0
    for number, line in enumerate(text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")):
        if line.startswith("#") or not line.strip():
            continue
        cells = line.split("\t")
        if len(cells) != width:
            width = _checked_width(cells, width, number)
        if not cells[1] or " " in cells[7].strip():
            raise NotationError(
                "not a CoNLL-U word: its form is empty or its relation holds a space. Put a tab "
                "between cells, and _ in an empty one",
                number,
            )
        identifier, expected = cells[0].strip(), len(lines) + 1
        if identifier == str(expected):
            sentence.forms.append(cells[1])
            sentence.tags.append(cells[4] if cells[3] == "_" else cells[3])
            sentence.relations.append(cells[7].partition(":")[0].strip().lower())
            heads.append(cells[6].strip())
            lines.append(number)
        elif (span := _RANGE.fullmatch(identifier)) and _fits(span, expected, sentence):
            sentence.multiwords.append(Token(cells[1], expected - 1, int(span[2])))
            range_line = number
        elif not _EMPTY_NODE.fullmatch(identifier):
            raise NotationError(
                f"the id is {identifier[:20]!r} where {expected} is expected. Number the words "
                "from 1, and put an empty line between sentences",
                number,
            )
    if sentence.multiwords and sentence.multiwords[-1].end > len(lines):
        raise NotationError(
            "this token has words that its sentence lacks. Correct its range", range_line
        )
    if any(head != "_" for head in heads):
        sentence.heads.extend(_checked(heads, lines))
    return sentence


def _checked_width(cells: list[str], width: int, line: int) -> int:
    """Return a line's number of cells, which must equal the `width` of any lines before it."""
    count = len(cells) if any(map(str.strip, cells[_COLUMNS:])) else min(len(cells), _COLUMNS)
    if count == width or (not width and count in (_COLUMNS, _CONLL_X_COLUMNS)):
        return count
    cause = f"{count} cells, not {_COLUMNS}"
    if width == _CONLL_X_COLUMNS:
        cause = f"{count} cells, and the line before it has {width}"
    raise NotationError(
        f"not a CoNLL-U word: it has {cause}. Give each word {_COLUMNS} cells with tabs between "
        "them and _ in an empty one, or start a comment with #",
        line,
    )


def _fits(span: re.Match[str], expected: int, sentence: Sentence) -> bool:
    free = not sentence.multiwords or sentence.multiwords[-1].end < expected
    return free and int(span[1]) == expected <= int(span[2])


def _checked(cells: list[str], lines: list[int]) -> list[int]:
    heads = [int(cell) if cell.isdecimal() and len(cell) < 10 else -1 for cell in cells]
    for head, cell, line in zip(heads, cells, lines, strict=True):
        if not 0 <= head <= len(heads):
            raise NotationError(
                f"bad head {cell[:20]!r}. Give the id of a word, from 1 to {len(heads)}, or 0 for "
                "the root",
                line,
            )
    depths = depths_of(heads)
    if min(depths) < 0:
        raise NotationError(
            "the heads form a cycle, so this word never reaches the root. Correct one of them",
            lines[depths.index(-1)],
        )
    if max(depths) > MAX_DEPTH:
        raise NotationError(
            f"the tree is deeper than the limit of {MAX_DEPTH:,} levels. Correct or remove it",
            lines[0],
        )
    return heads


def depths_of(heads: list[int]) -> list[int]:
    """Return 1 for a root, and so on down; -1 for a word in a cycle or under one."""
    depths = {0: 0}
    for word in range(1, len(heads) + 1):
        path = []
        while word not in depths:
            depths[word] = -1
            path.append(word)
            word = heads[word - 1]
        if depths[word] >= 0:
            depths.update(
                zip(reversed(path), range(depths[word] + 1, len(heads) + 1), strict=False)
            )
    return [depths[word] for word in range(1, len(heads) + 1)]
