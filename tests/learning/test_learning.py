import math

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.svm import SVR

from refree.learning import boosting
from refree.learning.estimator import fit_estimator
from refree.learning.feature_table import FeatureTable
from refree.learning.learners import COLUMN_LEARNERS, LEARNERS
from refree.learning.projection import TrainingSet
from refree.learning.search import Axis, search
from refree.learning.splits import assign_folds, calibration_rows, link_groups
from refree.learning.svr import fit_svr
from refree.learning.validation import Tuning, Validation
from refree.metrics.regression import pearson
from refree.scale import Scale
from refree.text.tokens import tokenise
from tests.helpers import random_sentences


def linear_problem(rows, columns=12, seed=0):
    random = np.random.default_rng(seed)
    matrix = random.uniform(-1, 1, (rows, columns))
    return matrix, 2 * matrix[:, 3] - matrix[:, 7] + 0.2 * random.normal(size=rows)


def training_set(matrix, labels):
    return TrainingSet(FeatureTable(matrix), labels, np.arange(len(labels)))


def fit(matrix, labels, terms=None, **tuning):
    groups, names = np.arange(len(labels)), list(map(str, range(matrix.shape[1])))
    setting = groups, calibration_rows(groups, 0), Scale.of(labels, False), Tuning(**tuning)
    return fit_estimator(FeatureTable(matrix, terms), names, labels, *setting)


def test_search_widens_until_the_best_is_inside():
    axes = {"c": Axis((1, 10), 10, 1e-9, 1e9), "gamma": Axis((1, 10), 10, 1e-2, 1e9)}

    def error(settings):
        return 1 + (math.log10(settings["c"]) - 5) ** 2 + (math.log10(settings["gamma"]) + 4) ** 2

    assert search(axes, error)[0] == {"c": 1e5, "gamma": 1e-2}
    assert search(axes, error, widen=False)[0] == {"c": 10, "gamma": 1}


def test_rows_that_share_a_source_or_a_group_are_never_parted():
    assert link_groups("aabcd", "xyyzw").tolist() == [0, 0, 0, 1, 2]
    groups = np.random.default_rng(0).integers(60, size=500)
    folds, held = assign_folds(groups, 5, 0), calibration_rows(groups, 0)
    assert all(len({*zip(folds[groups == g], held[groups == g], strict=True)}) == 1 for g in groups)
    assert np.ptp(np.bincount(folds)) < 10
    assert 100 <= held.sum() < 120


def test_constant_and_repeated_columns_are_dropped():
    matrix, labels = linear_problem(100)
    matrix[:, 0], matrix[:, 5] = 7, -3 * matrix[:, 2]
    assert set(range(12)) - set(training_set(matrix, labels).scaling.columns) == {0, 5}


def test_elimination_keeps_the_informative_columns():
    assert training_set(*linear_problem(200, 80)).projection(columns=2).columns.tolist() == [3, 7]


def test_pls_agrees_with_scikit_learn():
    matrix, labels = linear_problem(100)
    data = training_set(matrix, labels)
    expected = PLSRegression(4, scale=False).fit(data.scaling(matrix), labels).x_scores_
    assert np.abs(data.projection(components=4)(matrix)) == pytest.approx(np.abs(expected))


def test_saved_svr_agrees_with_scikit_learn():
    matrix, labels = linear_problem(200)
    labels /= labels.std()
    ours = fit_svr(matrix, labels, gamma=0.5, c=3, epsilon=0.1)
    expected = SVR(gamma=ours.gamma, C=3, epsilon=0.1).fit(matrix, labels)
    assert ours.predict(matrix / 2) == pytest.approx(expected.predict(matrix / 2), abs=0.02)


def test_saved_trees_agree_with_lightgbm(monkeypatch):
    import lightgbm

    boosters, train = [], lightgbm.train
    monkeypatch.setattr(
        lightgbm, "train", lambda *given: boosters.append(train(*given)) or boosters[0]
    )
    matrix, labels = linear_problem(300)
    trees = boosting.fit_boosting(matrix, labels, rate=0.1, leaves=8, leaf_rows=5)
    expected = boosters[0].predict(matrix / 2) * labels.std() + labels.mean()
    assert trees.predict(matrix / 2) == pytest.approx(expected)


@pytest.mark.parametrize("learner", COLUMN_LEARNERS)
def test_every_learner_learns_whatever_the_labels_unit(learner):
    matrix, labels = linear_problem(200)
    report = fit(matrix, 1e-4 * labels + 5, learners=[learner], widen=False)[1]
    assert report["held_out"]["rae"] < 0.4
    assert [top["name"] for top in report["top_features"][:2]] == ["3", "7"]


def test_wording_learns_which_words_go_wrong():
    lines = random_sentences(400, 0)
    labels = np.array([line.split().count("w2") / len(line.split()) for line in lines])
    table = FeatureTable(np.zeros((400, 1)), tokenise(lines).keys)
    validation = Validation(table, labels, np.arange(400), Tuning())
    assert pearson(validation.predict(LEARNERS["wording"], {"penalty": 1}), labels) > 0.9


def test_selection_inside_the_folds_finds_nothing_in_noise():
    random = np.random.default_rng(0)
    table, labels = FeatureTable(random.normal(size=(120, 600))), random.normal(size=120)
    validation = Validation(table, labels, np.arange(120), Tuning())
    predictions = validation.predict(LEARNERS["fs+pls-ridge"], {"columns": 16, "components": 4})
    assert pearson(predictions, labels) < 0.2


def test_a_stack_joins_learners_that_see_different_things():
    matrix, labels = linear_problem(600)
    lines = random_sentences(600, 0)
    labels += ["w2" in line.split() for line in lines]
    report = fit(matrix, labels, tokenise(lines).keys, learners=["ridge", "wording"])[1]
    assert len(report["members"]) == 2
    assert report["cross_validated"]["rmse"] < report["candidates"][0]["rmse"]


def test_intervals_cover_90_percent_and_widen_with_the_noise():
    matrix, labels = linear_problem(12_000)
    labels += (matrix[:, 0] + 1) * np.random.default_rng(1).normal(size=len(labels))
    estimator = fit(matrix[:6000], labels[:6000], learners=["ridge"])[0]
    _, low, high = estimator.predict(FeatureTable(matrix[6000:]))
    covered, noisy = (low <= labels[6000:]) & (labels[6000:] <= high), matrix[6000:, 0] > 0
    assert covered.mean() == pytest.approx(0.9, abs=0.02)
    assert covered[noisy].mean() == pytest.approx(0.9, abs=0.04)
    assert (high - low)[noisy].mean() > 2 * (high - low)[~noisy].mean()


def test_calibration_rows_take_no_part_in_tuning():
    matrix, labels = linear_problem(200)
    changed = np.where(calibration_rows(np.arange(200), 0), -labels, labels)
    reports = [
        fit(matrix, given, learners=["fs-ridge", "pls-svr"])[1] for given in (labels, changed)
    ]
    assert reports[0]["candidates"] == reports[1]["candidates"]
