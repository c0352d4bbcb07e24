"""Rows in equal rows out, whatever quotation marks a CSV or TSV holds."""

import csv
import io
import itertools
import random

import pytest

import refree
from refree.formats.filtered import rejected_writer
from refree.formats.inputs import read_rows
from refree.formats.outputs import write_rows
from refree.formats.rows import Opening
from refree.formats.tables import delimited, quoting

NEEDED = ("source", "target")
HEADER = ["source", "target", "note"]
GOOD = ["Good night.", "Gute Nacht.", "ok"]
STRAY = {
    "unclosed": [['"Come in', "Komm", "ok"], GOOD],
    "pair": [['"Come in', "Komm", "ok"], ['Sit down."', "Setz dich.", "ok"]],
    "pair around a short row": [['"Come in', "Komm", "ok"], ["a", "b"], ['Sit."', "Sitz.", "ok"]],
    "pair with a short first row": [['"Come in', "Komm"], ['Sit."', "Sitz.", "ok"]],
    "pair far apart": [["a", '"b', "ok"], *[GOOD] * 500, ["c", '5"', "ok"]],
    "closed in a later column": [['"a', "b", "ok"], ["c", 'd"', "ok"]],
    "closed in an earlier column": [["a", "b", '"ok'], ['c"', "d", "ok"]],
    "pair in one row": [['"a', 'b"', "ok"]],
    "empty last cells": [['"a', "b", ""], GOOD, ['c"', "d", ""]],
    "speech": [['"Hello" he said', '"Hallo" sagte er', "ok"]],
}
PLACES = pytest.mark.parametrize("before", [0, 6000], ids=["early", "late"])


def unquoted(rows, delimiter):
    return "".join(delimiter.join(row) + "\n" for row in rows)


def from_spreadsheet(rows, delimiter, ending="\r\n"):
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue()


def rows_of(text, lenient=False):
    return list(delimited.read(io.StringIO(text, newline="\n"), "a", NEEDED, lenient))


def cells_of(rows):
    return [list(row.fields.values()) for row in rows]


@PLACES
@pytest.mark.parametrize("name", STRAY)
def test_stray_quotes_in_a_tsv_are_text(name, before):
    rows = [*[GOOD] * before, *STRAY[name], GOOD]
    assert cells_of(rows_of(unquoted([HEADER, *rows], "\t"))) == [[*r, ""][:3] for r in rows]


@PLACES
@pytest.mark.parametrize("name", STRAY)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_stray_quotes_in_a_quoted_table_cost_only_their_own_line(name, before, delimiter):
    start = from_spreadsheet([HEADER, *[['a "b"', "c\tc", "d"]] * 9], delimiter, "\n")
    text = start + unquoted([*[GOOD] * before, *STRAY[name], GOOD], delimiter)
    with pytest.raises(refree.InputError, match=f"a, line {before + 11}: .*quot"):
        rows_of(text)
    rows = rows_of(text, lenient=True)
    assert [row.raw for row in rows] == text.splitlines(keepends=True)[1:]
    assert [row.line for row in rows] == list(range(2, len(rows) + 2))
    assert rows[before + 9].skip == "ragged" and not rows[-1].skip


@PLACES
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "cell",
    [
        "one, two",
        "one\ntwo",
        "Dear Anna,\n\nthanks, Bo",
        "One, two\nthree; four",
        'a "b"\n"c"',
        "\nx\n",
        "a\tb",
    ],
)
def test_a_spreadsheets_quoted_cells_are_read(cell, delimiter, ending, before):
    rows = [*[GOOD] * before, [cell, "b", "c"], ["a", cell, "c"], ["a", "b", cell], [cell] * 3]
    assert cells_of(rows_of(from_spreadsheet([HEADER, *rows], delimiter, ending))) == rows


def test_a_cell_that_looks_like_rows_is_read_from_excel_or_with_every_cell_quoted():
    expected = [["a,b\nc", "d"]]
    assert cells_of(rows_of('source,target\r\n"a,b\nc",d\r\n')) == expected
    assert cells_of(rows_of('source,target\n"a,b\nc","d"\n')) == expected


@pytest.mark.parametrize("line", ["It costs 10,000 euros.", '"Yes," he said.', "Yes, he said."])
def test_commas_in_prose_do_not_make_a_cell_look_like_rows(line):
    rows = [[f"{line}\nMore.", "b"], ["a", f"More.\n{line}"]]
    assert cells_of(rows_of(from_spreadsheet([NEEDED, *rows], ",", "\n"))) == rows


def test_a_file_with_many_line_breaks_in_cells_is_trusted_with_one_more():
    rows = [*[["a\nb", "c"]] * 20, ["a", "一。\n二,三"]]
    assert cells_of(rows_of(from_spreadsheet([NEEDED, *rows], ",", "\n"))) == rows


def test_a_corpus_that_mixes_quoted_and_plain_lines_keeps_them_all():
    rows = [*[['"a ""b"""', "c", "d"]] * 5, ['"Yes" he said', "c", "d"]]
    assert cells_of(rows_of(unquoted([HEADER, *rows], "\t"))) == rows


def test_a_stray_quote_in_the_header_takes_no_rows():
    rows = [["source", "target", '"note'], ["a", "b", 'c"'], GOOD]
    assert cells_of(rows_of(unquoted(rows, "\t"))) == rows[1:]
    with pytest.raises(refree.InputError, match="line 1: a quotation mark"):
        rows_of(unquoted(rows, ","))


def test_an_unclosed_quote_in_an_endless_file_is_refused(monkeypatch):
    monkeypatch.setattr(quoting, "LINE_LIMIT", 10_000)
    lines = itertools.chain(["source,target\n", '"a,b\n'], itertools.repeat("c,d\n"))
    with pytest.raises(refree.InputError, match=r"line 2: .* past the limit"):
        next(delimited.read(lines, "a", NEEDED))


def test_long_lines_are_not_all_held_for_the_first_look():
    lines = iter(["source\ttarget\n", *["a" * 1_000_000 + "\tb\n"] * 100])
    next(delimited.read(lines, "a", NEEDED))
    assert len(list(lines)) > 80


def test_a_corpus_row_that_holds_a_columns_name_is_not_a_header(tmp_path):
    (tmp_path / "a.tsv").write_text("Hello\tHallo\nSource\tQuelle\nYes\tJa\n")
    rows = read_rows(tmp_path / "a.tsv", NEEDED, Opening(lenient=True))
    assert [row.text("source") for row in rows] == ["Hello", "Source", "Yes"]


def test_empty_and_repeated_column_names_are_written_back(tmp_path):
    (tmp_path / "a.csv").write_text(",source,target,n,n\n0,a,b,1,2\n")
    results = ((row, {"score": 1}) for row in read_rows(tmp_path / "a.csv", NEEDED))
    write_rows(results, tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == ",source,target,n,n,score\n0,a,b,1,2,1\n"


def test_rejected_rows_read_back_as_as_many_rows(tmp_path):
    with rejected_writer(tmp_path / "no.csv") as reject:
        for row in rows_of('source,target\n"a,b\nc,d\ne\n', lenient=True):
            reject(row, None, "why")
    assert cells_of(read_rows(tmp_path / "no.csv", NEEDED)) == [
        ['"a', "b", "", "why"],
        ["c", "d", "", "why"],
        ["e", "", "", "why"],
    ]


def random_text(draw, pieces):
    return "".join(draw.choices(pieces, k=draw.randrange(6)))


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_any_rows_that_are_written_are_read_back(name, delimiter, tmp_path):
    pieces = [*'ab,;"""\t\t\n\n\r \0é\u2028', "\r\n"]
    for seed in range(150):
        draw = random.Random(seed)
        rows = [[random_text(draw, pieces) for _ in NEEDED] for _ in range(draw.randint(1, 4))]
        given = read_rows(map(tuple, rows), NEEDED)
        write_rows(((row, {"score": 1}) for row in given), tmp_path / name)
        expected = [[*row, "1"] for row in rows]
        assert cells_of(read_rows(tmp_path / name, NEEDED)) == expected, seed
        with (tmp_path / name).open(newline="", encoding="utf-8") as file:
            assert list(csv.reader(file, delimiter=delimiter))[1:] == expected


@pytest.mark.parametrize("delimiter", ",\t")
def test_quotes_scattered_over_a_table_never_merge_its_rows(delimiter):
    for seed in range(1500):
        draw = random.Random(seed)
        edges = ['"', *[""] * draw.randint(2, 12)]
        rows = [
            [f"{draw.choice(edges)}w{draw.choice(edges)}" for _ in HEADER]
            for _ in range(draw.randint(1, 8))
        ]
        text = unquoted([HEADER, *rows], delimiter)
        assert [row.raw for row in rows_of(text, True)] == text.splitlines(True)[1:], seed
        try:
            assert len(rows_of(text)) == len(rows), seed
        except refree.InputError as error:
            assert delimiter == "," and "a, line " in str(error), seed
