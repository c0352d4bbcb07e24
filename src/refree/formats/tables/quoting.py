"""Split the lines of a CSV or TSV into records, without letting a stray quote merge rows."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from refree.formats.streams import LINE_LIMIT
from refree.formats.tables.sampling import sample_of

_MAX_LINES = 500_000
# Follows a comma in prose: a space, a closing quotation mark, or the rest of a number.
_IN_PROSE = r'\s|""\s|(?<=\d.)\d+[^\d,;|"\r\n.]'
# After this many cells with line breaks, one more is far likelier than two stray quotes.
_MANY_MULTILINE = 20

_BROKEN = (
    "broken quoting: a cell starts with a quotation mark and does not end with one. Put that cell "
    'in quotes, and write each quotation mark inside it as ""'
)
_TOO_LONG = (
    f"a quoted cell starts here and runs past the limit of {LINE_LIMIT:,} characters or "
    f"{_MAX_LINES:,} lines. Close its quotation mark, or shorten it"
)
_MERGED = (
    "a quotation mark here opens a cell that takes in what look like other cells or rows. If the "
    'mark is text, put its cell in quotes and write it as "". If it really is one cell, put every '
    "cell of its row in quotes"
)

# The default limit would end a whole run at one segment that is too long to score.
csv.field_size_limit(max(csv.field_size_limit(), 2 * LINE_LIMIT))


@dataclass(slots=True)
class Record:
    line: int
    """The number of its first line."""
    cells: list[str]
    raw: str
    fault: str = ""
    """Why its quoting cannot be read. It is then one line, split at every delimiter."""
    lines: Sequence[str] = ()
    """Its lines, if it may have several."""


class RecordReader:
    """Reads a header, and then the records under it.

    A CSV is quoted as RFC 4180 says. A TSV may be too, as spreadsheets write it, or may be plain,
    with quotation marks as text. The first stretch of lines that shows which settles it.
    """

    def __init__(self, lines: Iterable[str], first_line: int, delimiter: str) -> None:
        self._unread = iter(lines)
        self._put_back: deque[str] = deque()
        self._number = first_line
        self._delimiter = delimiter
        self.quoted: bool | None = None if delimiter == "\t" else True
        """None while a TSV has not shown whether it is quoted."""
        self._may_quote_commas = True
        self._sampled_until = 0
        self._single_lines_until = 0
        self._multiline_count = 0

        line = self._next_line()
        cells = self._split(line)
        self._is_spaced = delimiter != "\t" and {cell[:1] for cell in cells[1:]} == {" "}
        not_prose = "" if delimiter == "\t" or self._is_spaced else f"(?!{_IN_PROSE})"
        self._separator = re.compile(re.escape(delimiter) + not_prose)
        # This parser gets an IndexError if it asks for a second line.
        self._one_line: list[str] = []
        self._one_line_parser = self._parser_of(iter(self._one_line.pop, ""))
        self._width = len(cells)
        self.header = self._read_header(line)
        self._width = len(self.header.cells)

    def __iter__(self) -> Iterator[Record]:
        if self.quoted is None:
            self._judge_quoting()
        put_back, unread, delimiter = self._put_back, self._unread, self._delimiter
        while line := put_back.popleft() if put_back else next(unread, ""):
            if self.quoted and ('"' in line or self._is_spaced):
                yield self._read_quoted(line)
            elif self.quoted is None and self._number >= self._sampled_until and _opens_quote(line):
                put_back.appendleft(line)
                self._judge_quoting()
            else:
                # Most lines come here, so `_read_plain` is written out for speed.
                self._number += 1
                yield Record(self._number - 1, line.rstrip("\r\n").split(delimiter), line)

    def _next_line(self) -> str:
        return self._put_back.popleft() if self._put_back else next(self._unread, "")

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self._delimiter)

    def _parser_of(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines, delimiter=self._delimiter, strict=True, skipinitialspace=self._is_spaced
        )

    def _read_header(self, line: str) -> Record:
        header = self._read_quoted(line)
        if self.quoted is None and header.fault:
            header.fault = ""
            self.quoted = False
        elif self.quoted is None and _opens_quote(line):
            self.quoted = True
        return header

    def _read_plain(self, line: str, fault: str = "") -> Record:
        self._number += 1
        return Record(self._number - 1, self._split(line), line, fault)

    def _read_quoted(self, line: str) -> Record:
        """Try the line as a whole row first, which is quick."""
        self._one_line.append(line)
        try:
            cells = next(self._one_line_parser)
        except (csv.Error, IndexError):
            return self._read_with_following(line)
        if len(cells) < self._width:
            return self._read_with_following(line)
        self._number += 1
        return Record(self._number - 1, cells, line)

    def _read_with_following(self, line: str) -> Record:
        lines = [line]
        try:
            cells = next(self._parser_of(chain([line], self._following(lines))))
        except csv.Error:
            is_too_long = len(lines) > _MAX_LINES or sum(map(len, lines)) > LINE_LIMIT
            fault = _TOO_LONG if is_too_long else _BROKEN
        else:
            if not self._merges_cells(lines, cells):
                self._number += len(lines)
                if self.quoted and len(lines) > 1:
                    self._multiline_count += 1
                return Record(self._number - len(lines), cells, "".join(lines), lines=lines)
            fault = _MERGED
        # The lines after the faulty one are read again, each alone, which keeps the time linear.
        self._put_back.extendleft(reversed(lines[1:]))
        self._single_lines_until = max(self._single_lines_until, self._number + len(lines) - 1)
        return self._read_plain(line, fault)

    def _following(self, taken: list[str]) -> Iterator[str]:
        """Yield the lines that a quoted cell runs on to, and add them to `taken`."""
        if self._number < self._single_lines_until:
            return
        size = len(taken[0])
        while line := self._next_line():
            taken.append(line)
            size += len(line)
            if size > LINE_LIMIT or len(taken) > _MAX_LINES:
                return
            yield line

    def _merges_cells(self, lines: list[str], cells: list[str]) -> bool:
        """Tell two stray quotes that pair up from a real quoted cell.

        Between stray quotes, each line has the cells of a row when it is read alone.
        """
        # Excel ends rows with CR LF, and lines within a cell with LF.
        is_from_excel = lines[-1].endswith("\r\n") and not lines[0].endswith("\r\n")
        is_all_quoted = "".join(lines).rstrip("\r\n") == self._delimiter.join(map(_quoted, cells))
        may_be_prose = len(lines) == 2 and self._delimiter != "\t"
        is_usual = may_be_prose and self._multiline_count >= _MANY_MULTILINE
        if len(cells) == self._width and (is_from_excel or is_all_quoted or is_usual):
            return False
        texts = [*filter(str.strip, lines[:-1]), lines[-1].rstrip("\r\n")]
        widths = [len(self._separator.findall(text)) + 1 for text in texts]
        if len(lines) == 1:
            return widths == [self._width]
        like_rows = sum(2 <= width <= self._width for width in widths)
        has_whole_row = self._width in widths or len(cells) != self._width
        return has_whole_row and like_rows >= 0.75 * len(widths)

    def _judge_quoting(self) -> None:
        """Read the coming lines of a TSV as if quoted, see how well that fits, and go back."""
        start = self._number
        records = (
            self._read_quoted(line) if '"' in line else self._read_plain(line)
            for line in iter(self._next_line, "")
        )
        sample = sample_of(records, lambda record: len(record.raw))
        for record in reversed(sample):
            self._put_back.extendleft(reversed(record.lines or [record.raw]))
        self._sampled_until, self._number = self._number, start
        self._single_lines_until = 0

        with_quotes = [record for record in sample if '"' in record.raw]
        fitting = [record for record in with_quotes if not self._looks_plain(record)]
        quoted = [record for record in fitting if _has_any(record, '"\t\r\n')]
        plain_count = len(with_quotes) - len(fitting)
        self._may_quote_commas = self._may_quote_commas and _quotes_only_commas(sample)
        if plain_count:
            # Corpora mix both kinds of line. Plain reading keeps them all, unless it splits cells.
            has_breaks = any(_has_any(record, "\t\n") for record in quoted)
            self.quoted = has_breaks and len(quoted) >= plain_count
        elif quoted or (with_quotes and self._may_quote_commas):
            self.quoted = True

    def _looks_plain(self, record: Record) -> bool:
        """A spreadsheet writes whole rows, and doubles every quotation mark that is text."""
        if record.fault or len(record.cells) != self._width:
            return True
        return any('"' in cell and _quoted(cell) not in record.raw for cell in record.cells)


def _opens_quote(tsv_line: str) -> bool:
    return tsv_line.startswith('"') or '\t"' in tsv_line


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _has_any(record: Record, characters: str) -> bool:
    return any(character in cell for cell in record.cells for character in characters)


def _quotes_only_commas(sample: Sequence[Record]) -> bool:
    """Excel quotes every cell of a TSV that holds a comma."""
    cells = (cell for record in sample for cell in record.raw.split("\t"))
    return all(("," in cell) == cell.startswith('"') for cell in cells)
