import datetime
import random
import tempfile
from pathlib import Path

import openpyxl
import pytest

import refree
from tests.workbooks import ADDED, fields_of, scored, values

PIECES = [*"=+-@' \t\r\n\0\x0b\x85<&>\"_x\ufffe", "_x0041", "_x005F_", "x000A_", "😀", "1", "]]>"]


@pytest.mark.parametrize("name", ["list.xlsx", "list.xlsm"])
def test_any_text_comes_back_unchanged_and_is_no_formula(name):
    draw = random.Random(0)
    texts = ["".join(draw.choices(PIECES, k=draw.randint(0, 6))) for _ in range(1000)]
    scored([(text, "=1+1") for text in texts], name)
    assert [row["source"] for row in fields_of(name)] == texts
    cells = openpyxl.load_workbook(name).active["B:C"]
    assert {cell.data_type for column in cells for cell in column} == {"s"}


def test_values_that_excel_would_change_become_text():
    given = [10**20, datetime.date(1850, 1, 2), 0.1, True, datetime.datetime(2020, 1, 2, 3, 4)]
    row = {"source": "a", "target": "b"} | {f"field {n}": value for n, value in enumerate(given)}
    assert values(scored([row]))[1][3:8] == [str(10**20), "1850-01-02", *given[2:]]


@pytest.mark.parametrize("text", ["a" * 32_768, "😀" * 16_384], ids=["letters", "emoji"])
def test_a_text_that_no_cell_holds_is_refused(text):
    assert fields_of(scored([("a", text[:-1])], "fits.xlsx"))[0]["target"] == text[:-1]
    with pytest.raises(refree.OutputError, match="2: 'target' is longer than the 32,767"):
        scored([("a", "b"), ("a", text)])
    assert not Path("out.xlsx").exists()


def test_no_temporary_file_is_needed(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "no such folder")
    assert len(values(scored([("a", "b")]))) == 2


def test_scoring_a_review_list_replaces_its_scores():
    header, row = values(scored(scored([("a", "b")]), "again.xlsx", ADDED | {"score": 7}))
    assert header == values("out.xlsx")[0] and row[header.index("score")] == 7


def test_scoring_a_labelled_sample_keeps_its_labels():
    book = openpyxl.load_workbook(scored([("a", "b")], "sample.xlsx", {"label": None}))
    book.active["E2"] = 80
    book.save("sample.xlsx")
    (row,) = fields_of(scored("sample.xlsx"))
    assert (row["label"], row["score"]) == (80, 50.5)
