"""The models in tests/data are never remade. Every release must load them and score alike."""

import hashlib
import json
import shutil
from dataclasses import replace

import numpy as np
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


@pytest.mark.parametrize(
    ("save", "array", "message"),
    [
        (np.savez_compressed, np.zeros(10**6), "compressed"),
        (np.savez, np.array([print], object), "pickle"),
    ],
)
def test_forged_arrays_are_refused(save, array, message, folder):
    manifest = json.loads((folder / "model.json").read_bytes())
    with np.load(folder / manifest["arrays"]) as arrays:
        save(folder / "forged.npz", **{**arrays, arrays.files[0]: array})
    digest = hashlib.sha256((folder / "forged.npz").read_bytes()).hexdigest()
    forged = (folder / "forged.npz").rename(folder / f"arrays-{digest[:16]}.npz")
    (folder / "model.json").write_text(json.dumps(manifest | {"arrays": forged.name}))
    with pytest.raises(refree.ModelError, match=message):
        refree.load(folder)


def test_a_network_with_the_same_bytes_does_not_share_a_cached_copy():
    network = refree.load("lite").extractor.network
    turned = {name: weight.reshape(weight.shape[::-1]) for name, weight in network.weights.items()}
    assert replace(network, weights=turned).cache_name != network.cache_name
