"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from refree.errors import InputError, OutputError
from refree.formats.rows import Origin, Row, as_cell, find_column, has_decimal_comma, missing_column
from refree.formats.tables.jsonl import plain_json

_DELIMITERS = "\t,;|"
HEADER_WITHIN = 30
RAGGED = "ragged"
_SAMPLE_LINES = 5000
_JSON_TYPES = bool, int, float, list, tuple, dict
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.,eE+-]*$))")
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')

# The default limit would end a whole run at one segment that is too long to score.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 26))


class Header(NamedTuple):
    position: int
    delimiter: str
    cells: list[str]


def likeliest_header(lines: Sequence[str], needed: Sequence[str]) -> Header:
    """Return the early line, and its delimiter, that names most of the needed columns."""
    candidates = (
        Header(index, delimiter, [cell.strip().strip('"') for cell in line.split(delimiter)])
        for index, line in enumerate(lines[:HEADER_WITHIN])
        for delimiter in _DELIMITERS
    )

    def merit(header: Header) -> tuple[int, bool, int, int]:
        named = sum(find_column(name, header.cells) is not None for name in needed)
        return named, sum(map(bool, header.cells)) > 1, -header.position, len(header.cells)

    return max(candidates, key=merit)


def read(
    lines: Iterable[str], name: str, needed: Sequence[str], lenient: bool = False
) -> Iterator[Row]:
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE_LINES))
    if not any(line.strip() for line in sample):
        return
    start, delimiter, cells = likeliest_header(sample, needed)
    place, sample = f"{name}, line {start + 1}", sample[start:]
    _require(needed, cells, place)
    quoted = delimiter != "\t" or _tabs_are_quoted(sample)
    origin = Origin(name, "tsv" if delimiter == "\t" else "csv", "line", delimiter, quoted)
    records = _records(chain(sample, lines), origin, start, lenient)
    _, cells, header = next(records)
    # A stray quotation mark can make these other cells than the first look found.
    _require(needed, cells, place)
    columns = column_names(cells, place, needed)
    early = list(islice(records, _SAMPLE_LINES))
    decimal_commas = frozenset(
        column
        for _, record, _ in early
        for column, cell in zip(columns, record, strict=False)
        if has_decimal_comma(cell)
    )
    origin = replace(origin, decimal_commas=decimal_commas, header=header)
    width = len(columns)
    least = max((columns.index(find_column(column, columns)) + 1 for column in needed), default=1)
    for number, record, raw in chain(early, records):
        if (record and not any(map(str.strip, record))) or not raw.strip():
            continue
        if lenient and (len(record) < width or any(map(str.strip, record[width:]))):
            yield Row({}, origin, number, skip=RAGGED, raw=raw)
            continue
        if len(record) != width:
            if len(record) < least or any(map(str.strip, record[width:])):
                raise InputError(
                    f"{name}, line {number}: {len(record)} cells under a header of {width}. "
                    f"Mend the row; text that holds {delimiter!r} or a line break needs quotes."
                )
            record = (record + [""] * width)[:width]
        yield Row(dict(zip(columns, record, strict=True)), origin, number, raw=raw)


def _require(needed: Sequence[str], cells: list[str], place: str) -> None:
    for column in needed:
        if find_column(column, cells) is None:
            raise missing_column(place, column, cells)


def read_bare(
    lines: Iterable[str], name: str, places: Mapping[int, str], lenient: bool
) -> Iterator[Row]:
    """Read a TSV with no header and no quoting. `places` names some columns, counted from 1."""
    lines, origin = iter(lines), Origin(name, "tsv", "line", "\t", quoted=False, header=None)
    sample = list(islice(lines, _SAMPLE_LINES))
    widths = Counter(line.count("\t") + 1 for line in sample if line.strip())
    width = max([widths.most_common(1)[0][0] if widths else 0, 1])
    if widths and max(widths) < max(places):
        raise InputError(
            f"{name}: no line has {max(places)} cells with tabs between them. Check --scol and "
            "--tcol."
        )
    columns = [places.get(place, f"column {place}") for place in range(1, max(width, *places) + 1)]
    for number, record, raw in _records(chain(sample, lines), origin, 0, lenient):
        if len(record) == len(columns):
            yield Row(dict(zip(columns, record, strict=True)), origin, number, raw=raw)
        elif lenient:
            yield Row({}, origin, number, skip=RAGGED, raw=raw)
        elif raw.strip():
            raise InputError(
                f"{name}, line {number}: {len(record)} cells, and most lines have {len(columns)}. "
                "Mend the line, or have `refree filter` reject it."
            )


def _tabs_are_quoted(lines: Sequence[str]) -> bool:
    """Tell a spreadsheet's TSV, which quotes cells, from a program's, where quotes are text."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines if line.strip()]
    if rows[0][0].startswith('"'):
        return True
    if all(len(row) == len(rows[0]) for row in rows):
        cells = [cell for row in rows for cell in row if '"' in cell]
        well_formed = all(_QUOTED_CELL.fullmatch(cell) for cell in cells)
        if not cells or not well_formed:
            return False
        # Some spreadsheets quote every cell that holds a comma, and nothing else.
        commas = [cell for row in rows for cell in row if "," in cell]
        return commas == cells or any('"' in cell[1:-1] for cell in cells)
    try:
        # The sample may end inside a cell, so its last record is left unread.
        records = csv.reader(lines, delimiter="\t", strict=True)
        whole = islice(records, len(lines) // 2) if len(lines) > _SAMPLE_LINES // 2 else records
        return all(len(record) == len(rows[0]) for record in whole if any(record))
    except csv.Error:
        return False


def _records(
    lines: Iterator[str], origin: Origin, before: int, lenient: bool
) -> Iterator[tuple[int, list[str], str]]:
    """Yield the number of the line that each record starts on, its cells and its text."""
    if not origin.quoted:
        for number, line in enumerate(lines, before + 1):
            yield number, line.rstrip("\r\n").split("\t"), line
        return
    header, taken, number = next(lines), list[str](), before + 1

    def watched() -> Iterator[str]:
        for line in chain([header], lines):
            taken.append(line)
            yield line

    spaced = all(cell.startswith(" ") for cell in header.split(origin.delimiter)[1:])
    reader = csv.reader(watched(), delimiter=origin.delimiter, strict=True, skipinitialspace=spaced)
    while True:
        try:
            record = next(reader, None)
        except csv.Error as error:
            if not lenient or number == before + 1:
                raise InputError(
                    f"{origin.name}, line {number}: broken quoting ({error}). "
                    'Close each quoted cell, and write a quotation mark inside one as "".'
                ) from error
            record = []
        if record is None:
            return
        yield number, record, "".join(taken)
        number += len(taken)
        taken.clear()


def column_names(cells: list[str], place: str, needed: Sequence[str]) -> list[str]:
    """Name the columns, keeping apart those that have no name or the same name."""
    plain = Counter(cell.strip().casefold() for cell in cells)
    for column in needed:
        if plain[column.casefold()] > 1:
            raise InputError(f"{place}: two columns are named '{column}'. Rename one.")
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        names[
            cell if cell.strip() and cell not in names else f"{cell} column {position}".strip()
        ] = None
    return list(names)


class _Echo:
    """Makes `csv.writer` return each line."""

    def write(self, line: str) -> str:
        return line


def write_csv(results: Iterable[tuple[Row, Mapping[str, Any]]]) -> Iterator[str]:
    return _write(results, "csv")


def write_tsv(results: Iterable[tuple[Row, Mapping[str, Any]]]) -> Iterator[str]:
    return _write(results, "tsv")


def _write(results: Iterable[tuple[Row, Mapping[str, Any]]], format: str) -> Iterator[str]:
    columns: dict[str, None] = {}
    for row, added in results:
        if not columns:
            same = row.origin.format == format and row.origin.delimiter
            delimiter = same or {"csv": ",", "tsv": "\t"}[format]
            quoted = row.origin.quoted or not same
            join = csv.writer(_Echo(), delimiter=delimiter).writerow if quoted else _join_bare
            columns = dict.fromkeys(row.fields)
            is_guarded = format == "csv" and not row.origin.delimiter
            has_commas = delimiter == ";" and bool(row.origin.decimal_commas)
            if row.origin.header is not None or not same:
                names = [*map(_kept_as_text, columns), *added] if is_guarded else [*columns, *added]
                yield join(names).removesuffix("\r\n") + "\n"
        if not row.fields.keys() <= columns.keys():
            raise OutputError(
                f"{row.place}: this row has a field that the first row lacks, so a table has no "
                "column for it. Write .jsonl instead."
            )
        cells = [_given_cell(row.fields.get(column)) for column in columns]
        more = [as_cell(name, value) for name, value in added.items()]
        cells = list(map(_kept_as_text, cells)) if is_guarded else cells
        cells += map(_with_comma, more) if has_commas else more
        yield join(cells).removesuffix("\r\n") + "\n"


def _join_bare(cells: Iterable[Any]) -> str:
    return "\t".join(["" if cell is None else str(cell) for cell in cells])


def _with_comma(cell: Any) -> Any:
    return str(cell).replace(".", ",") if type(cell) is float else cell


def _kept_as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if type(cell) is str and _FORMULA.match(cell) else cell


def _given_cell(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    return plain_json(value) if isinstance(value, _JSON_TYPES) else str(value)
