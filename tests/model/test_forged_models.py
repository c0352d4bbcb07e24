"""A model whose contents were changed, and its checksums with them, ends in a ModelError."""

import io
import json
import os
import pickle
import subprocess
import sys
import zipfile
from functools import reduce
from operator import getitem

import numpy as np
import pytest

import refree
from refree._util.schema import Hashes, check_type
from refree.model.folder import PRETRAINED_FOLDER
from refree.resources.tagging import PosTagger
from tests.helpers import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the forgeries are run in forks")
Forgery = pytest.importorskip("tests.tampering").Forgery

DATA = ROOT / "tests/data"
NETWORK = "extractor.resources.network"
ROWS = [("The office closes early.", "Das Büro schließt früh.")]


@pytest.mark.parametrize(
    ("folder", "rows", "rounds"),
    [
        (DATA / "format-1", "format-1", 40),
        (DATA / "format-2", "format-2", 15),
        (DATA / "format-3", "format-3", 40),
        (DATA / "format-3-dcu", "format-3-dcu", 40),
        (DATA / "format-3-parser", "format-3", 60),
        (DATA / "format-3-similarity", "format-3-similarity", 15),
        (DATA / "format-4", "format-4", 15),
        (PRETRAINED_FOLDER / "lite", "format-2", 15),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_random_forgery_is_refused_or_gives_numbers(folder, rows, rounds):
    command = [sys.executable, "-m", "tests.tampering", folder, DATA / f"{rows}.jsonl", str(rounds)]
    *failures, outcomes = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert failures == []
    assert "failed" not in json.loads(outcomes)
    assert json.loads(outcomes)["refused"] > rounds / 4


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (f"{NETWORK}.shape.version", 99, "architecture version 99.*Upgrade refree"),
        (f"{NETWORK}.shape.encoder_name", "someone/repository", "encoder.*Upgrade refree"),
        (f"{NETWORK}.shape.layers", 10**9, "impossible number of layers"),
        (f"{NETWORK}.shape.reader_layers", 10**9, "lacks the weight reader.0"),
        (f"{NETWORK}.shape.reader_width", 10**9, "wrong shape"),
        (f"{NETWORK}.heads.sentence", {"one": "output"}, "sentence.weight has the wrong shape"),
        (f"{NETWORK}.heads.target", {"a": "", "b": ""}, "no output for error spans"),
        (f"{NETWORK}.span_threshold", "high", "span_threshold is not a valid float"),
        (f"{NETWORK}.$type", "os.system", "unknown kind"),
        (NETWORK, 3, "resource network is not a valid Network"),
        ("extractor.resources.oracle", 3, "resource 'oracle'.*Upgrade refree"),
        ("extractor.families", {}, "other features"),
        ("estimator.intervals.multiple", float("nan"), "multiple is not a valid float"),
        ("estimator.ensemble.scale.highest", 0, "no range"),
        ("task", "summary", "task 'summary'.*Upgrade refree"),
        ("training", {}, "training.rows is missing"),
    ],
)
def test_a_forged_field_is_named(path, value, message, tmp_path):
    forgery = Forgery(DATA / "format-4")
    *parents, key = path.split(".")
    reduce(getitem, parents, forgery.tree)[key] = value
    with pytest.raises(refree.ModelError, match=message):
        list(refree.load(forgery.save(tmp_path)).score(ROWS))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (f"{NETWORK}.weights.summary.weight", lambda array: array.T, "wrong shape"),
        (f"{NETWORK}.weights.summary.bias", lambda array: array + np.inf, "NaN or infinity"),
        (f"{NETWORK}.weights.summary.bias", lambda array: array.astype("i4"), "wrong dtype"),
        (f"{NETWORK}.weights.reader.vectors.ranges", np.zeros_like, "not positive"),
        (f"{NETWORK}.blend", lambda array: array[1:], "blend does not fit"),
        (f"{NETWORK}.blend", lambda array: np.array([print], object), "pickle"),
        ("estimator.intervals.projection.columns", lambda array: array + 999, "features"),
    ],
)
def test_a_forged_array_is_named(name, change, message, tmp_path):
    forgery = Forgery(DATA / "format-4")
    forgery.arrays[f"model.{name}"] = change(forgery.arrays[f"model.{name}"])
    with pytest.raises(refree.ModelError, match=message):
        refree.load(forgery.save(tmp_path))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_weights_that_overflow_give_no_score(tmp_path):
    forgery = Forgery(DATA / "format-4")
    weights = forgery.arrays["model.estimator.intervals.expected_error.weights"]
    weights[:] = 1.7e308
    forgery.tree["estimator"]["intervals"] |= {"multiple": 0, "score_deviation": 1e-300}
    model = refree.load(forgery.save(tmp_path))
    with pytest.raises(refree.ModelError, match="not numbers"):
        list(model.score(ROWS))


def zipped(content, compression=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        archive.writestr("model.npy", content)
    return stream.getvalue()


def npy_header(shape):
    stream = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream, header)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("npz", "message"),
    [
        (zipped(npy_header((10**5,)) + bytes(8 * 10**5), zipfile.ZIP_DEFLATED), "compressed"),
        (zipped(npy_header((10**12,))), "does not fit its size"),
        (zipped(npy_header((1,)).replace(b"}", b"(")), "damaged"),
        (npy_header((0,)), "cannot be read"),
    ],
    ids=["compressed", "huge", "unclosed header", "no zip"],
)
def test_a_forged_file_of_arrays_is_refused_unread(npz, message, tmp_path):
    with pytest.raises(refree.ModelError, match=message):
        refree.load(Forgery(DATA / "format-4").save_with(npz, tmp_path))


def test_keys_that_would_crowd_a_hash_table_are_refused_but_repeats_are_not():
    hashes = np.random.default_rng(0).integers(2**64, size=50_000, dtype=np.uint64)
    check_type(np.append(hashes, hashes[:1].repeat(5000)), Hashes, "keys")
    with pytest.raises(ValueError, match="not hashes"):
        check_type(np.arange(50_000, dtype=np.uint64), Hashes, "keys")


@pytest.fixture
def tagger():
    return refree.load(DATA / "format-3-dcu").extractor.resources["target-tagger"]


def test_a_forged_tagger_cannot_crash_this_process(tagger):
    draw, refused = np.random.default_rng(0), 0
    for place in [*range(0, 40, 4), *draw.integers(len(tagger.model), size=5)]:
        changed = tagger.model.copy()
        changed[place] ^= 0xFF
        try:
            PosTagger(changed).tag(["The office closes early."])
        except refree.ModelError:
            refused += 1
    assert refused > 5


def test_a_tagger_that_dies_is_reported_and_started_again(tagger):
    expected = tagger.tag(["It closes."])
    process = tagger._running()
    os.kill(process._child.pid, 9)
    with pytest.raises(refree.ModelError, match="crashed"):
        process.tag(["It closes."])
    assert tagger.tag(["It closes."]) == expected
    assert pickle.loads(pickle.dumps(tagger)).tag(["It closes."]) == expected
