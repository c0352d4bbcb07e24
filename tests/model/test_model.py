import json
import shutil
from dataclasses import replace
from itertools import count, islice, pairwise

import numpy as np
import pandas as pd
import pytest

import refree
from refree.model import folder as folders
from refree.model.recipes import load_recipe
from refree.selection.interpretants import Selector
from tests.helpers import CORPUS, NEW, ROOT, TRAIN, labelled_rows, table

PAIRS = [tuple(row[:2]) for row in table(NEW)[1:]]


def test_the_example_model_ranks_new_translations(model):
    assert refree.evaluate(NEW, model)["pearson"] > 0.8
    assert all(found.low <= found.score <= found.high for found in model.score(PAIRS))


def test_scores_are_the_same_by_any_route(model, model_folder):
    expected = list(model.score(PAIRS))
    assert list(refree.load(model_folder).score(NEW, threads=1)) == expected
    assert list(model.score(pd.DataFrame(PAIRS, columns=["src", "mt"]))) == expected
    assert [next(model.score([pair])) for pair in PAIRS] == expected
    assert list(model.score(PAIRS[::-1] * 250, threads=2)) == expected[::-1] * 250


def test_scoring_reads_only_a_little_ahead(model):
    counter = count()
    endless = (PAIRS[number % len(PAIRS)] for number in counter)
    assert len(list(islice(model.score(endless, threads=2), 5))) == 5
    assert next(counter) < 5000


def test_empty_segments_get_the_worst_score_and_a_flag(model, quick):
    for found in model.score([("Hello.", ""), ("", "Hallo."), ("Hello.", " \u200b"), (None, None)]):
        assert (found.score, found.flags) == (model.scale.lowest, ["empty"])
        assert found.low <= found.score <= found.high
    rows = [row | {"hter": 1 - row["label"] / 100} for row in labelled_rows()]
    by_edits = refree.train(rows, label="hter", recipe=quick)
    assert next(by_edits.score([("Hello.", "")])).score == max(row["hter"] for row in rows)


def test_one_row_past_the_limit_does_not_end_a_run(model):
    pairs = [("a " * 50_000, "Brief " * 16_000), ("a" * 100_001, "b"), PAIRS[0]]
    longest, too_long, usual = model.score(pairs)
    assert longest.score is not None
    assert too_long == refree.Estimate(None, None, None, ["too-long"])
    assert usual == next(model.score(PAIRS))
    assert np.isnan(model.features(pairs[1:])).all(axis=1).tolist() == [True, False]


def test_the_same_seed_gives_the_same_files(tmp_path, quick):
    recipe = replace(
        quick, tuning=replace(quick.tuning, learners=["fs-svr", "boosting"], widen=False)
    )
    for threads in (1, 2):
        refree.train(TRAIN, corpus=CORPUS, recipe=recipe, threads=threads).save(
            tmp_path / str(threads)
        )
    assert (tmp_path / "1/model.json").read_bytes() == (tmp_path / "2/model.json").read_bytes()


def test_calibration_rows_steer_selection_only_if_the_text_to_score_does(quick, monkeypatch):
    sizes, select = [], Selector.interpretants
    monkeypatch.setattr(
        Selector,
        "interpretants",
        lambda own, task: sizes.append(len(task["source"])) or select(own, task),
    )
    refree.train(TRAIN, corpus=CORPUS, recipe=quick)
    refree.train(TRAIN, corpus=CORPUS, recipe=quick, for_text=NEW)
    assert sizes == [160, 210]


def test_similarity_in_one_language_shares_its_resources(quick, tmp_path):
    english = [source for source, _ in table(CORPUS)]
    sentences = [row["source"] for row in labelled_rows()]
    rows = [(a, b, len({*a.split()} & {*b.split()})) for a, b in pairwise(sentences)]
    refree.train(rows, task="similarity", corpus=english, recipe=quick).save(tmp_path / "m")
    model = refree.load(tmp_path / "m")
    held = model.extractor.resources
    assert held["source-lexicon"] is held["target-lexicon"]
    assert model.info()["corpus_sentences"] == len(english)
    assert model.training["held_out"]["pearson"] > 0.8


def test_a_recipe_can_name_input_columns(tmp_path):
    (tmp_path / "own.toml").write_text('columns = ["confidence"]\nlearners = ["ridge"]')
    rows = [row | {"confidence": row["label"] / 100} for row in labelled_rows()]
    model = refree.train(rows, recipe=tmp_path / "own.toml")
    sure, blank = model.score(
        [{"source": "a", "target": "b", "confidence": c} for c in ("0,9", "")]
    )
    assert (sure.score, sure.flags) == (pytest.approx(90, abs=0.1), [])
    assert (blank.score, blank.flags) == (
        pytest.approx(model.scale.mean, abs=0.1),
        ["missing-input"],
    )
    with pytest.raises(refree.InputError, match="no column 'confidence'"):
        list(model.score(NEW))
    with pytest.raises(refree.InputError, match="uses the label"):
        refree.train(rows, recipe=tmp_path / "own.toml", label="confidence")
    assert load_recipe(ROOT / "examples/confidence.toml").families == load_recipe("rtm").families


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('famlies = ["length"]', "no key 'famlies'. Choose from"),
        ('families = ["size"]', "no feature family 'size'"),
        ('families = "length"', "must be a list"),
        ('extends = "rtm"\nlearners = ["forest"]', "no learner 'forest'"),
        ('extends = "rtm"\nfolds = 1', "2 or more"),
        ('extends = "rtm"\n[selection]\ndecay = 2', "decay"),
        ('extends = "rtm"\n[grid]\nc = ["high"]', "must be a number"),
        ("", "no features"),
        ("families = [", "not TOML"),
    ],
)
def test_a_bad_recipe_is_refused(text, message, tmp_path):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(refree.InputError, match=f"own.toml: .*{message}"):
        load_recipe(tmp_path / "own.toml")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[:19], "too few rows: 19"),
        (lambda rows: [], "too few rows: 0"),
        (lambda rows: [row | {"label": 3} for row in rows], "labels are constant"),
        (lambda rows: [row | {"source": "same"} for row in rows], "too few groups"),
        (lambda rows: [*rows, rows[0] | {"label": sum(r["label"] for r in rows)}], "the total"),
    ],
)
def test_rows_that_cannot_train_a_model_are_refused(change, message, quick):
    with pytest.raises(refree.InputError, match=message):
        refree.train(change(labelled_rows()), recipe=quick)


def test_the_fewest_rows_allowed_train_every_learner():
    model = refree.train(labelled_rows()[:20], corpus=CORPUS)
    assert all(
        np.isfinite([found.score, found.low, found.high]).all() for found in model.score(PAIRS)
    )


def test_saving_replaces_a_model_and_nothing_else(model, quick, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/model.json").write_text('{"mine": true}')
    for place in ("notes", "notes/model.json"):
        with pytest.raises(refree.OutputError, match="not a refree model"):
            model.save(tmp_path / place)
    refree.train(TRAIN, recipe=quick).save(tmp_path / "deep/m")
    (tmp_path / "deep/m/readme.txt").write_text("mine")
    model.save(tmp_path / "deep/m")
    assert sorted(path.suffix for path in (tmp_path / "deep/m").iterdir()) == [
        ".json",
        ".npz",
        ".txt",
    ]
    assert json.dumps(refree.load(tmp_path / "deep/m").info()) == json.dumps(model.info())


def test_a_failed_save_keeps_the_earlier_model(model, quick, tmp_path, monkeypatch):
    refree.train(TRAIN, recipe=quick).save(tmp_path / "m")
    before = {path.name: path.read_bytes() for path in (tmp_path / "m").iterdir()}

    def no_space(tree):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(folders, "_checksum", no_space)
    for place in ("m", "new"):
        with pytest.raises(refree.OutputError, match="No space left"):
            model.save(tmp_path / place)
    assert {path.name: path.read_bytes() for path in tmp_path.glob("*/*")} == before
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("*.npz", lambda data: data[:-100], "damaged"),
        ("*.npz", lambda data: data[:5000] + b"????" + data[5004:], "damaged"),
        ("*.json", lambda data: data[:200], "damaged"),
        ("*.json", lambda data: b"[]", "damaged"),
        ("*.json", lambda data: data.replace(b'"highest": 1', b'"highest": 2'), "damaged"),
        ("*.json", lambda data: data.replace(b'"arrays-', b'"../arrays-'), "damaged"),
        (
            "*.json",
            lambda data: data.replace(b'"format_version": ', b'"format_version": 9'),
            "Upgrade",
        ),
    ],
)
def test_a_damaged_or_newer_model_is_refused(pattern, damage, message, model_folder, tmp_path):
    file = next(shutil.copytree(model_folder, tmp_path / "m").glob(pattern))
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(refree.ModelError, match=message):
        refree.load(tmp_path / "m")
