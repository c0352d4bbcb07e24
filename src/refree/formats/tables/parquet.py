"""Parquet, a batch at a time. Its own columns keep their types."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import IO, Any

from refree._util.extras import optional
from refree.errors import InputError, OutputError
from refree.formats.rows import Opening, Origin, Result, Row, as_cell, find_column, missing_column
from refree.formats.streams import PIPE, PathLike, name_of, read_bytes

_BATCH_ROWS, _GROUP_ROWS = 1000, 20_000


def read(path: PathLike, needed: Sequence[str], how: Opening) -> Iterator[Row]:
    arrow, parquet = optional("pyarrow", "parquet"), optional("pyarrow.parquet", "parquet")
    origin, number = Origin(name_of(path), "parquet", "row"), 0
    try:
        is_stream = path == PIPE or str(path).endswith(".gz")
        with parquet.ParquetFile(
            arrow.BufferReader(read_bytes(path)) if is_stream else path
        ) as file:
            for name in needed:
                if find_column(name, file.schema_arrow.names) is None:
                    raise missing_column(origin.name, name, file.schema_arrow.names)
            texts = [find_column(name, file.schema_arrow.names) for name in needed]
            for batch in file.iter_batches(_BATCH_ROWS):
                for place, fields in enumerate(batch.to_pylist()):
                    # Some writers leave text unmarked.
                    fields |= {n: fields[n].decode() for n in texts if type(fields[n]) is bytes}
                    yield Row(fields, origin, number := number + 1, anchor=(batch, place))
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise InputError(
            f"cannot read {origin.name} as Parquet, after row {number}: {error}. Check the file."
        ) from error


def write(results: Iterable[Result], stream: IO[bytes], source_column: str) -> None:
    arrow, parquet = optional("pyarrow", "parquet"), optional("pyarrow.parquet", "parquet")
    results, writer = iter(results), None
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
    if name.endswith("spans"):
        return arrow.array([as_cell(name, value) for value in values], arrow.string())
    kinds = {
        "flags": arrow.list_(arrow.string()),
        "accept": arrow.bool_(),
        "reason": arrow.string(),
    }
    return arrow.array(values, kinds.get(name.removeprefix("refree_"), arrow.float64()))
