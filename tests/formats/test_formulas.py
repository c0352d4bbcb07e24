import csv
import json

import pytest

from refree.formats.filtered import rejected_writer, write_kept
from refree.formats.inputs import read_rows
from refree.formats.outputs import write_rows
from refree.formats.tables.formulas import is_formula

NEEDED = ("source", "target")
LINK = '=HYPERLINK("http://localhost/x","Summe")'
FORMULAS = [
    LINK,
    "=1+1",
    "\t=1+1",
    "== Heading ==",
    '"=1+1"',
    "＝1+1",
    "+1+1",
    "-2 + 3",
    "+A1",
    "-$B$2*(3+4)",
    '+"a"&B1',
    "@SUM(1+1)",
    "-LOG10(5)",
    "+NOW()",
    '- Hi +WEBSERVICE ("http://localhost")',
    "-2+3+cmd|' /C calc'!A0",
    "+'file:///tmp/a.xlsx'!A1",
]
TEXTS = [
    "- First item",
    "- Select the file(s)",
    "- Berlin (2019)",
    "- Yes | No",
    '- "Hello!"',
    "-5",
    "-0,5",
    "-1e-3",
    "+5 %",
    "--verbose",
    "@name hello",
    "@b2",
    "+49 30 123",
    "+1 (555) 123-4567",
    "a=b",
    "'=1+1",
    "=",
    "-",
    "",
]


@pytest.mark.parametrize("text", FORMULAS + TEXTS)
def test_only_what_a_spreadsheet_would_run_is_a_formula(text):
    assert is_formula(text) == (text in FORMULAS)


@pytest.fixture(params=["in.jsonl", "in.tsv", "in.csv"])
def rows(request, tmp_path):
    table = [["source", "target", "=2+2"], ["- First item", LINK, "-5"]]
    path = tmp_path / request.param
    with path.open("w", newline="") as file:
        if path.suffix == ".jsonl":
            json.dump(dict(zip(*table, strict=True)), file)
        elif path.suffix == ".csv":
            csv.writer(file).writerows(table)
        else:
            file.writelines("\t".join(row) + "\n" for row in table)
    return list(read_rows(path, NEEDED))


def table_in(path):
    with path.open(newline="") as file:
        return list(csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t"))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_formulas_are_escaped_and_counted_and_other_text_is_unchanged(rows, name, tmp_path, caplog):
    write_rows([(rows[0], {"score": -0.5, "why": "=3+3"})], tmp_path / name)
    assert table_in(tmp_path / name) == [
        ["source", "target", "'=2+2", "score", "why"],
        ["- First item", f"'{LINK}", "-5", "-0.5", "'=3+3"],
    ]
    assert "Escaped 3 cells" in caplog.text


@pytest.mark.parametrize("name", ["no.csv", "no.tsv"])
def test_rejected_rows_are_escaped(rows, name, tmp_path, caplog):
    with rejected_writer(tmp_path / name) as reject:
        reject(rows[0], 5.0, "low-score")
    assert table_in(tmp_path / name) == [
        ["source", "target", "'=2+2", "score", "reason"],
        ["- First item", f"'{LINK}", "-5", "5.0", "low-score"],
    ]
    assert "Escaped 2 cells" in caplog.text


def test_standard_output_is_escaped_even_after_a_carriage_return(tmp_path, capsysbinary):
    (tmp_path / "a.tsv").write_bytes(b"source\ttarget\n=1+1\tb\r=2+2\n")
    write_rows((row, {}) for row in read_rows(tmp_path / "a.tsv", NEEDED))
    assert capsysbinary.readouterr().out == b"source\ttarget\n'=1+1\tb\r'=2+2\n"


def test_a_filter_keeps_a_corpus_exactly_and_counts_its_formulas(tmp_path, caplog):
    (tmp_path / "a.tsv").write_text(text := "source\ttarget\n== A ==\t== B ==\n- c\t- d\n")
    write_kept(((row, True) for row in read_rows(tmp_path / "a.tsv", NEEDED)), tmp_path / "b.tsv")
    assert (tmp_path / "b.tsv").read_text() == text
    assert "2 of their cells" in caplog.text
