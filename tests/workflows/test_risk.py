"""`filter` and `triage` can go by risk."""

import json
from pathlib import Path

import pytest

import refree
from refree.model.scoring import Scorer
from refree.workflows.filter_corpus import journal
from tests.helpers import json_lines, labelled_rows, table
from tests.networks import with_risk, without_risk

ROWS = labelled_rows()


@pytest.fixture(scope="module")
def model():
    return with_risk()


@pytest.fixture(scope="module")
def estimates(model):
    return list(model.score(ROWS))


@pytest.fixture(scope="module")
def median(estimates):
    return sorted(found.risk for found in estimates)[len(ROWS) // 2]


def test_filter_keeps_rows_up_to_a_risk(model, estimates, median, cli):
    model.save("model")
    refree.score_file(ROWS, "scored.tsv", model)
    Path("in.tsv").write_text(
        "".join("\t".join(row[:2]) + "\n" for row in table("scored.tsv")), "utf-8"
    )
    kept = cli("filter", "in.tsv", "-m", "model", "--max-risk", median, "--rejected", "no.tsv")
    assert len(kept.splitlines()) - 1 == sum(found.risk <= median for found in estimates)
    header, *rejected = table("no.tsv")
    assert header == ["source", "target", "score", "reason", "risk"]
    assert rejected
    assert all(row[3].startswith("high-risk") and float(row[4]) > median for row in rejected)


def test_a_row_must_pass_both_the_score_and_the_risk(model, estimates, median, tmp_path):
    least = sorted(found.score for found in estimates)[len(ROWS) // 3]
    done = refree.filter_corpus(
        ROWS, tmp_path / "kept.jsonl", model, min_score=least, max_risk=median
    )
    low = sum(found.score < least for found in estimates)
    kept = sum(found.score >= least and found.risk <= median for found in estimates)
    assert (done.kept, done.rejected) == (
        kept,
        {"low-score": low, "high-risk": len(ROWS) - kept - low},
    )


def test_a_run_by_risk_resumes_only_with_the_same_risk(model, estimates, median, cli, monkeypatch):
    Path("in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    score_rows = Scorer.score_rows

    def stopped(scorer, rows):
        yield from list(score_rows(scorer, rows))[:25]
        raise KeyboardInterrupt

    monkeypatch.setattr(journal, "BLOCK_ROWS", 10)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Scorer, "score_rows", stopped)
        refree.filter_corpus("in.jsonl", "kept.jsonl", model, max_risk=median)
    with pytest.raises(refree.InputError, match="options changed"):
        refree.filter_corpus("in.jsonl", "kept.jsonl", model, max_risk=median / 2)
    refree.filter_corpus("in.jsonl", "kept.jsonl", model, max_risk=median)
    expected = [row for row, found in zip(ROWS, estimates, strict=True) if found.risk <= median]
    assert json_lines(Path("kept.jsonl").read_text()) == expected


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"max_risk": 30}, "a probability"),
        ({"max_risk": 0.3, "keep": 0.5}, "--keep"),
        ({}, "one of"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(model, rule, message):
    with pytest.raises(refree.InputError, match=message):
        refree.filter_corpus(ROWS, None, model, **rule)


def test_triage_accepts_the_lowest_risks(model, estimates, median, cli):
    labelled = [
        row | {"label": int(found.risk <= median)}
        for row, found in zip(ROWS, estimates, strict=True)
    ]
    found = refree.triage(ROWS, labelled, model, good=1, risk=0.2, by="risk")
    accepted = [one.risk for (_, one), yes in zip(found.scored, found.accepted, strict=True) if yes]
    assert found.summary["by"] == "risk"
    assert max(accepted) == found.summary["threshold"] >= median
    assert len(accepted) < len(ROWS)

    model.save("model")
    Path("job.jsonl").write_text("".join(json.dumps(row) + "\n" for row in labelled))
    options = "--labelled job.jsonl --good 1 --risk 0.2 --by risk -m model"
    written = json_lines(cli("triage", "job.jsonl", *options.split()))
    assert list(written[0])[3:] == ["score", "low", "high", "flags", "accept", "risk", "findings"]
    assert [row["accept"] for row in written] == found.accepted


def test_a_model_with_no_risk_is_refused():
    with pytest.raises(refree.InputError, match="--max-risk needs a model that gives `risk`"):
        refree.filter_corpus(ROWS, None, without_risk(), max_risk=0.5)
    with pytest.raises(refree.InputError, match="--by risk needs a model that gives `risk`"):
        refree.triage(ROWS, ROWS, without_risk(), good=50, risk=0.1, by="risk")
