"""Unlabelled text: source TAB target, or one sentence a line. Quotation marks are only text."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import Any

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.rows import find_column
from refree.formats.streams import PathLike, extension_of, name_of, read_lines
from refree.formats.tables import python_data
from refree.formats.tables.sampling import sample_of

CorpusData = PathLike | Iterable[Any]
"""A corpus file, or pairs or sentences in an iterable or a DataFrame."""

_SAMPLE_LINES = 500
_QUOTED = r'"(?:[^"]|"")*+"'
_CSV_ROWS = [
    re.compile(rf"(?:{_QUOTED}|[^,\t]++),(?! )(?:{_QUOTED}\s*|[^,\t]++)"),
    re.compile(rf"(?:{_QUOTED}|[^;\t]++);(?! )(?:{_QUOTED}\s*|[^;\t]++)"),
    re.compile(rf"{_QUOTED}\t{_QUOTED}\s*"),
]
_NOT_CORPORA = ("csv", "jsonl", "ndjson", "json", "xlsx", "parquet", "tmx")


class Corpus:
    """One corpus, read once, as a stream.

    It is parallel if most of its first lines hold a tab. The sides are the columns named
    source and target, or else the first two.
    """

    def __init__(self, data: CorpusData, *, swap: bool = False, encoding: str | None = None):
        if isinstance(data, str | os.PathLike):
            self.name, self._lines = name_of(data), read_lines(data, encoding)
            if extension_of(data) in _NOT_CORPORA:
                raise InputError(
                    f"{self.name}: a corpus is plain text, with source TAB target or one sentence "
                    "on each line. Save it that way, as .tsv or .txt."
                )
            self._lines = _below_header(self._lines)
        else:
            self.name, self._lines = "the corpus", map(_as_line, python_data.items_of(data))
        self._head = sample_of(filter(str.strip, self._lines), len, _SAMPLE_LINES)
        if not self._head:
            raise InputError(f"{self.name}: the corpus is empty. Give a file with text in it.")
        if isinstance(data, str | os.PathLike) and _is_like_csv(self._head):
            raise InputError(
                f"{self.name}: every line has two cells in quotes, or with a comma or semicolon "
                "between them. Save the corpus with a tab between the sides and no added quotes."
            )
        tabbed = sum("\t" in line.strip() for line in self._head)
        self.parallel = 2 * tabbed > len(self._head)
        self.swapped = swap and self.parallel

    def sample(self) -> list[list[str]]:
        """Return the first sentences of each column."""
        return self._columns(self._head)

    def blocks(self, size: int) -> Iterator[list[list[str]]]:
        """Yield one or two columns of sentences, `size` lines at a time."""
        lines = chain(self._head, self._lines)
        skipped = 0
        while block := list(islice(lines, size)):
            columns = self._columns(block)
            if len(columns[0]) < len(block):
                skipped += sum(map(bool, map(str.strip, block))) - len(columns[0])
            yield columns
        if skipped:
            note(f"{self.name}: skipped {skipped:,} lines that lack one side.")

    def _columns(self, lines: list[str]) -> list[list[str]]:
        if not self.parallel:
            return [[text for line in lines if (text := line.strip().replace("\t", " "))]]
        first, second = [], []
        for line in lines:
            left, _, rest = line.partition("\t")
            left, right = left.strip(), rest.partition("\t")[0].strip()
            if left and right:
                first.append(left)
                second.append(right)
        return [second, first] if self.swapped else [first, second]


def _is_like_csv(lines: list[str]) -> bool:
    """Such a file would pass for sentences in one language, or keep its quotes as text."""
    return len(lines) > 2 and any(all(map(row.fullmatch, lines)) for row in _CSV_ROWS)


def _side_columns(names: Collection[Any]) -> list[Any]:
    """Return the names of the source and target columns, if both are there."""
    source = find_column("source", names)
    target = find_column("target", names) or find_column("tgt", names)
    return [source, target] if source and target else []


def _below_header(lines: Iterator[str]) -> Iterator[str]:
    """Drop a header, if there is one, and keep only the two columns that it names."""
    lines = dropwhile(lambda line: not line.strip(), lines)
    first = next(lines, "")
    names = first.split("\t")
    places = [names.index(name) for name in _side_columns(names)]
    if not places:
        return chain([first], lines)
    if places == [0, 1]:
        return lines
    rows = (line.split("\t") + [""] * len(names) for line in lines)
    return (f"{cells[places[0]]}\t{cells[places[1]]}" for cells in rows)


def _as_line(item: Any) -> str:
    if (fields := python_data.fields_by_name(item)) is None:
        cells = python_data.cells_of(item)
    else:
        cells = [fields[name] for name in _side_columns(fields) or fields]
    if cells is None or not all(isinstance(cell, str | None) for cell in cells[:2]):
        raise InputError(
            f"the corpus holds a {type(item).__name__} that is not a sentence or a pair. "
            "Pass a list of those, or a data frame with the columns source and target."
        )
    return "\t".join(" ".join((cell or "").split()) for cell in cells[:2])
