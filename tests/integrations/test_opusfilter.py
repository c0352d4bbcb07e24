import json

import pytest

import refree
from refree.model.scoring import Scorer
from tests.helpers import labelled_rows

opusfilter = pytest.importorskip("opusfilter.opusfilter")


def test_opusfilter_filters_and_scores_in_batches(tmp_path, monkeypatch):
    rows = labelled_rows()[:60]
    pairs = [(row["source"], rows[n - n % 2 * 7]["target"]) for n, row in enumerate(rows)]
    scores = [found.score for found in refree.load("lite").score(pairs)]
    for name, texts in zip(("en", "de"), zip(*pairs, strict=True), strict=True):
        (tmp_path / name).write_text("\n".join(texts) + "\n", "utf-8")
    filters = [{"RefreeFilter": {"threshold": 60}, "module": "refree.integrations.opusfilter"}]
    common = {"inputs": ["en", "de"], "filters": filters}
    steps = [
        {"type": "filter", "parameters": common | {"outputs": ["en.kept", "de.kept"]}},
        {
            "type": "filter",
            "parameters": common | {"outputs": ["en.no", "de.no"], "filterfalse": True},
        },
        {"type": "score", "parameters": common | {"output": "scores.jsonl"}},
    ]
    score_rows, calls = Scorer.score_rows, []
    monkeypatch.setattr(
        Scorer, "score_rows", lambda *a, **k: calls.append(1) or score_rows(*a, **k)
    )
    opusfilter.OpusFilter(
        {"common": {"output_directory": str(tmp_path)}, "steps": steps}
    ).execute_steps()

    def lines(name):
        return (tmp_path / name).read_text("utf-8").splitlines()

    kept = [target for (_, target), score in zip(pairs, scores, strict=True) if score >= 60]
    assert lines("de.kept") == kept and 0 < len(kept) == 60 - len(lines("de.no")) < 60
    assert [json.loads(line)["RefreeFilter"] for line in lines("scores.jsonl")] == scores
    assert len(calls) == 3
