import csv
import datetime
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from pyarrow import parquet

import refree
from tests.helpers import json_lines
from tests.workbooks import values

PAIRS = [("Good morning.", "Guten Morgen."), ("=1+1 is two", "=1+1 ist zwei"), (1.5, "1,5")]


@pytest.fixture
def workbook(cli):
    book = openpyxl.Workbook()
    book.active.append(["Total", "=SUM(Job!C4:C7)"])
    sheet = book.create_sheet("Job")
    for row in (
        ["A title"],
        [],
        [" Source", "TARGET", "Price", None],
        [*PAIRS[0], 2],
        [],
        *PAIRS[1:],
    ):
        sheet.append(row)
    sheet["A6"].data_type = sheet["B6"].data_type = "s"
    sheet["C6"], sheet["D4"] = "=C4*2", "a note under no header"
    sheet["F4"].font = sheet["Z4"].font = Font(bold=True)
    (chart := BarChart()).add_data(Reference(sheet, 3, 4, 3, 7))
    sheet.add_chart(chart, "K2")
    book.save("job.xlsx")
    return "job.xlsx"


def test_a_workbook_gains_columns_and_keeps_all_else(cli, workbook, caplog):
    cli("score", workbook, "-m", "lite", "-o", "out.xlsx", "--spans")
    old, new = zipfile.ZipFile(workbook), zipfile.ZipFile("out.xlsx")
    changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed == {"xl/worksheets/sheet2.xml", "xl/workbook.xml"}
    before, after = values(workbook, 1), values("out.xlsx", 1)
    assert [row[:4] for row in after] == [row[:4] for row in before]
    assert after[2][4:9] == ["score", "low", "high", "flags", "spans"]
    expected = [found.score for found in refree.load("lite").score(PAIRS)]
    assert [row[4] for row in after[3:]] == [expected[0], None, *expected[1:]]
    assert openpyxl.load_workbook("out.xlsx")["Job"]["A6"].data_type == "s"

    cli("score", "out.xlsx", "-m", "lite", "-o", "again.xlsx")
    assert "earlier scores" in caplog.text
    again = values("again.xlsx", 1)
    assert [row[:7] for row in again] == [row[:7] for row in after]
    assert not any(row[8] for row in again[3:])


def test_sheets_are_chosen_by_their_columns_or_by_name(cli, workbook):
    book = openpyxl.load_workbook(workbook)
    book.copy_worksheet(book["Job"]).title = "More"
    book["More"]["A4"] = "=Job!A4"
    book.save(workbook)
    assert len(json_lines(cli("score", workbook, "-m", "lite", "--sheet", "job"))) == 3
    Path("bad.xlsx").write_bytes(Path(workbook).read_bytes()[:-50])
    for data, options, message in (
        (workbook, {}, "sheet More, row 4: a formula has no saved value"),
        (workbook, {"sheet": "Sheet"}, "sheet Sheet, row 1: no column 'source'"),
        (workbook, {"sheet": "x"}, "one of Sheet, Job, More"),
        ("bad.xlsx", {}, "not a whole Excel workbook"),
    ):
        with pytest.raises(refree.InputError, match=message):
            refree.score_file(data, "out.jsonl", "lite", **options)


def test_a_workbook_of_two_jobs_is_filtered_sampled_and_triaged(cli):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for title, header in (("First", ["Source", "Target", "words"]), ("Second", ["src", "mt"])):
        sheet = book.create_sheet(title)
        for row in (header, [f"{title} try.", None], [f"{title} day.", "Guten Morgen."]):
            sheet.append(row)
    book.save("job.xlsx")
    cli("filter", "job.xlsx", "-m", "lite", "--keep", 0.5, "-o", "kept.xlsx")
    kept = [[row[0] for row in values("kept.xlsx", sheet)] for sheet in range(3)]
    assert kept == [["Notes"], ["Source", "First day."], ["src", "Second day."]]

    cli("sample", "job.xlsx", "-n", 4, "-o", "sample.xlsx")
    sample = openpyxl.load_workbook("sample.xlsx")
    assert values("sample.xlsx")[0] == ["id", "sheet", "Source", "Target", "words", "label"]
    assert values("sample.xlsx")[4][:4] == [3, "Second", "Second day.", "Guten Morgen."]
    for row in range(2, 6):
        sample.active.cell(row, 6, row * 20)
    sample.save("sample.xlsx")
    options = "--labelled", "sample.xlsx", "--good", 70, "--risk", 0.1, "-m", "lite"
    cli("triage", "job.xlsx", *options, "-o", "out.xlsx")
    assert values("out.xlsx") == [["Notes"]]
    assert [row[6] for row in values("out.xlsx", 2)] == ["accept", False, False]


def test_filter_keeps_the_sheets_of_a_workbook_with_no_segments(cli):
    book = openpyxl.Workbook()
    book.active.append(["source", "target"])
    book.create_sheet("Notes")
    book.save("job.xlsx")
    cli("filter", "job.xlsx", "-m", "lite", "--min-score", 50, "-o", "kept.xlsx")
    assert openpyxl.load_workbook("kept.xlsx").sheetnames == ["Sheet", "Notes"]


def test_any_job_becomes_a_review_list_in_which_text_stays_text(cli, workbook):
    rows = [*PAIRS[:2], ("我爱你 a-b", "#N/A"), ("_x000A_ \x0b", "-x")]
    refree.score_file(rows, "list.xlsx", "lite")
    sheet = openpyxl.load_workbook("list.xlsx").active
    assert values("list.xlsx")[0][:8] == [
        "id",
        "source",
        "target",
        "words",
        "score",
        "low",
        "high",
        "flags",
    ]
    assert [(row[0], row[3]) for row in values("list.xlsx")[1:]] == [(1, 2), (2, 3), (3, 4), (4, 1)]
    assert {cell.data_type for row in sheet["B2:C5"] for cell in row} == {"s"}
    again = json_lines(cli("score", "list.xlsx", "-m", "lite"))
    assert [(row["source"], row["target"]) for row in again] == rows
    cli("score", workbook, "-m", "lite", "--to", "review", "-o", "new.xlsx")
    assert openpyxl.load_workbook("new.xlsx").sheetnames == ["Review"]


def test_a_csv_opens_in_the_spreadsheet_that_saved_it(cli, workbook):
    Path("a.csv").write_text("sep=;\nsource;target;price\n=A1;Grüße;1,5\n", "utf-8-sig")
    cli("score", "a.csv", "-m", "lite", "-o", "out.csv")
    header, row = Path("out.csv").read_text("utf-8").splitlines()
    assert header.startswith("\ufeffsource;target;price;score") and row.startswith(
        "'=A1;Grüße;1,5;"
    )
    assert "." not in row
    cli("score", workbook, "-m", "lite", "-o", "out.csv")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)][1:] == ["Good morning.", "'=1+1 is two", "1.5"]


def test_parquet_keeps_its_columns_and_their_types(cli):
    columns = {
        "src": pa.array(["Good morning.", None]).dictionary_encode(),
        "mt": [b"Guten Morgen.", b"x"],
        "n": pa.array([1, None], pa.int8()),
        "when": [datetime.date(2020, 1, 2)] * 2,
        "price": [Decimal("1.10")] * 2,
    }
    parquet.write_table(pa.table(columns), "a.parquet")
    cli("score", "a.parquet", "-m", "lite", "-o", "out.parquet")
    table, rows = (
        parquet.read_table("out.parquet"),
        json_lines(cli("score", "a.parquet", "-m", "lite")),
    )
    assert table.select(list(columns)).equals(parquet.read_table("a.parquet"))
    assert table["score"].to_pylist() == [row["score"] for row in rows]
    assert table["flags"].to_pylist() == [[], ["empty"]] and rows[0]["when"] == "2020-01-02"
    Path("bad.parquet").write_text("source,target")
    with pytest.raises(refree.InputError, match="as Parquet"):
        refree.score_file("bad.parquet", None, "lite")


def test_bicleaners_columns_get_scores_and_no_header(cli):
    line = 'url\turl\t"Good morning.\tGuten Morgen.'
    printed = cli("score", "-", "--scol", 3, "--tcol", 4, "-m", "lite", stdin=f"{line}\n{line}\n")
    assert [row.split("\t")[:4] for row in printed.splitlines()] == [line.split("\t")] * 2
