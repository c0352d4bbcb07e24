"""Read CSV and TSV, as programs and spreadsheets save them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from refree.errors import InputError
from refree.formats.format import table_format
from refree.formats.rows import Origin, Row, find_column, has_decimal_comma, missing_column
from refree.formats.tables.delimited_writer import write_csv, write_tsv
from refree.formats.tables.quoting import RecordReader
from refree.formats.tables.sampling import sample_of

HEADER_WITHIN = 30
RAGGED = "ragged"

_DELIMITERS = "\t,;|"
_HEADER_CHARACTERS = 100_000


class Header(NamedTuple):
    position: int
    delimiter: str
    cells: list[str]


def likeliest_header(lines: Sequence[str], needed: Sequence[str]) -> Header:
    """Return the early line, and its delimiter, that names most of the needed columns."""
    starts = (line[:_HEADER_CHARACTERS] for line in lines[:HEADER_WITHIN])
    candidates = (
        Header(index, delimiter, [cell.strip().strip('"') for cell in line.split(delimiter)])
        for index, line in enumerate(starts)
        for delimiter in _DELIMITERS
    )

    def merit(header: Header) -> tuple[int, bool, bool, int, int]:
        named = sum(find_column(name, header.cells) is not None for name in needed)
        filled = sum(map(bool, header.cells))
        return named, filled > 1, filled > 0, -header.position, len(header.cells)

    return max(candidates, key=merit)


def read(
    lines: Iterable[str], name: str, needed: Sequence[str], lenient: bool = False
) -> Iterator[Row]:
    """Read a table with a header. If `lenient`, a faulty row is marked as ragged, not refused."""
    lines = iter(lines)
    head = sample_of(lines, len, HEADER_WITHIN)
    if not any(map(str.strip, head)) and not any(map(str.strip, lines)):
        return
    start, delimiter, _ = likeliest_header(head, needed)
    reader = RecordReader(chain(head[start:], lines), start + 1, delimiter)
    header, place = reader.header, f"{name}, line {start + 1}"
    if header.fault:
        raise InputError(f"{place}: {header.fault}.")
    for column in needed:
        if find_column(column, header.cells) is None:
            raise missing_column(place, column, header.cells)
    columns = column_names(header.cells, place, needed)
    width = len(columns)
    # Some programs leave out the empty cells at the end of a row.
    least = max((columns.index(find_column(column, columns)) + 1 for column in needed), default=1)

    records = iter(reader)
    early = sample_of(records, lambda record: len(record.raw))
    decimal_commas = frozenset(
        column
        for record in early
        for column, cell in zip(columns, record.cells, strict=False)
        if has_decimal_comma(cell)
    )
    plain = Origin(
        name,
        "tsv" if delimiter == "\t" else "csv",
        delimiter=delimiter,
        quoted=False,
        decimal_commas=decimal_commas,
        header=header.raw,
        header_cells=tuple(header.cells),
    )
    quoted = replace(plain, quoted=True)

    for record in chain(early, records):
        cells, origin = record.cells, quoted if reader.quoted else plain
        if not cells[0].strip() and not any(map(str.strip, cells)):
            continue
        if len(cells) != width or record.fault:
            has_extra_cells = any(map(str.strip, cells[width:]))
            if lenient and (record.fault or has_extra_cells or len(cells) < width):
                yield Row({}, origin, record.line, skip=RAGGED, anchor=cells, raw=record.raw)
                continue
            if record.fault:
                raise InputError(f"{name}, line {record.line}: {record.fault}.")
            if has_extra_cells or len(cells) < least:
                raise InputError(
                    f"{name}, line {record.line}: {len(cells)} cells under a header of {width}. "
                    f"Correct the row; text that holds {delimiter!r} or a line break needs quotes."
                )
            cells = (cells + [""] * width)[:width]
        yield Row(dict(zip(columns, cells, strict=True)), origin, record.line, raw=record.raw)


def read_bare(
    lines: Iterable[str], name: str, places: Mapping[int, str], lenient: bool
) -> Iterator[Row]:
    """Read a TSV with no header and no quoting. `places` names some columns, counted from 1."""
    lines = iter(lines)
    origin = Origin(name, "tsv", delimiter="\t", quoted=False, header=None)
    sample = sample_of(lines, len)
    widths = Counter(line.count("\t") + 1 for line in sample if line.strip())
    if widths and max(widths) < max(places):
        raise InputError(
            f"{name}: no line has {max(places)} cells with tabs between them. Check --scol and "
            "--tcol."
        )
    usual = widths.most_common(1)[0][0] if widths else 0
    columns = [places.get(place, f"column {place}") for place in range(1, max(usual, *places) + 1)]
    for number, line in enumerate(chain(sample, lines), 1):
        cells = line.rstrip("\r\n").split("\t")
        if len(cells) == len(columns):
            yield Row(dict(zip(columns, cells, strict=True)), origin, number, raw=line)
        elif lenient:
            yield Row({}, origin, number, skip=RAGGED, anchor=cells, raw=line)
        elif line.strip():
            raise InputError(
                f"{name}, line {number}: {len(cells)} cells, and most lines have {len(columns)}. "
                "Correct the line, or have `refree filter` reject it."
            )


def column_names(cells: list[str], place: str, needed: Sequence[str]) -> list[str]:
    """Name the columns, keeping apart those that have no name or the same name."""
    counts = Counter(cell.strip().casefold() for cell in cells)
    for column in needed:
        found = find_column(column, counts)
        if found is not None and counts[found] > 1:
            raise InputError(f"{place}: two columns are named '{found}'. Rename one.")
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = cell
        while not name.strip() or name in names:
            name = f"{name} column {position}".strip()
        names[name] = None
    return list(names)


FORMATS = {"csv": table_format(read, write_csv), "tsv": table_format(read, write_tsv)}
