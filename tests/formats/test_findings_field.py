"""The field `findings` in each kind of output."""

import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import polib
import pytest

import refree
from refree.formats.estimate_fields import fields_given
from refree.formats.finding_text import findings_as_text, findings_in_text
from refree.formats.reading import Reading
from refree.formats.scored import read_scored
from tests.formats.documents import saved
from tests.helpers import json_lines

LOST = ("Send {name} the 1234 files.", "Senden Sie die 4321 Dateien.")
ROWS = [LOST, ("Thank you very much.", "Vielen Dank.")]
FIELDS = fields_given(spans=False, risk=False)


@pytest.fixture(scope="module")
def lite():
    return refree.load("lite")


def test_each_flag_has_a_finding_that_names_its_items(lite):
    lost, fine, too_long = lite.score([*ROWS, ("long " * 30_000, "lang")])
    assert [finding.flag for finding in lost.findings] == lost.flags == ["numbers", "placeholders"]
    assert lost.findings[1].source == (refree.Excerpt(5, 11, "{name}"),)
    assert fine.findings == []
    assert [(one.flag, one.severity) for one in too_long.findings] == [("too-long", "error")]


@pytest.mark.parametrize("extension", ["jsonl", "csv", "tsv", "parquet", "xlsx"])
def test_a_table_gives_them_back(lite, extension, tmp_path):
    path = tmp_path / f"out.{extension}"
    refree.score_file(ROWS, path, lite)
    expected = next(lite.score(ROWS)).findings
    if extension != "jsonl":
        expected = [replace(finding, source=(), target=()) for finding in expected]
    assert [found.findings for _, found in read_scored(path, Reading(), FIELDS)] == [expected, []]


def test_a_table_of_an_earlier_release_has_none():
    row = {"source": "a", "target": "b", "score": 1, "low": 0, "high": 2, "flags": "tags"}
    ((_, found),) = read_scored([row], Reading(), FIELDS)
    assert (found.flags, found.findings) == (["tags"], [])


def test_the_cell_is_one_short_printable_line():
    findings = [
        refree.Finding("tags", "error", "`a | b\n\x1b\ud800`"),
        refree.Finding("numbers", "warning", "1" * 50_000),
    ]
    text = findings_as_text(findings)
    assert text.isprintable()
    assert len(text) < 2000
    assert [finding.flag for finding in findings_in_text(text)] == ["tags", "numbers"]


def test_half_of_a_surrogate_pair_can_be_quoted(lite, tmp_path):
    row = {"source": 'Open <a href="\ud83d">the page</a>.', "target": "Öffne die Seite."}
    refree.score_file(saved(tmp_path, "in.jsonl", json.dumps(row)), tmp_path / "out.jsonl", lite)
    (written,) = json_lines((tmp_path / "out.jsonl").read_text("utf-8"))
    assert "\ud83d" in written["findings"][0]["source"][0]["text"]


SOURCE = "Open &lt;a href=&quot;a&amp;b&quot;&gt;the page&lt;/a&gt;."
UNIT = f"<source>{SOURCE}</source><target>Öffne die Seite.</target>"
DOCUMENTS = {
    "1.xlf": f'<xliff version="1.2"><file><body><trans-unit id="1">{UNIT}</trans-unit></body>'
    "</file></xliff>",
    "2.xlf": '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0"><file id="f">'
    f'<unit id="1"><segment>{UNIT}</segment></unit></file></xliff>',
    "a.tmx": f'<tmx><header srclang="en"/><body><tu><tuv xml:lang="en"><seg>{SOURCE}</seg></tuv>'
    '<tuv xml:lang="de"><seg>Öffne die Seite.</seg></tuv></tu></body></tmx>',
    "a.po": 'msgid ""\nmsgstr ""\n\nmsgid "Open <a href=\\"a&b\\">the page</a>."\n'
    'msgstr "Öffne die Seite."\n',
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_localisation_file_stays_valid_and_is_scored_again_cleanly(lite, name, tmp_path):
    first, second = tmp_path / f"first-{name}", tmp_path / f"second-{name}"
    refree.score_file(saved(tmp_path, name, DOCUMENTS[name]), first, lite)
    refree.score_file(first, second, lite)
    assert first.read_bytes() == second.read_bytes()
    if Path(name).suffix == ".po":
        (entry,) = polib.pofile(second)
        texts = [json.loads(entry.tcomment.partition(" findings=")[2])]
    else:
        nodes = ElementTree.parse(second).iter()
        texts = [text for node in nodes for text in (node.text or "", *node.attrib.values())]
    written = [finding for text in texts for finding in findings_in_text(text)]
    assert any('<a href="a&b">' in finding.message for finding in written)
    ((_, found),) = read_scored(second, Reading(), FIELDS)
    assert found.findings == written


def test_the_report_has_their_messages(lite, tmp_path):
    refree.write_report([LOST], tmp_path / "report.html", lite)
    assert "`1234` became `4321`" in (tmp_path / "report.html").read_text("utf-8")
