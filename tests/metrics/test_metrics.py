import numpy as np
import pytest
from scipy import stats

import refree
from experiments.sample_size import draw_figure, table_rows
from refree.metrics import regression
from refree.metrics.sample_size import half_width
from refree.text.tokens import looks_tokenised

RANDOM = np.random.default_rng(0)
GOLD = RANDOM.normal(size=501).round(1)
PREDICTED = GOLD + RANDOM.normal(size=501)


def test_errors_on_worked_values():
    scores = regression.measure(np.array([1.0, 1, 5]), np.array([0.0, 2, 4]))
    assert (scores["mae"], scores["rmse"], scores["rae"]) == pytest.approx((1, 1, 3 / 4))
    assert scores["maer"] == pytest.approx((1 / 0.5 + 1 / 2 + 1 / 4) / 3)
    assert scores["mraer"] == pytest.approx((1 / 2 + 1 / 0.5 + 1 / 2) / 3)


def test_correlations_agree_with_scipy():
    assert regression.pearson(PREDICTED, GOLD) == pytest.approx(stats.pearsonr(PREDICTED, GOLD)[0])
    assert regression.spearman(PREDICTED, GOLD) == pytest.approx(
        stats.spearmanr(PREDICTED, GOLD)[0]
    )
    assert regression.kendall(np.array([1, 3, 2, 4]), np.arange(4)) == pytest.approx(4 / 6)


def test_perfect_and_undefined_cases():
    perfect = regression.measure(GOLD, GOLD)
    assert (perfect["maer"], perfect["mraer"]) == (0, 0)
    constant = regression.measure(PREDICTED, np.ones(len(GOLD)))
    assert constant["pearson"] is constant["rae"] is None


def test_the_mean_of_gaussian_labels_scores_mraer_084():
    gold = np.random.default_rng(1).normal(size=200_000)
    assert regression.mraer(np.zeros(len(gold)), gold) == pytest.approx(0.84, abs=0.01)


@pytest.mark.parametrize("size", [4, 5, 37, 501])
def test_delta_avg_follows_the_definition(size):
    ranked = GOLD[:size][np.argsort(-PREDICTED[:size])]
    deltas = [
        np.mean([ranked[: j * (size // q)].mean() for j in range(1, q)]) - ranked.mean()
        for q in range(2, size // 2 + 1)
    ]
    assert regression.delta_avg(PREDICTED[:size], GOLD[:size]) == pytest.approx(np.mean(deltas))


def test_delta_avg_shows_a_reversed_ranking_and_gains_nothing_from_ties():
    assert regression.delta_avg(-PREDICTED, GOLD) < 0
    assert regression.delta_avg(np.ones(len(GOLD)), np.sort(GOLD)) == pytest.approx(0)


def test_bootstrap_agrees_with_the_normal_interval():
    errors = np.abs(PREDICTED - GOLD)
    margin = 1.96 * stats.sem(errors)
    interval = regression.bootstrap(PREDICTED, GOLD, regression.ERRORS)["mae"]
    assert interval == pytest.approx((errors.mean() - margin, errors.mean() + margin), abs=0.01)


def test_all_20_rows_of_the_papers_table_and_its_figure(tmp_path):
    rows = table_rows()
    assert len(rows) == 20
    assert [ours for *_, ours, _ in rows] == [paper for *_, paper in rows]
    assert round(half_width(1346, 0.1636), 4) == 0.0087
    draw_figure(tmp_path / "figure.png")
    assert (tmp_path / "figure.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("translation", "post_edit", "expected"),
    [
        ("c d a b", "a b c d", 1 / 4),
        ("The house.", "the House!", 1 / 3),
        ("我爱他", "我爱你", 1 / 3),
        ("a b c d e", "x", 1),
        ("a", "", 1),
        ("", "a b", 1),
        ("", "", 0),
        ("a " * 2000, "b", None),
    ],
)
def test_hter(translation, post_edit, expected):
    assert refree.hter(translation, post_edit) == pytest.approx(expected)


def test_tokenised_text_is_recognised():
    assert looks_tokenised(["it 's the U.S. , yes .", "fine .", "no ?"])
    assert not looks_tokenised(["Oui, c'est vrai.", "Vraiment ?"])
