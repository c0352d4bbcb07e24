"""From a network's outputs to scores, risks and intervals."""

import numpy as np
import pytest

from refree.learning.intervals import QuantileIntervals
from refree.neural.calibration import Calibration
from training.calibrating import fit_intervals

CALIBRATION = Calibration(
    risk_blend=np.array([2.0, -2.0]),
    length_weight=0.0,
    blended_knots=np.array([0.0, 50, 80]),
    score_knots=np.array([0.0, 50, 100]),
    risk_share=1.0,
    worst_share=0.5,
)


def test_a_certain_error_scores_as_a_major_one_and_never_raises_a_score():
    assert CALIBRATION.risks(np.array([[1.0]])) == pytest.approx([0.5])
    scores = CALIBRATION.scores(np.array([65.0, 65, 10]), np.array([0.0, 1, 1]), np.full(3, 20))
    assert scores == pytest.approx([75, 33, 10])


def test_a_long_right_page_scores_as_its_sentences_and_one_wrong_sentence_shows():
    scores, risks = np.full(200, 94.0), np.full(200, 0.05)
    assert CALIBRATION.of_paragraph(scores, risks, np.ones(200)) == pytest.approx((94, 0.05))
    scores[7], risks[7] = 34, 1
    assert CALIBRATION.of_paragraph(scores, risks, np.ones(200)) == pytest.approx((64, 1), abs=0.2)


def test_fitted_intervals_hold_skewed_ratings_and_reach_further_down_than_up():
    draw = np.random.default_rng(0)
    scores = draw.uniform(40, 95, 4000)
    labels = np.clip(scores + 8 - draw.exponential(10, 4000), 0, 100)
    intervals = fit_intervals({"one": (scores[:2000], labels[:2000])})
    low, high = intervals.bounds(None, scores)
    assert ((low <= labels) & (labels <= high))[2000:].mean() == pytest.approx(0.9, abs=0.03)
    assert (scores - low).mean() > 2 * (high - scores).mean()


def test_an_interval_holds_its_score():
    intervals = QuantileIntervals(np.array([0.0, 100]), np.array([10.0, 60]), np.array([50.0, 90]))
    low, high = intervals.bounds(None, np.array([0.0, 100]))
    assert (low.tolist(), high.tolist()) == ([0, 60], [50, 100])
