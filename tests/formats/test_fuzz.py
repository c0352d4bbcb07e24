"""A damaged file is read and written whole, or refused with a message. Trees are tested apart.

For a longer search, set REFREE_FUZZ_ROUNDS and run under `ulimit -v` and `timeout`.
"""

import io
import os
import random
import re
import zipfile
from collections.abc import Iterable

import openpyxl
import pytest
from pyarrow import parquet, table

import refree
from refree.formats.corpus import Corpus
from refree.formats.inputs import read_rows
from refree.formats.localisation.glossaries import read_glossary
from refree.formats.nbest import NBestList
from refree.formats.outputs import write_rows
from refree.formats.rows import Opening
from refree.formats.treebanks.evalb import read_parameters
from refree.model.recipes import load_recipe
from refree.resources.arpa import read_arpa
from refree.scale import Scale
from refree.text.tokens import tokenise
from tests.checks.test_glossary import TABLE, TBX
from tests.formats.test_localisation import FIRST, PO, SECOND, TMX

ROUNDS = int(os.environ.get("REFREE_FUZZ_ROUNDS", "150"))
ADDED = {"score": 50.0, "low": 1.0, "high": 99.0, "flags": ["tags"]}
ODD = (b"", b"\0", b"\xff", b"\n", b'"', b"\\", b"-1", b"9" * 30, b"\\x" + b"f" * 9, b"\\ud800")
PIECE = re.compile(rb"<[^<>]*>|\w+|\s+|.", re.DOTALL)


def damaged(data, draw):
    """Whole tags, words and elements are moved, so that many results still parse."""
    for _ in range(draw.randint(1, 3)):
        pattern = draw.choice(
            [PIECE.pattern, rb"\w+", rb' \S+="[^"]*"', rb"<(\w+)\b[^<>]*>.*?</\1>"]
        )
        found = [*re.finditer(pattern, data, re.DOTALL)][1:] or [*PIECE.finditer(data)]
        if found:
            old, other = draw.choice(found), draw.choice(found)[0]
            new = draw.choice([b"", other, old[0] + other, draw.choice(ODD)])
            data = data[: old.start()] + new + data[old.end() :]
    return data


def workbook(draw):
    book, whole, result = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in (["source", "target"], ["a", "b"], [1, None], ["c", "d", "=1+1"]):
        book.active.append(row)
    book.save(whole)
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(result, "w") as new:
        name = draw.choice([*old.namelist(), *["xl/worksheets/sheet1.xml"] * 9])
        for part in old.namelist():
            new.writestr(part, damaged(old.read(part), draw) if part == name else old.read(part))
    return result.getvalue()


def columns(draw):
    parquet.write_table(table({"source": ["a", "b"], "target": ["c", None]}), whole := io.BytesIO())
    return damaged(whole.getvalue(), draw)


SAMPLES = {
    "first.xlf": FIRST,
    "second.xlf": SECOND,
    "a.tmx": TMX,
    "a.po": PO,
    "a.csv": 'source,target\r\n"a, b",c\r\nd,"e\r\nf"\r\n',
    "a.tsv": 'source\ttarget\na "b"\tc\nd\te\n',
    "a.jsonl": '{"source": "a", "target": "b", "n": [1]}\n{"source": "c", "target": null}\n',
    "a.xlsx": workbook,
    "a.parquet": columns,
}


def copy_with_scores(source, path):
    rows = list(read_rows(source, ("source", "target"), Opening()))
    texts = [(row.text("source"), row.text("target")) for row in rows]
    results = ((row, ADDED | {"score": None} if row.skip else ADDED) for row in rows)
    write_rows(results, path, source=source, scale=Scale(0, 100, 50, 20, False))
    return texts


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_keeps_its_text_or_is_refused(name, tmp_path):
    sample, refused = SAMPLES[name], 0
    source, first, second = (tmp_path / f"{step}-{name}" for step in range(3))
    for seed in range(ROUNDS):
        draw = random.Random(seed)
        source.write_bytes(sample(draw) if callable(sample) else damaged(sample.encode(), draw))
        try:
            texts = copy_with_scores(source, first)
        except refree.RefreeError as error:
            assert name in str(error) or "Parquet" in str(error)
            refused += 1
        else:
            assert not texts or copy_with_scores(first, second) == texts
    assert 0 < refused < ROUNDS


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl"])
def test_lenient_reading_accounts_for_every_line_of_a_damaged_file(name, tmp_path):
    header, body = SAMPLES[name].encode().split(b"\n", 1)
    for seed in range(ROUNDS):
        data = header + b"\n" + damaged(body * 3, random.Random(seed))
        (tmp_path / name).write_bytes(data)
        rows = list(read_rows(tmp_path / name, ("source", "target"), Opening(lenient=True)))
        read = "".join([rows[0].origin.header, *(row.raw for row in rows)])
        # Only empty rows may be left out.
        assert re.findall(r"\w", read) == re.findall(r"\w", data.decode(errors="ignore")), seed


@pytest.mark.parametrize(
    ("name", "sample"), [("a.csv", TABLE), *(("a.tbx", text) for text in TBX.values())], ids="abc"
)
def test_a_damaged_glossary_has_terms_or_is_refused(name, sample, tmp_path):
    for seed in range(ROUNDS):
        (tmp_path / name).write_bytes(damaged(sample.encode(), random.Random(seed)))
        try:
            assert read_glossary(tmp_path / name, None)
        except refree.InputError as error:
            assert name in str(error)


ARPA = (
    "\\data\\\nngram 1=3\nngram 2=2\n\n\\1-grams:\n-99\t<s>\t-0.3\n-0.5\t</s>\n-0.4\ta\t-0.2\n\n"
    "\\2-grams:\n-0.1\t<s> a\n-0.2\ta </s>\n\n\\end\\\n"
)
SIDE_FILES = {
    "a.arpa": (ARPA, lambda path: read_arpa(path).score(tokenise(["a b a"]).keys)),
    "a.nbest": ("0 ||| a ||| LM0= -1 -2 ||| -3\n1 ||| b ||| LM0= -1 -4 ||| -5\n", NBestList),
    "a.prm": ("LABELED 1\nCUTOFF_LEN 40\nDELETE_LABEL TOP\nEQ_LABEL ADVP PRT\n", read_parameters),
    "a.features": ("1\t0.5\t-3\t\n2\t1e-3\t4\t\n", refree.QuestFiles),
    "a.corpus": ("source\ttarget\na b\tc\nd\te\n", lambda path: Corpus(path).blocks(10)),
    "a.toml": ('extends = "rtm"\nfolds = 3\n[selection]\nwords = 10\ndecay = 0.5\n', load_recipe),
}


@pytest.mark.parametrize("name", SIDE_FILES)
def test_a_damaged_side_file_is_read_or_refused_by_name(name, tmp_path):
    (sample, read), refused = SIDE_FILES[name], 0
    for seed in range(ROUNDS):
        (tmp_path / name).write_bytes(damaged(sample.encode(), random.Random(seed)))
        try:
            found = read(tmp_path / name)
            assert not isinstance(found, Iterable) or None not in list(found)
        except refree.InputError as error:
            assert name in str(error)
            refused += 1
    assert 0 < refused < ROUNDS
