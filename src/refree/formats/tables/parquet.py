"""Parquet, a batch at a time. Its own columns keep their types."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any

from refree._util.extras import optional
from refree.errors import InputError, OutputError
from refree.formats.estimate_fields import kind_of_column, without_prefix
from refree.formats.format import Format
from refree.formats.rows import Opening, Origin, Result, Row, as_cell, find_column, missing_column
from refree.formats.streams import LINE_LIMIT, PIPE, PathLike, name_of, read_bytes

_BATCH_ROWS = 1000
_GROUP_ROWS = 20_000
_BATCH_BYTES = 100_000_000
# Real text packs 3 to 30 times, and a decompression bomb 1,000 times.
_MAX_RATIO = 100


def read(path: PathLike, needed: Sequence[str], how: Opening) -> Iterator[Row]:
    arrow, parquet = optional("pyarrow", "parquet"), optional("pyarrow.parquet", "parquet")
    origin = Origin(name_of(path), "parquet", "row")
    number = 0
    try:
        is_stream = path == PIPE or str(path).lower().endswith(".gz")
        source = arrow.py_buffer(read_bytes(path)) if is_stream else path
        with parquet.ParquetFile(source) as file:
            names = file.schema_arrow.names
            texts = [find_column(name, names) for name in needed]
            if None in texts:
                raise missing_column(origin.name, needed[texts.index(None)], names)
            if len(set(names)) < len(names):
                raise InputError(f"{origin.name}: two columns have the same name. Rename one.")
            for batch in _batches(file, source, origin.name):
                for place, fields in enumerate(batch.to_pylist()):
                    # Some writers store text as plain bytes.
                    fields |= {n: fields[n].decode() for n in texts if type(fields[n]) is bytes}
                    number += 1
                    yield Row(fields, origin, number, anchor=(batch, place))
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"cannot read {origin.name} as Parquet, after row {number}: {error}. Check the file."
        ) from error


def _batches(file: Any, source: Any, name: str) -> Iterator[Any]:
    """Check each row group before unpacking it, since a small file can hold huge cells."""
    stored = Path(source).stat().st_size if isinstance(source, str | os.PathLike) else source.size
    first = 1
    for number in range(file.num_row_groups):
        # Only the group's own sizes are used: pyarrow aborts on a damaged column's metadata.
        group = file.metadata.row_group(number)
        place = f"{name}, rows {first:,} to {first + group.num_rows - 1:,}"
        if group.total_byte_size > max(_BATCH_BYTES, _MAX_RATIO * stored):
            raise InputError(
                f"{place}: they unpack to over {_MAX_RATIO} times the file's size, which is past "
                "the limit. Remove the huge cells or, if you trust the file, save it uncompressed."
            )
        longest = max(group.total_byte_size // max(group.num_rows, 1), 1)
        if longest <= LINE_LIMIT and group.total_byte_size * _BATCH_ROWS > _BATCH_BYTES:
            longest = max(longest, _longest_in_dictionaries(file, source, number))
        if longest > LINE_LIMIT:
            raise InputError(
                f"{place}: a row is past the limit of {LINE_LIMIT:,} bytes. Shorten or remove it."
            )
        yield from file.iter_batches(min(_BATCH_ROWS, _BATCH_BYTES // longest), [number])
        first += group.num_rows


def _longest_in_dictionaries(file: Any, source: Any, group: int) -> int:
    """A dictionary stores a cell once, however many rows repeat it. One row brings all of it."""
    from pyarrow import compute, parquet, types

    texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    with parquet.ParquetFile(source, metadata=file.metadata, read_dictionary=texts) as encoded:
        columns = [
            column
            for batch in islice(encoded.iter_batches(1, [group], texts), 1)
            for column in batch.columns
            if types.is_dictionary(column.type)
        ]
    lengths = (compute.max(compute.binary_length(column.dictionary)) for column in columns)
    return max((length.as_py() or 0 for length in lengths), default=0)


def write(results: Iterable[Result], stream: IO[bytes], source_column: str) -> None:
    arrow, parquet = optional("pyarrow", "parquet"), optional("pyarrow.parquet", "parquet")
    results = iter(results)
    writer = None
    try:
        while block := list(islice(results, _GROUP_ROWS)):
            table = _given_columns(arrow, [row for row, _ in block])
            for name in block[0][1]:
                values = [added[name] for _, added in block]
                table = table.append_column(name, _added_column(arrow, name, values))
            writer = writer or parquet.ParquetWriter(stream, table.schema)
            writer.write_table(table.cast(writer.schema))
        writer = writer or parquet.ParquetWriter(stream, arrow.schema([]))
    except (arrow.ArrowException, ValueError, OverflowError) as error:
        raise OutputError(
            f"the rows do not fit one Parquet schema: {error}. Write .jsonl instead."
        ) from error
    finally:
        if writer:
            writer.close()


def _given_columns(arrow: Any, rows: list[Row]) -> Any:
    if all(row.origin.format == "parquet" for row in rows):
        runs = (list(run) for _, run in groupby(rows, lambda row: id(row.anchor[0])))
        return arrow.Table.from_batches(
            [run[0].anchor[0].take([row.anchor[1] for row in run]) for run in runs]
        )
    names = dict.fromkeys(name for row in rows for name in row.fields)
    return arrow.table({str(name): [row.fields.get(name) for row in rows] for name in names})


def _added_column(arrow: Any, name: str, values: list[Any]) -> Any:
    """Types are stated, since a block may have no value to show them."""
    kind = kind_of_column(name)
    if kind in ("records", "findings"):
        return arrow.array([as_cell(name, value) for value in values], arrow.string())
    if kind == "names":
        return arrow.array(values, arrow.list_(arrow.string()))
    others = {"accept": arrow.bool_(), "reason": arrow.string()}
    return arrow.array(values, others.get(without_prefix(name), arrow.float64()))


FORMATS = {"parquet": Format("binary", read, write_bytes=write)}
