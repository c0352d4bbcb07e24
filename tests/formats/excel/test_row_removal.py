import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

import refree
from refree.formats.excel.references import Removed, Renumbering, copied
from tests.workbooks import (
    CASES,
    SHEET,
    fields_of,
    filtered,
    new_book,
    parts,
    patched,
    saved,
    values,
)


def job():
    """Rows 2 to 5 are segments."""
    rows = [[f"s{row}", f"t{row}", f"=LEN(B{row})"] for row in range(2, 6)]
    return new_book([["source", "target", "length"], *rows])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LEN(B5)+$B$1+B$6", "LEN(B3)+$B$1+B$4"),
        ("SUM(C2:C5,C:C,3:6,C5:C1048576)", "SUM(C2:C3,C:C,2:4,C3:C1048576)"),
        ("'It''s'!A5+job!A5+Other!A5+[1]Job!A5", "'It''s'!A3+job!A3+Other!A5+[1]Job!A5"),
        ("YTD5+XFD5+xfe5", "YTD5+XFD3+xfe5"),
        ('"A5 ""A5"""&A5', '"A5 ""A5"""&A3'),
        ("LOG10(A5)+1E5+2.5E+5+my_A5+A5.total", "LOG10(A3)+1E5+2.5E+5+my_A5+A5.total"),
        ("Table5[[#This Row],[A5]]&T[a']A5]&A5", "Table5[[#This Row],[A5]]&T[a']A5]&A3"),
    ],
)
def test_references_follow_their_rows(old, new):
    removed = Removed([2, 4])
    assert Renumbering({"job": removed, "it's": removed}).formula(old, "job") == new


def test_a_copy_of_a_formula_moves_only_relative_references():
    assert copied('A1+$A1+A$1+X!A:$B+"A1"', 2, 1) == 'B3+$A3+B$1+X!B:$B+"A1"'


def test_unscored_sheets_are_kept_and_rejected_text_is_gone():
    old = parts(CASES / "two-sheets.xlsx")
    new = parts(filtered(CASES / "two-sheets.xlsx", {2}))
    assert values("kept.xlsx") == [["source", "target"]]
    assert values("kept.xlsx", 1) == values(CASES / "two-sheets.xlsx", 1)
    assert new["xl/worksheets/sheet2.xml"] == old["xl/worksheets/sheet2.xml"]
    target = fields_of(CASES / "filter.xlsx")[0]["target"].encode()
    assert target not in b"".join(parts(filtered(CASES / "filter.xlsx", {2})).values())


def test_a_workbook_with_no_segments_is_kept_whole():
    book = new_book([["source", "target"]])
    book.create_sheet("Notes")
    assert parts(filtered(saved(book), set())) == parts("job.xlsx")


def test_everything_that_is_tied_to_rows_moves_with_them():
    book = job()
    sheet = book.active
    sheet.append(["Total", None, "=SUM(C2:C5)"])
    sheet.add_table(Table(displayName="Segments", ref="A1:C5"))
    for row in (2, 5):
        sheet.merge_cells(f"D{row}:E{row}")
        sheet[f"A{row}"].comment = Comment(f"about row {row}", "reviewer")
        sheet[f"B{row}"].hyperlink = f"https://example.com/{row}"
    sheet.row_dimensions[5].height = 40
    sheet.conditional_formatting.add("B2:B5", FormulaRule(formula=["$C2>$C$3"]))
    sheet.add_data_validation(DataValidation("list", '"yes,no"', sqref="F2 F4"))
    summary = book.create_sheet("Summary")
    summary.append(["=SUM(Job!C2:C5)", "=Job!B5"])
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 2, 3, 5))
    sheet.add_chart(chart, "H5")
    book.defined_names["Lengths"] = DefinedName("Lengths", attr_text="Job!$C$2:$C$5")

    book = openpyxl.load_workbook(filtered(saved(book), {2, 4, 6}))
    sheet = book["Job"]
    assert [row[:3] for row in values("kept.xlsx")[1:]] == [
        ["s3", "t3", "=LEN(B2)"],
        ["s5", "t5", "=LEN(B3)"],
        ["Total", None, "=SUM(C2:C3)"],
    ]
    assert values("kept.xlsx", 1) == [["=SUM(Job!C2:C3)", "=Job!B3"]]
    assert sheet.tables["Segments"].ref == sheet.tables["Segments"].autoFilter.ref == "A1:C3"
    assert str(sheet.merged_cells) == "D3:E3" and sheet.row_dimensions[3].height == 40
    assert not sheet["A2"].comment and sheet["A3"].comment.text == "about row 5"
    assert not sheet["B2"].hyperlink and sheet["B3"].hyperlink.target.endswith("/5")
    (rules,) = sheet.conditional_formatting
    assert (str(rules.sqref), rules.rules[0].formula) == ("B2:B3", ["$C2>$C$2"])
    assert b"dataValidation" not in parts("kept.xlsx")[SHEET]
    assert b"$C$2:$C$3" in parts("kept.xlsx")["xl/charts/chart1.xml"]
    assert book.defined_names["Lengths"].attr_text == "Job!$C$2:$C$3"


def test_a_shared_formula_outlives_its_first_cell():
    path = patched(saved(job()), r"<f>LEN\(B2", '<f t="shared" ref="C2:C5" si="0">LEN(B2')
    path = patched(path, r"<f>LEN\(B\d\)</f>", '<f t="shared" si="0"/>')
    assert [row[2] for row in values(filtered(path, {2, 4}))[1:]] == ["=LEN(B2)", "=LEN(B3)"]


def test_only_saved_values_that_are_still_right_are_kept():
    book = job()
    book.active["D5"], book.active["E5"], book.active["F5"] = "=SUM(C:C)", "=D5*2", "=ROW()"
    path = patched(saved(book), r"<v ?/>|<v></v>", "<v>2</v>")
    assert values(filtered(path, {2}), data_only=True)[-1] == ["s5", "t5", 2, None, None, None]
    assert b'fullCalcOnLoad="1"' in parts("kept.xlsx")["xl/workbook.xml"]


@pytest.mark.parametrize(
    ("cell", "formula", "message"),
    [
        ("D4", "=C3+1", "cell D4: a formula refers to C3"),
        ("D4", '=INDIRECT("C4")', "INDIRECT"),
        ("D4", "=OFFSET(C4,-2,0)", "OFFSET"),
        ("D4", "=SUM(Job:Other!C5)", "range of sheets"),
        ("D2", ArrayFormula("D2:D5", "=LEN(A2:A5)"), "array formula"),
    ],
)
def test_a_formula_that_would_break_is_named(cell, formula, message):
    book = job()
    book.active[cell] = formula
    with pytest.raises(refree.OutputError, match=f"job.xlsx, sheet Job.*{message}"):
        filtered(saved(book), {3})


def test_a_merge_or_table_that_would_break_is_named():
    book = job()
    book.active["D2"] = "Chapter 1"
    book.active.merge_cells("D2:D4")
    assert str(openpyxl.load_workbook(filtered(saved(book), {3})).active.merged_cells) == "D2:D3"
    with pytest.raises(refree.OutputError, match="merged cells D2:D4"):
        filtered("job.xlsx", {2})
    book.active["F1"] = "term"
    book.active.add_table(Table(displayName="Terms", ref="F1:F3"))
    with pytest.raises(refree.OutputError, match="table at F1:F3 shares rows"):
        filtered(saved(book), {3})
    with pytest.raises(refree.OutputError, match="table at A1:B2"):
        filtered(CASES / "table.xlsx", {2})
