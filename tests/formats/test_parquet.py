import json

import pyarrow as pa
import pytest
from pyarrow import parquet

import refree
from refree.formats.inputs import read_rows
from refree.formats.outputs import write_rows
from refree.formats.tables import parquet as reader

NEEDED = ("source", "target")


def saved(folder, sources, **options):
    table = pa.table({"source": sources, "target": ["b"] * len(sources)})
    parquet.write_table(table, folder / "a.parquet", compression="zstd", **options)
    return folder / "a.parquet"


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(reader, "LINE_LIMIT", 100_000)
    monkeypatch.setattr(reader, "_BATCH_BYTES", 500_000)


@pytest.mark.parametrize("use_dictionary", [True, False])
@pytest.mark.parametrize(
    "sources",
    [["a" * 200_000], ["a" * 1_000_000, *"b" * 50], ["a" * 200_000] * 50],
    ids=["alone", "among short ones", "repeated"],
)
def test_a_huge_cell_is_refused_before_any_row(sources, use_dictionary, small_limits, tmp_path):
    path = saved(tmp_path, sources, use_dictionary=use_dictionary)
    with pytest.raises(refree.InputError, match=r"rows 1 to \d+: .* past the limit"):
        next(read_rows(path, NEEDED))


def test_a_long_cell_that_many_rows_repeat_is_read_in_small_batches(small_limits, tmp_path):
    rows = list(read_rows(saved(tmp_path, ["a" * 50_000] * 30), NEEDED))
    assert [len(row.text("source")) for row in rows] == [50_000] * 30
    assert max(len(row.anchor[0]) for row in rows) == 10


def test_every_row_group_is_read_in_order(tmp_path):
    sources = [str(number) for number in range(25)]
    rows = read_rows(saved(tmp_path, sources, row_group_size=10), NEEDED)
    assert [(row.line, row.text("source")) for row in rows] == list(enumerate(sources, 1))


def test_nan_is_missing_and_is_written_as_valid_json(tmp_path):
    (row,) = read_rows(saved(tmp_path, [float("nan")]), NEEDED)
    assert row.text("source") == ""
    write_rows([(row, {})], tmp_path / "a.jsonl")
    assert json.loads((tmp_path / "a.jsonl").read_text()) == {"source": None, "target": "b"}
