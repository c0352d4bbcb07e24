"""Checks on real data. They skip without it; the targets themselves are in experiments/."""

from dataclasses import replace

import numpy as np
import pytest

import refree
from experiments import official_features
from refree.selection.interpretants import Budget


@pytest.fixture
def small(quick):
    return replace(quick, selection=Budget(words=200_000, lm_words=200_000))


@pytest.mark.parametrize("name", ["mlqe-pe/ro-en", "mlqe-pe/en-zh", "wmt19-hter/en-ru"])
def test_hter_equals_the_published_labels(name, public_data):
    rows = public_data.rows(f"qe/{name}.dev")[:300]
    rates = list(refree.label(rows, gold_column="post_edit"))
    assert np.isclose(rates, [row["label"] for row in rows], atol=1e-5).mean() > 0.97


def test_svr_on_the_official_features_matches_the_published_baseline(public_data):
    assert official_features.run()["mae"] == pytest.approx(0.69, abs=0.02)


def test_our_17_features_follow_the_official_ones(public_data, small):
    rows = public_data.rows("qe/wmt12/en-es.train")
    model = refree.train(
        rows, corpus=public_data.corpora("en-es"), recipe=replace(small, families=("quest17",))
    )
    ours, official = model.features(rows), np.array([row["baseline17"] for row in rows])
    # The others depend too much on the corpus, and the official one is far larger.
    for column in (0, 1, 2, 3, 4, 5, 15, 16):
        assert np.corrcoef(ours[:, column], official[:, column])[0, 1] > 0.85


def test_translation_quality_on_unseen_text(public_data, small):
    rows = public_data.rows("qe/mlqe-da/ro-en.train")[:3000]
    model = refree.train(
        rows, corpus=public_data.corpora("en-ro"), swap=True, langs="ro-en", recipe=small
    )
    result = refree.evaluate(public_data.rows("qe/mlqe-da/ro-en.dev"), model)
    assert result["pearson"] > 0.6
    assert 0.86 <= result["coverage"] <= 0.94


@pytest.mark.parametrize(
    ("name", "pair", "least"), [("zh", "en-zh", 0.65), ("en-de", "en-de", 0.45)]
)
def test_similarity_in_one_language_and_across_two(name, pair, least, public_data, small):
    rows = public_data.rows(f"sts/stsb-{name}.train")
    model = refree.train(rows, task="similarity", corpus=public_data.corpora(pair), recipe=small)
    assert refree.evaluate(public_data.rows(f"sts/stsb-{name}.dev"), model)["pearson"] > least
