import json
from collections import namedtuple
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import refree
from refree.formats.corpus import Corpus
from refree.formats.inputs import read_rows
from refree.formats.outputs import write_rows
from refree.formats.reading import Reading
from refree.formats.tables import python_data
from refree.formats.treebanks.parses import holds_trees

NEEDED = ("source", "target")
PAIRS = [("One", "Eins"), ("None", "NA"), ("nan", "null")]
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))
COLUMNS = {"id": [7, 8, 9], "target": TARGETS, "source": SOURCES}
TABLES = {
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "lazy": lambda: pl.LazyFrame(COLUMNS),
    "arrow": lambda: pa.table(COLUMNS),
    "arrow batch": lambda: pa.record_batch(COLUMNS),
    "arrow stream": lambda: pa.table(COLUMNS).to_reader(),
    "itertuples": lambda: pd.DataFrame(COLUMNS).itertuples(),
    "itertuples with no index": lambda: pd.DataFrame(COLUMNS).itertuples(index=False),
    "rows as series": lambda: (row for _, row in pd.DataFrame(COLUMNS).iterrows()),
    "records": lambda: pd.DataFrame(COLUMNS).to_records(),
    "other names": lambda: list(map(namedtuple("Pair", "en de")._make, PAIRS)),
    "array": lambda: np.array(PAIRS),
    "lists": lambda: list(map(list, PAIRS)),
    "series of pairs": lambda: pd.Series(PAIRS),
    "arrow scalars": lambda: zip(pa.array(SOURCES), pa.array(TARGETS), strict=True),
}


def texts(data, needed=NEEDED):
    return [tuple(map(row.text, needed)) for row in read_rows(data, needed)]


@pytest.mark.parametrize("name", TABLES)
def test_any_table_is_read_by_rows(name):
    assert texts(TABLES[name]()) == PAIRS
    assert Corpus(TABLES[name]()).sample() == [SOURCES, TARGETS]


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_not_used_up_by_a_first_look_or_a_first_pass(name):
    data = TABLES[name]()
    assert texts(python_data.first_items(data, 2)) in ([], PAIRS[:2])
    data = python_data.rereadable(data)
    assert texts(data) == texts(data) == PAIRS


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_trees_are_recognised_in_any_table(table):
    assert holds_trees(table({"id": [1], "target": ["(S (NN Rain))"]}), Reading())
    assert not holds_trees(table(COLUMNS), Reading())


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series, pa.array, np.array])
def test_one_column_serves_where_one_text_is_needed(column):
    assert texts(column(SOURCES), ["source"]) == [(text,) for text in SOURCES]


@pytest.mark.parametrize(
    "missing",
    [
        None,
        float("nan"),
        pd.NA,
        pd.NaT,
        np.float32("nan"),
        np.datetime64("NaT", "s"),
        np.ma.masked,
        Decimal("NaN"),
        Decimal("sNaN"),
        pa.scalar(None, pa.string()),
    ],
    ids=repr,
)
def test_missing_values_of_every_kind_are_missing(missing, tmp_path):
    assert texts([("a", missing)]) == [("a", "")]
    assert Corpus([("a", "b"), ("c", "d"), ("e", missing)]).sample() == [["a", "c"], ["b", "d"]]
    (row,) = read_rows([{"source": "a", "target": missing}], NEEDED)
    assert np.isnan(row.number("target", required=False))
    write_rows([(row, {})], tmp_path / "a.jsonl")
    assert json.loads((tmp_path / "a.jsonl").read_text()) == {"source": "a", "target": None}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (COLUMNS, "is a dict"),
        ({"source": "a", "target": "b"}, "is a dict"),
        (set(PAIRS), "is a set"),
        ([{"a", "b"}], "row 1: .* found set"),
        (b"ab", "type bytes"),
        ([b"ab"], "found bytes"),
        ([(b"a", b"b")], "holds a bytes"),
        (None, "type NoneType"),
        (PAIRS[0], "found str"),
        ([("a",)], "found tuple of 1"),
        ([object()], "found object"),
        (pd.Series(SOURCES), "found str"),
        (pl.Series(SOURCES), "found str"),
        ((SOURCES, TARGETS), "look like columns"),
        (list(pd.DataFrame(COLUMNS).iterrows()), "holds a Series"),
        (list(pd.DataFrame(PAIRS).itertuples(name=None)), "starts with a number"),
        (list(pd.DataFrame(PAIRS, columns=["target", "x"]).itertuples()), "no column 'source'"),
        (pd.DataFrame(PAIRS, columns=["source", "source"]), "two columns"),
        (pl.DataFrame({"en": SOURCES, "de": TARGETS}), r"no column 'source' \(found: en, de"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_anything_else_is_refused_by_name(data, message):
    with pytest.raises(refree.InputError, match=message):
        texts(data)
