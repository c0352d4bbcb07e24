"""The models in tests/data are never remade. Every release must load them and score alike."""

import shutil

import pytest

import refree
from tests.helpers import ROOT, json_lines

DATA = ROOT / "tests/data"


def rows_of(name):
    return json_lines((DATA / f"{name}.jsonl").read_text("utf-8"))


# Processors round a network's products a little apart.
@pytest.mark.parametrize(
    ("name", "task", "tolerance"),
    [
        ("format-1", "translation", 0.01),
        ("format-2", "translation", 1),
        ("format-3", "parse", 0.002),
        ("format-3-dcu", "translation", 0.05),
        ("format-3-similarity", "similarity", 0.01),
        ("format-4", "translation", 1),
    ],
)
def test_a_saved_model_scores_as_it_did(name, task, tolerance):
    model, rows = refree.load(DATA / name), rows_of(name)
    assert model.task == task
    for row, found in zip(rows, model.score(rows), strict=True):
        assert [found.score, found.low, found.high] == pytest.approx(row["expected"], abs=tolerance)


def test_a_saved_parser_parses_as_it_did():
    rows = rows_of("format-3")
    parses = refree.load_parser(DATA / "format-3-parser").parse([row["source"] for row in rows])
    assert [parse["target"] for parse in parses] == [row["target"] for row in rows]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(DATA / "format-1", tmp_path / "model")


@pytest.mark.parametrize("pattern", ["*.json", "*.npz"])
def test_no_link_is_followed_out_of_the_folder(pattern, folder, tmp_path):
    (tmp_path / "link").symlink_to(folder)
    assert refree.load(tmp_path / "link").task == "translation"
    file = next(folder.glob(pattern))
    file.symlink_to(shutil.move(file, tmp_path))
    with pytest.raises(refree.ModelError, match="leads out of the folder"):
        refree.load(folder)
