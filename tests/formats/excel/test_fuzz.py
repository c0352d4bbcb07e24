import random
from pathlib import Path

import openpyxl
from openpyxl.comments import Comment
from openpyxl.worksheet.table import Table

import refree
from tests.formats.test_fuzz import ROUNDS, damaged
from tests.workbooks import (
    CASES,
    CELLS,
    HEADERS,
    SHEET,
    filtered,
    new_book,
    packed,
    parts,
    rows_of,
    saved,
    scored,
    values,
)


def random_job(draw):
    """Return a workbook and the numbers of its rows of segments."""
    book = new_book([])
    sheet = book.active
    top, left = draw.randint(1, 4), draw.randint(1, 3)
    rows = range(top + 1, top + draw.randint(3, 7))
    for row, texts in zip([top, *rows], [("source", "target"), *[("s", "t")] * 9], strict=False):
        for column, text in enumerate(texts, left):
            sheet.cell(row, column, text if row == top else f"{text}{row}")
    area = f"{sheet.cell(top, left).coordinate}:{sheet.cell(rows[-1], left + 1).coordinate}"
    if draw.random() < 0.5:
        sheet.add_table(Table(displayName="Segments", ref=area))
    else:
        sheet.auto_filter.ref = area
    for row in draw.sample(rows, 2):
        cell = sheet.cell(row, draw.randint(5, 9))
        cell.value = draw.choice([1, "note", f"=LEN({sheet.cell(row, left).coordinate})"])
        cell.comment = Comment("note", "reviewer")
        if draw.random() < 0.3:
            sheet.merge_cells(None, row, cell.column, row, cell.column + 1)
    sheet.column_dimensions[draw.choice("EFGHIJK")].hidden = draw.random() < 0.5
    return book, rows


def texts_of(path):
    return [(row.text("source"), row.text("target")) for row in rows_of(path)]


def test_a_random_job_gains_scores_and_loses_only_rejected_rows():
    for seed in range(ROUNDS // 5):
        draw = random.Random(seed)
        book, rows = random_job(draw)
        before, after = values(saved(book)), values(scored("job.xlsx"))
        for old_row, new_row in zip(before, after, strict=True):
            assert all(old in (None, new) for old, new in zip(old_row, new_row, strict=False))
        assert after[rows[0] - 2][-4:] == HEADERS
        assert all(after[row - 1][-4:] == CELLS for row in rows)

        rejected = set(draw.sample(rows, draw.randrange(len(rows))))
        kept = [(f"s{row}", f"t{row}") for row in rows if row not in rejected]
        assert texts_of(filtered("out.xlsx", rejected)) == kept
        sheet = openpyxl.load_workbook("kept.xlsx").active
        for cell in (cell for row in sheet.rows for cell in row if cell.data_type == "f"):
            assert sheet[cell.value.removeprefix("=LEN(").removesuffix(")")].row == cell.row


def test_a_damaged_workbook_keeps_its_text_or_is_refused():
    samples = [parts(saved(random_job(random.Random(seed))[0])) for seed in range(4)]
    samples += [parts(CASES / f"{name}.xlsx") for name in ("filter", "hiddencols", "formula-col")]
    refused = 0
    for seed in range(ROUNDS):
        draw = random.Random(seed)
        contents = draw.choice(samples)
        name = draw.choice([*contents, *[SHEET] * 9, None])
        if name:
            packed(contents | {name: damaged(contents[name], draw)})
        else:
            data = bytearray(Path(packed(contents)).read_bytes())
            data[-draw.randint(1, 900)] = draw.randrange(256)
            Path("job.xlsx").write_bytes(data)
        try:
            texts = texts_of("job.xlsx")
            rejected = {row.line for row in rows_of("job.xlsx")[:1]}
            outputs = scored("job.xlsx"), filtered("job.xlsx", rejected)
        except refree.RefreeError as error:
            assert "job.xlsx" in str(error), seed
            refused += 1
        else:
            assert [texts_of(output) for output in outputs] == [texts, texts[1:]], seed
    assert 0 < refused < ROUNDS
