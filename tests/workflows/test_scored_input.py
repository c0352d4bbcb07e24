"""`sample`, `triage` and `report` take the output of `score`."""

import csv

import openpyxl
import pytest

import refree
from refree.formats.estimate_fields import FIELDS
from refree.formats.reading import Reading
from refree.formats.scored import read_scored
from refree.model.scoring import Scorer
from tests.formats.documents import saved
from tests.formats.test_estimate_fields import tmx, with_codes, xliff
from tests.formats.test_localisation import FIRST, PO, SECOND, TMX
from tests.helpers import ROOT
from tests.networks import SENTENCES, WITH_OMISSION, with_risk

JOB = [(f"{s} {n}", f"{t} {n}") for s, t in SENTENCES[:2] + SENTENCES[3:] for n in range(10)]
LABELLED = [(source, target, 90) for source, target in JOB[:30]]
PROMISE = {"good": 80, "risk": 0.4}
CODED = [with_codes(text, '<ph id="1">&lt;img/></ph>') for text in WITH_OMISSION]
DOCUMENTS = {
    "first.xlf": FIRST,
    "second.xlf": SECOND,
    "strict.xlf": (ROOT / "tests/data/cases/strict-schema.xliff").read_text("utf-8"),
    "codes.xlf": xliff(*CODED),
    "memory.tmx": TMX,
    "codes.tmx": tmx(*CODED),
    "catalogue.po": PO,
}


def catalogue(pairs):
    entries = (f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in pairs)
    return 'msgid ""\nmsgstr "Language: de\\n"\n\n' + "".join(entries)


@pytest.fixture(scope="module")
def model():
    return with_risk(span_threshold=0.0)


@pytest.fixture
def scored_rows(monkeypatch):
    """The rows that any model is run on."""
    seen, score_rows = [], Scorer.score_rows

    def watched(scorer, rows):
        rows = list(rows)
        seen.extend(rows)
        return score_rows(scorer, rows)

    monkeypatch.setattr(Scorer, "score_rows", watched)
    return seen


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_localisation_file_gives_back_its_estimates(model, tmp_path, name):
    path, output = saved(tmp_path, name, DOCUMENTS[name]), tmp_path / f"scored-{name}"
    refree.score_file(path, output, model, spans=True)
    found = [estimate for _, estimate in read_scored(output, Reading(), FIELDS)]
    for one, expected in zip(found, model.score(path, spans=True), strict=True):
        assert (one.score, one.risk, one.flags) == (expected.score, expected.risk, expected.flags)
        assert (one.spans or []) == expected.spans
        assert (one.omissions or []) == expected.omissions
    refree.write_report(output, tmp_path / "page.html", model, scored=True)
    with pytest.raises(refree.InputError, match="has no scores"):
        refree.write_report(path, tmp_path / "page.html", model, scored=True)


@pytest.mark.parametrize("extension", ["jsonl", "csv", "xlsx", "po"])
def test_triage_decides_the_same_and_runs_no_model(model, tmp_path, scored_rows, extension):
    job, output = saved(tmp_path, "job.po", catalogue(JOB)), tmp_path / f"scored.{extension}"
    expected = refree.triage(job, LABELLED, model, **PROMISE)
    refree.score_file(job, output, model)
    scored_rows.clear()
    found = refree.triage(output, LABELLED, model, scored=True, **PROMISE)
    assert (found.accepted, found.summary) == (expected.accepted, expected.summary)
    assert any(found.accepted) and not scored_rows


def test_rows_with_no_score_are_scored_only_by_the_same_model(model, tmp_path, scored_rows):
    output = tmp_path / "scored.jsonl"
    refree.score_file(JOB[5:], output, model)
    expected = refree.triage(JOB[5:], LABELLED, model, **PROMISE)
    scored_rows.clear()
    assert (
        refree.triage(output, LABELLED, model, scored=True, **PROMISE).summary == expected.summary
    )
    assert len(scored_rows) == 10

    other = [
        {**row.fields, "score": model.scale.at(0.1)}
        for row, _ in read_scored(output, Reading(), FIELDS)
    ]
    with pytest.raises(refree.InputError, match="its scores are not this model's"):
        refree.triage(other, LABELLED, model, scored=True, **PROMISE)
    lowest = [{**row, "score": model.scale.at(0.01)} for row in other]
    with pytest.raises(refree.InputError, match="its scores are not this model's"):
        refree.triage(lowest, LABELLED[5:], model, scored=True, **PROMISE)
    other[0]["score"] = 1000
    with pytest.raises(refree.InputError, match="row 1: its score is not on this model's scale"):
        refree.triage(other, LABELLED[5:], model, scored=True, **PROMISE)


def test_a_job_is_scored_once_on_the_command_line(model, cli, tmp_path):
    model.save("model")
    saved(tmp_path, "job.po", catalogue(JOB))
    for extension in ("po", "csv", "xlsx"):
        cli("score", "job.po", "-m", "model", "-o", f"scored.{extension}")
    cli("sample", "scored.po", "--scored", "-n", 30, "-o", "sample.csv")
    with open("sample.csv", encoding="utf-8-sig") as file:  # noqa: PTH123
        drawn = list(csv.DictReader(file))
    expected = model.score([(row["source"], row["target"]) for row in drawn], langs="en-de")
    assert [float(row["score"]) for row in drawn] == [one.score for one in expected]

    lines = ["source\ttarget\tlabel", *("\t".join(map(str, row)) for row in LABELLED)]
    saved(tmp_path, "labels.tsv", "\n".join(lines))
    options = ["--labelled", "labels.tsv", "--good", 80, "--risk", 0.4, "-m", "model"]
    assert cli("triage", "scored.po", "--scored", *options) == cli("triage", "job.po", *options)
    header = cli("triage", "scored.csv", "--scored", *options).splitlines()[0]
    assert header.endswith(",accept") and "refree_" not in header
    cli("triage", "scored.xlsx", "--scored", *options, "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    names = [cell.value for cell in sheet[1]]
    assert names[-1] == "accept" and "refree_score" not in names
    assert all(sheet[2][names.index(name)].value is not None for name in ("score", "risk"))
