"""Build small workbooks, and copy them with scores, without a model."""

import re
import zipfile
from pathlib import Path

import openpyxl

from refree.formats.filtered import write_kept
from refree.formats.inputs import read_rows
from refree.formats.outputs import write_rows
from refree.formats.rows import Opening
from refree.scale import Scale
from tests.helpers import ROOT

CASES = ROOT / "tests" / "data" / "cases"
SHEET = "xl/worksheets/sheet1.xml"
ADDED = {"score": 50.5, "low": 1.5, "high": 99.5, "flags": ["tags"]}
HEADERS = list(ADDED)
CELLS = [50.5, 1.5, 99.5, "tags"]
JOB = [["source", "target"], ["a", "b"], ["c", "d"]]


def new_book(rows=JOB):
    book = openpyxl.Workbook()
    book.active.title = "Job"
    for row in rows:
        book.active.append(row)
    return book


def saved(book, path="job.xlsx"):
    book.save(path)
    return path


def values(path, sheet=0, **options):
    """An array formula is given as its text."""
    rows = openpyxl.load_workbook(path, **options).worksheets[sheet].values
    return [[getattr(value, "text", value) for value in row] for row in rows]


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(contents, path="job.xlsx"):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return path


def patched(path, pattern, replacement, part=SHEET):
    """Copy a workbook to job.xlsx with XML that openpyxl does not write."""
    contents = parts(path)
    text, count = re.subn(pattern, replacement, contents[part].decode())
    assert count
    return packed(contents | {part: text.encode()})


def rows_of(path, **options):
    return list(read_rows(path, ("source", "target"), Opening(**options)))


def fields_of(path, **options):
    return [dict(row.fields) for row in rows_of(path, **options)]


def scored(path, output="out.xlsx", added=ADDED):
    results = ((row, added) for row in rows_of(path))
    write_rows(results, Path(output), source=path, scale=Scale(0, 100, 50, 20, False))
    return output


def filtered(path, rejected, output="kept.xlsx"):
    """`rejected` has row numbers."""
    write_kept(((row, row.line not in rejected) for row in rows_of(path)), output, path)
    return output
