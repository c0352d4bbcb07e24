import datetime
import struct
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import refree
from refree.formats import office
from tests.workbooks import (
    CASES,
    JOB,
    SHEET,
    fields_of,
    new_book,
    packed,
    parts,
    patched,
    rows_of,
    saved,
    scored,
)

STRINGS = "xl/sharedStrings.xml"


def test_skipped_sheets_and_columns_are_named(caplog):
    assert len(rows_of(CASES / "two-sheets.xlsx")) == 1
    assert "(no column 'target')" in caplog.text
    book = new_book([["source", "target", "target (FR)", "target_id"], ["a", "b", "c", 1]])
    book.copy_worksheet(book.active).title = "Old"
    book["Old"].sheet_state = "hidden"
    assert len(rows_of(saved(book))) == len(rows_of("job.xlsx", sheet="old")) == 1
    for words in ("Old (hidden)", "Job (not chosen)", "'target (FR)' is skipped"):
        assert words in caplog.text
    assert "target_id" not in caplog.text


def test_sheets_with_other_columns_fit_one_table():
    book = new_book([["Source", "Target"], ["a", "b", None, "under no header"]])
    other = book.create_sheet("More")
    other.append(["mt", "src", "note"])
    other.append(["d", "c", "e"])
    lines = Path(scored(saved(book), "out.csv", {})).read_text("utf-8-sig").splitlines()
    assert lines == ["sheet,Source,Target,column 4,note", "Job,a,b,under no header,", "More,c,d,,e"]


@pytest.mark.parametrize("counts_from_1904", [False, True])
def test_values_keep_their_types(counts_from_1904):
    row = [" a\n", 1.5, 7, True, datetime.datetime(2020, 1, 2, 3, 4), datetime.timedelta(hours=30)]
    book = new_book([["source", "target"], row])
    if counts_from_1904:
        book.epoch = CALENDAR_MAC_1904
    assert list(fields_of(saved(book))[0].values()) == row


def test_rich_text_is_joined_without_its_phonetic_guide():
    runs = "<r><t>東</t></r><r><t>京_x000D__xD83D__xDE00_</t></r><rPh><t>とう</t></rPh>"
    path = patched(CASES / "table.xlsx", r"(target</t></si><si>).*?</t>", rf"\1{runs}", STRINGS)
    assert fields_of(path)[0]["source"] == "東京\r😀"


def test_a_source_that_is_merged_down_belongs_to_each_row():
    book = new_book()
    book.active.merge_cells("A2:A3")
    assert [row["source"] for row in fields_of(saved(book))] == ["a", "a"]


def test_a_cell_in_the_last_corner_is_read_and_leaves_no_room():
    book = new_book()
    book.active["XFD1048576"] = "stray"
    last = rows_of(saved(book))[-1]
    assert last.line == 1_048_576
    assert last.fields == {"source": None, "target": None, "column 16384": "stray"}
    with pytest.raises(refree.OutputError, match="column XFD is in use"):
        scored("job.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xls", b"\xd0\xcf\x11\xe0", "Excel 97-2003"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0", "Excel 97-2003"),
        ("a.xlsb", b"PK", "binary workbook"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.xlsx", b"source,target", "not a whole Excel workbook"),
    ],
)
@pytest.mark.parametrize("lenient", [False, True])
def test_other_kinds_of_workbook_are_named(name, content, message, lenient):
    Path(name).write_bytes(content)
    with pytest.raises(refree.InputError, match=message):
        rows_of(name, lenient=lenient)


def assert_refused_in_little_memory(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(refree.InputError, match=message):
            rows_of(path)
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()


def with_padding(part, before, megabytes, opening=b"", closing=b""):
    contents = parts(CASES / "table.xlsx")
    start, found, end = contents.pop(part).rpartition(before)
    with zipfile.ZipFile(packed(contents), "a", zipfile.ZIP_DEFLATED) as book:
        pieces = [start, opening, *[b"a" * 1_000_000] * megabytes, closing, found, end]
        with book.open(part, "w") as stream:
            stream.writelines(pieces)
    return "job.xlsx"


@pytest.mark.parametrize(
    ("part", "before", "opening", "closing"),
    [
        (STRINGS, b"</t>", b"", b""),
        (SHEET, b"</row>", b'<c t="inlineStr"><is><t>', b"</t></is></c>"),
        (SHEET, b"</sheetData>", b"<!--", b"-->"),
    ],
)
def test_a_huge_cell_is_refused_before_it_is_read_whole(part, before, opening, closing):
    assert_refused_in_little_memory(with_padding(part, before, 60, opening, closing), "of 10 MB")


def test_a_huge_part_is_refused_whatever_size_the_archive_states():
    path = Path(with_padding(STRINGS, b"</t>", 110))
    assert_refused_in_little_memory(path, "200 times its size")
    data = bytearray(path.read_bytes())
    stated_size = data.rindex(b"PK\x01\x02") + 24
    for size, message in ((1000, "not a whole"), (3000 * office.MB, "limit of 2,000 MB")):
        struct.pack_into("<I", data, stated_size, size)
        path.write_bytes(data)
        assert_refused_in_little_memory(path, message)


def test_entities_are_not_expanded():
    path = patched(saved(new_book(JOB)), "<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet')
    with pytest.raises(refree.InputError, match="document type declaration"):
        rows_of(path)
