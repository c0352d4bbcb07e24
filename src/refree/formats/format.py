"""What a file format declares: how to read it, and how to write it if refree can."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Literal

from refree.formats.localisation.bilingual import Document
from refree.formats.rows import Opening, Reader, Result, Row
from refree.formats.streams import PathLike, name_of, read_lines

LineWriter = Callable[[Iterable[Result]], Iterator[str]]
ByteWriter = Callable[[Iterable[Result], IO[bytes], str], None]
"""It is also told which column holds the sources."""


@dataclass(frozen=True)
class Format:
    kind: Literal["table", "trees", "document", "binary"]
    """A document is written back as itself, with the scores inside it."""
    read: Callable[[PathLike, Sequence[str], Opening], Iterable[Row]]
    write_lines: LineWriter | None = None
    write_bytes: ByteWriter | None = None


def table_format(
    read: Callable[[Iterable[str], str, Sequence[str], bool], Iterator[Row]],
    write: LineWriter | None = None,
) -> Format:
    def rows(path: PathLike, needed: Sequence[str], how: Opening) -> Iterator[Row]:
        return read(lines_of(path, how), name_of(path), needed, how.lenient)

    return Format("table", rows, write)


def tree_format(read: Reader, write: LineWriter | None = None) -> Format:
    def rows(path: PathLike, needed: Sequence[str], how: Opening) -> Iterator[Row]:
        return read(lines_of(path, how), name_of(path), needed)

    return Format("trees", rows, write)


def document_format(kind: Callable[[PathLike, Sequence[str], Opening], Document]) -> Format:
    return Format("document", lambda *given: kind(*given).rows())


def lines_of(path: PathLike, how: Opening) -> Iterator[str]:
    return read_lines(path, how.encoding, lenient=how.lenient)
