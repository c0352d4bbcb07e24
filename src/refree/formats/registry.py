"""Every file format, by extension."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO, Literal

from refree.formats import lines
from refree.formats.excel import review_list, workbook
from refree.formats.localisation import po, tmx, xliff
from refree.formats.localisation.bilingual import Document
from refree.formats.rows import Opening, Reader, Result, Row
from refree.formats.streams import PathLike, name_of, read_lines
from refree.formats.tables import delimited, delimited_writer, jsonl, parquet
from refree.formats.treebanks import conllu, penn

LineWriter = Callable[[Iterable[Result]], Iterator[str]]
ByteWriter = Callable[[Iterable[Result], IO[bytes], str], None]
"""It is also told which column holds the sources."""


@dataclass(frozen=True)
class Format:
    kind: Literal["table", "trees", "document", "binary"]
    """A document gets its scores in its own place."""
    read: Callable[[PathLike, Sequence[str], Opening], Iterable[Row]]
    write_lines: LineWriter | None = None
    write_bytes: ByteWriter | None = None


def table(
    read: Callable[[Iterable[str], str, Sequence[str], bool], Iterator[Row]],
    write: LineWriter | None = None,
) -> Format:
    def rows(path: PathLike, needed: Sequence[str], how: Opening) -> Iterator[Row]:
        return read(lines_of(path, how), name_of(path), needed, how.lenient)

    return Format("table", rows, write)


def trees(read: Reader, write: LineWriter | None = None) -> Format:
    def rows(path: PathLike, needed: Sequence[str], how: Opening) -> Iterator[Row]:
        return read(lines_of(path, how), name_of(path), needed)

    return Format("trees", rows, write)


def document(kind: Callable[[PathLike, Sequence[str], Opening], Document]) -> Format:
    return Format("document", lambda *given: kind(*given).rows())


def excel(extension: str) -> Format:
    """Rows from another format become a review list."""
    write = partial(review_list.write, extension=extension)
    return Format("document", workbook.read, write_bytes=write)


def lines_of(path: PathLike, how: Opening) -> Iterator[str]:
    return read_lines(path, how.encoding, lenient=how.lenient)


_BY_EXTENSIONS = {
    "jsonl ndjson": table(jsonl.read, jsonl.write),
    "csv": table(delimited.read, delimited_writer.write_csv),
    "tsv": table(delimited.read, delimited_writer.write_tsv),
    "txt": table(lines.read, delimited_writer.write_tsv),
    "mrg ptb psd penn trees": trees(penn.TreeFile),
    "conllu conll": trees(conllu.read, conllu.write),
    "xlf xliff sdlxliff mqxliff mxliff": document(xliff.Xliff),
    "tmx": document(tmx.Tmx),
    "po": document(po.Catalogue),
    "parquet": Format("binary", parquet.read, write_bytes=parquet.write),
    "xlsx": excel("xlsx"),
    "xlsm": excel("xlsm"),
}
FORMATS = {name: format for names, format in _BY_EXTENSIONS.items() for name in names.split()}
WRITABLE = tuple(name for name, own in FORMATS.items() if own.write_lines or own.write_bytes)


def kind_of_format(extension: str) -> str | None:
    return FORMATS[extension].kind if extension in FORMATS else None
