from dataclasses import replace

import pytest

import refree
from refree.records import Estimate, Finding
from refree.scale import Scale
from refree.workflows.best import agreements, ranking
from tests.formats.documents import saved
from tests.helpers import ROOT, json_lines

MODEL = ROOT / "tests/data/format-2"
SCALE = Scale(0, 100, 70, 20, lower_is_better=False)
SOURCE, TARGET = "The museum opens at 9 on Monday.", "Das Museum öffnet am Montag um 9 Uhr."


def estimates(*scores):
    return [Estimate(score, score, score, []) for score in scores]


def test_the_models_direction_is_obeyed_and_unscored_rows_come_last():
    found = estimates(None, 60, 80)
    assert ranking(["a", "b", "c"], found, SCALE) == [2, 1, 0]
    assert ranking(["a", "b", "c"], found, replace(SCALE, lower_is_better=True)) == [1, 2, 0]


def test_risk_errors_and_agreement_each_decide_between_equal_scores():
    (same,) = estimates(80)
    error = replace(same, findings=[Finding("numbers", "error", "")])
    assert ranking(["a", "b"], [error, same], SCALE) == [1, 0]
    assert ranking(["a", "b"], [replace(same, risk=0.6), replace(same, risk=0.1)], SCALE) == [1, 0]
    assert ranking(["Der Zug fährt.", TARGET, TARGET], [same] * 3, SCALE) == [1, 2, 0]


def test_agreement_is_the_mean_cosine_with_the_others():
    assert agreements(["abcdef", "abcdef", "uvwxyz"]) == pytest.approx([0.5, 0.5, 0])


def test_every_row_is_in_one_choice():
    rows = [
        {"id": 1, "source": SOURCE, "target": ""},
        {"id": 2, "source": "Too long. " * 10_001, "target": "Zu lang."},
        {"id": 1, "source": SOURCE, "target": TARGET},
        {"id": 3, "source": SOURCE, "target": TARGET},
    ]
    by_source, by_id = (refree.best(rows, MODEL, group=group) for group in (None, "id"))
    assert [len(choice.candidates) for choice in by_source] == [3, 1]
    assert [choice.best.fields for choice in by_id] == [rows[2], rows[1], rows[3]]
    with pytest.raises(refree.InputError, match="row 1: 'id' is empty"):
        refree.best([{**rows[0], "id": None}], MODEL, group="id")


def test_aligned_files_get_a_row_for_each_line(cli, tmp_path):
    saved(tmp_path, "en.txt", f"{SOURCE}\n{SOURCE}\n")
    saved(tmp_path, "a.txt", f"{TARGET}\n\n")
    saved(tmp_path, "b.txt", f"\n{TARGET}\n")
    command = ["best", "-s", "en.txt", "-t", "a.txt", "b.txt", "-m", MODEL]
    chosen = [(row["system"], row["candidates"]) for row in json_lines(cli(*command))]
    assert chosen == [("a.txt", 2), ("b.txt", 2)]
    assert [row["rank"] for row in json_lines(cli(*command, "--all"))] == [1, 2, 1, 2]
