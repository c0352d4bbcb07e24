"""Every format writes every field of an estimate, and tables give them back."""

import json
from dataclasses import asdict, fields
from xml.etree import ElementTree

import polib
import pytest

import refree
from refree.formats.estimate_fields import FIELDS
from refree.formats.reading import Reading
from refree.formats.scored import read_scored
from refree.records import Estimate
from tests.formats.documents import saved
from tests.helpers import table
from tests.networks import LOST, SENTENCES, WITH_OMISSION, with_risk, without_risk

ROWS = [WITH_OMISSION, SENTENCES[0], ("Too long. " * 10_001, "Zu lang.")]
NAMES = ["score", "low", "high", "flags", "spans", "risk", "findings", "omissions", "sentences"]
SOURCE, TARGET = WITH_OMISSION


@pytest.fixture(scope="module")
def model():
    return with_risk(span_threshold=0.0)


def test_every_field_of_an_estimate_is_declared():
    assert [field.name for field in FIELDS] == [field.name for field in fields(Estimate)] == NAMES


def test_a_model_writes_only_the_fields_that_it_gives(model, tmp_path):
    for scorer, spans, names in (
        (model, True, NAMES),
        (model, False, [*NAMES[:4], "risk", "findings"]),
        (without_risk(), True, [*NAMES[:5], "findings"]),
    ):
        refree.score_file(ROWS[::-1], tmp_path / "out.tsv", scorer, spans=spans)
        assert table(tmp_path / "out.tsv")[0] == ["source", "target", *names]


@pytest.mark.parametrize("extension", ["jsonl", "csv", "tsv", "parquet", "xlsx"])
def test_a_table_gives_back_its_estimates_also_when_scored_again(model, extension, tmp_path):
    rows = ROWS[:2] if extension == "xlsx" else ROWS
    first, second = (tmp_path / f"{name}.{extension}" for name in ("first", "second"))
    refree.score_file(rows, first, model, spans=True)
    other = with_risk(span_threshold=1.0)
    refree.score_file(first, second, other, spans=True)
    for path, scorer in ((first, model), (second, other)):
        found = [estimate for _, estimate in read_scored(path, Reading(), FIELDS)]
        assert found == list(scorer.score(rows, spans=True))


def with_codes(text, code):
    return "  " + text.replace(" ", f"{code}\n  ", 9)


def xliff(source, target):
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:t="urn:tool">'
        '<file original="a" datatype="html" source-language="en" target-language="de" t:a="1">'
        f'<body><trans-unit id="1"><source>{source}</source><target>{target}</target>'
        "</trans-unit></body></file></xliff>"
    )


def tmx(source, target):
    return (
        f'<tmx version="1.4"><header srclang="en"/><body><tu><tuv xml:lang="en"><seg>{source}</seg>'
        f'</tuv><tuv xml:lang="de"><seg>{target}</seg></tuv></tu></body></tmx>'
    )


@pytest.mark.parametrize(("extension", "document"), [("xlf", xliff), ("tmx", tmx)])
def test_offsets_count_the_text_of_the_file(model, extension, document, tmp_path):
    texts = (with_codes(text, '<ph id="1">&lt;img/></ph>') for text in WITH_OMISSION)
    path, first, second = (tmp_path / f"{name}.{extension}" for name in ("in", "first", "second"))
    path.write_text(document(*texts), "utf-8")
    refree.score_file(path, first, model, spans=True)
    refree.score_file(first, second, model, spans=True)
    assert first.read_bytes() == second.read_bytes()

    elements = list(ElementTree.parse(first).iter())
    sides = (one for one in elements if one.tag.endswith(("source", "target", "seg")))
    source, target = ("".join(side.itertext()) for side in sides)
    written = {name: text for one in elements for name, text in one.items()}
    written |= {one.get("type"): one.text for one in elements if one.tag == "prop"}
    risk, spans, omissions, sentences = (
        next(json.loads(text) for key, text in written.items() if key.endswith(name))
        for name in ("risk", "spans", "omissions", "sentences")
    )
    assert risk == 1
    assert all(target[span["start"] : span["end"]] == span["text"] for span in spans)
    assert all(source[span["start"] : span["end"]] == span["text"] for span in omissions)
    lost, last = sentences[2], sentences[-1]
    assert source[lost["source_start"] : lost["source_end"]] == LOST
    assert lost["target_start"] == lost["target_end"]
    assert target[last["target_start"] : last["target_end"]] == SENTENCES[-1][1]


def test_a_span_across_protected_text_has_the_rows_own_text(model, tmp_path):
    protected = (
        text.replace("Paris", '<mrk mtype="protected">Paris</mrk>') for text in WITH_OMISSION
    )
    (found,) = model.score(saved(tmp_path, "in.xlf", xliff(*protected)), spans=True)
    assert SENTENCES[1][0] in [span.text for span in found.omissions]
    assert all(SOURCE[span.start : span.end] == span.text for span in found.omissions)


def test_a_catalogue_has_them_in_one_comment(model, tmp_path):
    path = saved(tmp_path, "in.po", f'msgid ""\nmsgstr ""\n\nmsgid "{SOURCE}"\nmsgstr "{TARGET}"\n')
    refree.score_file(path, tmp_path / "first.po", model, spans=True)
    refree.score_file(tmp_path / "first.po", tmp_path / "second.po", model, spans=True)
    (entry,) = polib.pofile(tmp_path / "second.po")
    (found,) = model.score([WITH_OMISSION], spans=True)
    assert entry.tcomment.count(" risk=1.0 omissions=[") == 1
    assert json.loads(entry.tcomment.partition(" sentences=")[2]) == asdict(found)["sentences"]
