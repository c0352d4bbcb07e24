import gzip
from pathlib import Path

import openpyxl
import pytest
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

import refree
from tests.workbooks import (
    ADDED,
    CASES,
    CELLS,
    HEADERS,
    JOB,
    SHEET,
    fields_of,
    new_book,
    parts,
    patched,
    saved,
    scored,
    values,
)


def first_sheet(path):
    return openpyxl.load_workbook(path).worksheets[0]


def assert_added_at(path, column):
    before, after = values(path), values(scored(path))
    assert [row[: len(before[0])] for row in after] == before
    header = next(n for n, row in enumerate(before) if "source" in row)
    assert after[header][column - 1 :] == HEADERS
    assert after[header + 1][column - 1 :] == CELLS
    for setting in first_sheet("out.xlsx").column_dimensions.values():
        if setting.max >= column and setting.min < column + len(HEADERS):
            assert setting.width and not setting.hidden and not setting.outlineLevel


@pytest.mark.parametrize(
    ("name", "column"),
    [("formula-col", 5), ("merged", 7), ("hiddencols", 3), ("filter", 3), ("table", 3)],
)
def test_scores_are_visible_and_after_everything_in_use(name, column):
    assert_added_at(CASES / f"{name}.xlsx", column)


@pytest.mark.parametrize(
    "use_column_e",
    [
        lambda sheet: sheet.cell(1, 5, "above the header"),
        lambda sheet: sheet.cell(90, 5, "=1+1"),
        lambda sheet: sheet.merge_cells("A1:E1"),
        lambda sheet: sheet.column_dimensions.group("D", "E", hidden=True),
        lambda sheet: sheet.column_dimensions.group("C", "E"),
        lambda sheet: sheet.__setitem__("C3", ArrayFormula("C3:E3", "=A3:C3")),
        lambda sheet: sheet.add_data_validation(DataValidation(sqref="E3:E9")),
    ],
)
def test_a_column_is_in_use_in_many_ways(use_column_e):
    book = new_book([["A title"], *JOB])
    use_column_e(book.active)
    assert_added_at(saved(book), 6)


def test_the_rest_of_a_hidden_range_stays_hidden():
    settings = first_sheet(scored(CASES / "hiddencols.xlsx")).column_dimensions
    assert (settings["G"].max, settings["G"].hidden) == (16384, True)


def test_a_filter_and_its_name_take_in_the_scores():
    assert first_sheet(scored(CASES / "filter.xlsx")).auto_filter.ref == "A1:F3"
    assert b"!$A$1:$F$3<" in parts("out.xlsx")["xl/workbook.xml"]


def test_a_table_takes_in_the_scores():
    (table,) = first_sheet(scored(CASES / "table.xlsx")).tables.values()
    assert table.ref == table.autoFilter.ref == "A1:F2"
    assert table.column_names == ["source", "target", *HEADERS]
    assert [column.id for column in table.tableColumns] == [1, 2, 3, 4, 5, 6]


def test_a_table_with_totals_grows_across_a_gap():
    book = new_book([["A title"], [*JOB[0], "note"], *JOB[1:], ["Total", "=COUNTA(B3:B4)"]])
    book.active.merge_cells("A1:D1")
    book.active.add_table(Table(displayName="Job", ref="A2:B5", totalsRowCount=1))
    path = patched(saved(book), 'Filter ref="A2:B5"', 'Filter ref="A2:B4"', "xl/tables/table1.xml")
    (table,) = first_sheet(scored(path)).tables.values()
    assert (table.ref, table.autoFilter.ref) == ("A2:H5", "A2:H4")
    rows = values("out.xlsx")
    assert table.column_names == rows[1] == ["source", "target", "note", "column 4", *HEADERS]
    assert rows[4] == ["Total", "=COUNTA(B3:B4)", *[None] * 6]


def test_a_table_does_not_grow_over_another(caplog):
    book = new_book([[*JOB[0], None, "term"], [*JOB[1], None, "x"]])
    book.active.add_table(Table(displayName="Job", ref="A1:B2"))
    book.active.add_table(Table(displayName="Terms", ref="D1:D2"))
    assert_added_at(saved(book), 5)
    assert dict(first_sheet("out.xlsx").tables.items()) == {"Job": "A1:B2", "Terms": "D1:D2"}
    assert "outside the table" in caplog.text


def test_scoring_again_replaces_the_earlier_columns_after_another_program_saved_them():
    book = openpyxl.load_workbook(scored(CASES / "table.xlsx"))
    book.active["G1"], book.active["G2"] = "accept", "ask the client"
    scored(saved(book), "again.xlsx", ADDED | {"score": 7, "accept": True})
    assert values("again.xlsx") == [
        ["source", "target", *HEADERS, "accept", "refree_accept"],
        [*values("out.xlsx")[1][:2], 7, *CELLS[1:], "ask the client", True],
    ]
    assert values(scored("again.xlsx", "third.xlsx"))[1][2:] == [*CELLS, "ask the client", None]


def test_the_users_columns_with_the_same_names_are_kept():
    path = saved(new_book([["source", "target", *HEADERS], ["a", "b", 5, 1, 9, "tags"]]))
    for output in ("once.xlsx", "twice.xlsx"):
        path = scored(path, output)
        header, row = values(path)
        assert header[6:] == [f"refree_{name}" for name in HEADERS]
        assert row == ["a", "b", 5, 1, 9, "tags", *CELLS]


def test_an_earlier_column_with_a_formula_in_it_is_kept():
    book = openpyxl.load_workbook(scored(saved(new_book())))
    book.active["C3"] = "=C2+1"
    rows = values(scored(saved(book), "again.xlsx"))
    assert [(row[2], row[6]) for row in rows[::2]] == [("score", "refree_score"), ("=C2+1", 50.5)]


def test_cells_with_no_references_or_with_a_prefix_get_their_scores():
    path = patched(saved(new_book()), r' r="\w+"', "")
    path = patched(patched(path, r"<(/?)(?=\w)", r"<\1x:"), "xmlns=", "xmlns:x=")
    assert_added_at(path, 3)


def test_macros_stay_in_xlsm_and_are_refused_in_xlsx():
    old, new = parts(CASES / "macro.xlsm"), parts(scored(CASES / "macro.xlsm", "out.xlsm"))
    assert [name for name in old if old[name] != new[name]] == [SHEET, "xl/workbook.xml"]
    with pytest.raises(refree.OutputError, match=r"has macros.*\.xlsm"):
        scored(CASES / "macro.xlsm")
    assert not Path("out.xlsx").exists()


@pytest.mark.parametrize("rows", [JOB, JOB[:1]])
def test_the_content_type_follows_the_extension(rows):
    with_macros = scored(saved(new_book(rows)), "out.xlsm")
    assert b"macroEnabled.main" in parts(with_macros)["[Content_Types].xml"]
    assert b"macroEnabled" not in parts(scored(with_macros))["[Content_Types].xml"]


def test_a_strict_workbook_stays_strict():
    (old,), (new,) = fields_of(CASES / "strict.xlsx"), fields_of(scored(CASES / "strict.xlsx"))
    assert new == old | dict(zip(HEADERS, CELLS, strict=True))
    assert b"schemas.openxmlformats" not in parts("out.xlsx")[SHEET]


def test_a_workbook_can_be_gzipped():
    packed = Path(scored(saved(new_book()), "out.xlsx.gz")).read_bytes()
    assert gzip.decompress(packed) == Path(scored("job.xlsx")).read_bytes()
