"""Unlabelled text: source TAB target, or one sentence a line. Quotation marks are only text."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.streams import PathLike, extension_of, name_of, read_lines

CorpusData = PathLike | Iterable[Any]
"""A corpus file, or pairs or sentences in an iterable or a DataFrame."""

_SAMPLE_LINES = 500
_HEADERS = (["source", "target"], ["src", "mt"], ["src", "tgt"])
_NOT_CORPORA = ("csv", "jsonl", "ndjson", "json", "xlsx", "parquet", "tmx")


class Corpus:
    """One corpus, read once, as a stream.

    It is parallel if most of its first lines hold a tab. Columns past the second are not text.
    """

    def __init__(self, data: CorpusData, *, swap: bool = False, encoding: str | None = None):
        if isinstance(data, str | os.PathLike):
            self.name, self._lines = name_of(data), read_lines(data, encoding)
            if extension_of(data) in _NOT_CORPORA:
                raise InputError(
                    f"{self.name}: a corpus is plain text, with source TAB target or one sentence "
                    "on each line. Save it that way, as .tsv or .txt."
                )
        else:
            items = data.itertuples(index=False) if hasattr(data, "itertuples") else data
            self.name, self._lines = "the corpus", map(_as_line, items)
        self._head = list(islice(filter(str.strip, self._lines), _SAMPLE_LINES))
        if self._head and self._head[0].lower().split()[:3] in _HEADERS:
            del self._head[0]
        if not self._head:
            raise InputError(f"{self.name}: the corpus is empty. Give a file with text in it.")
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


def _as_line(item: Any) -> str:
    texts = [item] if isinstance(item, str) else item
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise InputError("a corpus in memory is a list of sentences or of (source, target) pairs.")
    return "\t".join(" ".join(text.split()) for text in texts)
