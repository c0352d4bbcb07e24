"""Training on top of a pretrained model, and labels against the checks."""

import random
from dataclasses import replace

import numpy as np
import pytest

import refree
from refree.metrics.regression import spearman
from refree.model.recipes import load_recipe
from tests.helpers import CORPUS, NEW, labelled_rows, table

COPIED = "Please restart your computer after the update has finished."


@pytest.fixture(scope="module")
def on_lite():
    recipe = load_recipe("auto")
    tuning = replace(recipe.tuning, learners=["prior", "prior+ridge", "ridge"])
    return replace(recipe, pretrained="lite", tuning=tuning)


def test_few_labels_take_the_users_scale_and_keep_the_pretrained_order(on_lite, tmp_path):
    rows = labelled_rows()
    scores = np.array([estimate.score for estimate in refree.load("lite").score(rows)])
    noisy = 5 - scores / 25 + np.random.default_rng(0).normal(0, 0.2, len(rows))
    relabelled = [row | {"label": label} for row, label in zip(rows, noisy, strict=True)]
    refree.train(relabelled[:60], recipe=on_lite, lower_is_better=True).save(tmp_path / "m")
    estimates = list(refree.load(tmp_path / "m").score(rows[60:], spans=True))
    found = np.array([estimate.score for estimate in estimates])
    assert spearman(-found, scores[60:]) > 0.9
    assert np.abs(found - noisy[60:]).mean() < 0.3
    assert any(estimate.spans for estimate in estimates)


def test_similarity_builds_on_it_and_lets_a_copy_be(on_lite):
    rows = [
        (target, target if label > 80 else source, label)
        for source, target, label in (row.values() for row in labelled_rows())
    ]
    model = refree.train(rows, task="similarity", recipe=on_lite)
    (estimate,) = model.score([(rows[0][0], rows[0][0])])
    assert "pretrained.score" in model.columns
    assert estimate.flags == []
    assert estimate.score > 75


def test_auto_adds_a_paraphrase_encoder_for_similarity_only(quick, tmp_path):
    assert "meaning" in load_recipe("auto", "similarity").families
    assert "meaning" not in load_recipe("auto").families
    recipe = replace(quick, families=("meaning",))
    refree.train(labelled_rows(), task="similarity", recipe=recipe).save(tmp_path / "m")
    model, said = refree.load(tmp_path / "m"), "A man is playing the guitar."
    others = [said, "Ein Mann spielt Gitarre.", f"{said} " * 60, "Shares fell on Monday.", ""]
    cosines = model.features([(said, other) for other in others])[:, 0]
    assert cosines[[0, 4]] == pytest.approx([1, 0])
    assert cosines[1] > 0.9 and cosines[2] > 0.6 and cosines[3] < 0.2
    assert model.features([(said, others[1])])[0, 0] == pytest.approx(cosines[1], abs=1e-6)
    assert not model.info()["holds_corpus_text"]


def test_rtm_has_no_network():
    assert "pretrained" not in load_recipe("rtm").families
    recipe = replace(
        load_recipe("quest17"), tuning=replace(load_recipe("auto").tuning, learners=["prior"])
    )
    model = refree.train(labelled_rows(), recipe=recipe)
    assert [member["learner"] for member in model.training["members"]] == ["ridge"]
    with pytest.raises(refree.InputError, match="needs no download"):
        refree.download(model)
    with pytest.raises(refree.InputError, match="no network to run"):
        list(model.score(NEW, device="cuda"))


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_a_check_caps_a_trained_model_unless_the_labels_overrule_it(quick, lower_is_better):
    def turned(value):
        return 100 - value if lower_is_better else value

    def score_of_a_copy(rows):
        rows = [row | {"label": turned(row["label"])} for row in rows]
        model = refree.train(rows, recipe=quick, lower_is_better=lower_is_better)
        (estimate,) = model.score([(COPIED, COPIED)])
        assert estimate.flags == ["untranslated"]
        return turned(estimate.score)

    rows = labelled_rows()
    lowest = min(row["label"] for row in rows)
    assert score_of_a_copy(rows) <= lowest + 0.15 * (100 - lowest) + 1e-3
    kept = [text for text, _ in random.Random(0).sample(table(CORPUS), 60)]
    assert score_of_a_copy(rows + [{"source": t, "target": t, "label": 100} for t in kept]) > 55
