"""Files of bracketed trees, on one line each or over many."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from refree.errors import InputError
from refree.formats.format import tree_format
from refree.formats.rows import Origin, Row
from refree.records import Segment
from refree.syntax.trees.notation import FAILED, Notation, NotationError, encoded, read_notation

BLOCK_TREES = 2000

COMMENT = r"(?:#|;|%|\*x\*)"
UNPARSED = r"(?:SENTENCE_SKIPPED_OR_UNPARSABLE|Sentence skipped|Parse[ _]failed|NO PARSE)"

_MAX_TREE_BYTES = 16_000_000
_NOT_A_TREE = re.compile(rf"^[ \t]*(?:{COMMENT}|({UNPARSED})).*".encode(), re.MULTILINE)


class Block(NamedTuple):
    """`BLOCK_TREES` trees, or the last ones. Making their rows costs more than scoring them."""

    notation: Notation
    rows: Callable[[], list[Row]]


class TreeFile(Iterator[Row]):
    """Gives either rows or blocks."""

    def __init__(self, lines: Iterable[str], name: str, needed: Sequence[str] = ()) -> None:
        self._lines, self._origin = iter(lines), Origin(name, "mrg")
        self._rows = chain.from_iterable(block.rows() for block in self.blocks())

    def __next__(self) -> Row:
        return next(self._rows)

    def blocks(self) -> Iterator[Block]:
        text = b""
        line, count = 1, 0
        wanted = BLOCK_TREES
        is_whole = False
        while text.strip() or not is_whole:
            lines = list(islice(self._lines, wanted))
            more = encoded(lines)
            is_whole = is_whole or len(lines) < wanted
            text += more if b"\n" in more else more.replace(b"\r", b"\n")
            notation = self._read(text, line, is_whole)
            end, last_line = notation.extents[-1, [1, 3]].tolist() if len(notation) else (0, 0)
            if len(notation) < BLOCK_TREES and not is_whole:
                if len(notation.text) - end > _MAX_TREE_BYTES:
                    self._read(notation.text, line, True)
                wanted = max(BLOCK_TREES, text.count(b"\n"))
                continue
            if not len(notation):
                return
            yield Block(notation, _rows_of(notation, self._origin, line, count))
            text = notation.text[end:]
            line += last_line
            count += len(notation)
            # What is left over may be more than a block already.
            wanted = 0 if len(text) > end else BLOCK_TREES

    def _read(self, text: bytes, line: int, is_whole: bool) -> Notation:
        try:
            try:
                return read_notation(text, BLOCK_TREES, whole=is_whole)
            except NotationError as error:
                if not error.stray:
                    raise
            text = _NOT_A_TREE.sub(lambda found: FAILED.encode() if found[1] else b"", text)
            return read_notation(text, BLOCK_TREES, whole=is_whole)
        except NotationError as error:
            raise InputError(f"{self._origin.name}, line {line + error.line}: {error}.") from error


def _rows_of(notation: Notation, origin: Origin, line: int, count: int) -> Callable[[], list[Row]]:
    def rows() -> list[Row]:
        lines = (line + notation.extents[:, 2]).tolist()
        found = zip(notation.sentences(), notation.one_line_each(), lines, strict=True)
        return [
            Row(
                {"id": number, "source": words, "target": tree},
                origin,
                own_line,
                segment=Segment(words, "", parse=tree if words else ""),
            )
            for number, (words, tree, own_line) in enumerate(found, count + 1)
        ]

    return rows


FORMATS = dict.fromkeys(("mrg", "ptb", "psd", "penn", "trees"), tree_format(TreeFile))
