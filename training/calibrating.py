"""Fit the few numbers that turn a network's outputs into scores, risks, spans and intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression, QuantileRegressor
from sklearn.metrics import matthews_corrcoef

from refree._util.arrays import Array
from refree.learning.intervals import COVERAGE, QuantileIntervals
from refree.neural.calibration import Calibration
from training.examples import ASSESSMENT_MEAN, ASSESSMENT_SPREAD, Example
from training.plans import Scoring
from training.validation import is_synthetic, known

# Half of the synthetic rows hold an error. This weight makes it about one in eight.
_SYNTHETIC_ERROR_WEIGHT = 0.2
# These sets say whether there is a major error only for their clearest rows.
_BIASED = ("mlqe", "critical")
_INTERVAL_KNOTS = np.array([0.0, 30, 50, 70, 85, 100])
_HUMAN_PERCENTILES = (10, 50, 95)
# The curve goes on rising above human translations, so that the best rows do not tie.
_HEADROOM = 12
_MCC_TOLERANCE = 0.01


def fit_blend(
    scoring: Scoring, names: Sequence[str], outputs: Array, examples: Sequence[Example]
) -> Array:
    """Scale the weighted sum of outputs to MLQE's assessments. The intercept comes last."""
    direction = np.array([scoring.blend.get(name, 0) for name in names])
    assessed = np.array([example.kind == "mlqe" for example in examples])
    wanted = ASSESSMENT_MEAN + ASSESSMENT_SPREAD * known(examples, "assessment")[assessed]
    slope, intercept = np.polyfit(outputs[assessed] @ direction, wanted, 1)
    return np.append(slope * direction, intercept)


def fit_calibration(
    scoring: Scoring,
    names: Sequence[str],
    outputs: Array,
    blend: Array,
    subwords: Array,
    examples: Sequence[Example],
) -> Calibration:
    """Stretch the top of MLQE's strict scale, so that human translations score as they do today."""
    is_human = np.array([example.kind == "good" for example in examples])
    blended = outputs[is_human] @ blend[:-1] + blend[-1]
    log_lengths = np.log(subwords[is_human])
    length_weight = -scoring.length_share * np.polyfit(log_lengths, blended, 1)[0]
    corrected = blended + length_weight * log_lengths
    offset = length_weight * log_lengths.mean()
    low_knots, low_scores = np.transpose(scoring.low_knots)
    human_knots = np.percentile(corrected, _HUMAN_PERCENTILES)
    return Calibration(
        risk_blend=_fit_risk(scoring, names, outputs, examples),
        length_weight=float(length_weight),
        blended_knots=np.array([*(low_knots + offset), *human_knots, human_knots[-1] + _HEADROOM]),
        score_knots=np.array([*low_scores, *scoring.human_scores, 100.0]),
        risk_share=scoring.risk_share,
        worst_share=scoring.worst_share,
    )


def _fit_risk(
    scoring: Scoring, names: Sequence[str], outputs: Array, examples: Sequence[Example]
) -> Array:
    """Platt scaling of the weighted sum. A label may be a share of raters."""
    direction = np.array([scoring.risk_blend.get(name, 0) for name in names])
    labels = known(examples, "risk")
    rows = ~np.isnan(labels) & np.array([example.kind not in _BIASED for example in examples])
    error_weights = np.where(is_synthetic(examples), _SYNTHETIC_ERROR_WEIGHT, 1)
    log_odds = outputs[rows] @ direction
    model = LogisticRegression().fit(
        np.tile(log_odds, 2)[:, None],
        np.repeat([1, 0], len(log_odds)),
        np.concatenate([(labels * error_weights)[rows], 1 - labels[rows]]),
    )
    return np.append(model.coef_[0, 0] * direction, model.intercept_)


def best_threshold(probabilities: Array, is_error: Array, pairs: Array) -> float:
    """Return the lowest threshold whose mean MCC over language pairs is near the best.

    That MCC hardly changes near its peak, while a lower threshold finds more errors in fluent MT.
    """
    masks = [pairs == pair for pair in np.unique(pairs)]

    def mean_mcc(threshold: float) -> float:
        marked = probabilities > threshold
        return np.mean([matthews_corrcoef(is_error[own], marked[own]) for own in masks])

    thresholds = np.arange(0.25, 0.65, 0.025)
    found = np.array([mean_mcc(threshold) for threshold in thresholds])
    return round(float(thresholds[found >= found.max() - _MCC_TOLERANCE][0]), 3)


def fit_intervals(sets: Mapping[str, tuple[Array, Array]]) -> QuantileIntervals:
    """Fit the labels' quantiles over the score. Each set, of scores and labels, counts the same."""
    scores, labels = map(np.concatenate, zip(*sets.values(), strict=True))
    weights = np.concatenate([np.full(len(own), 1 / len(own)) for own, _ in sets.values()])

    basis = np.column_stack(
        [np.interp(scores, _INTERVAL_KNOTS, unit) for unit in np.eye(len(_INTERVAL_KNOTS))]
    )

    def curve(quantile: float) -> Array:
        model = QuantileRegressor(quantile=quantile, alpha=1e-6, fit_intercept=False)
        offsets = model.fit(basis, labels - scores, weights).coef_
        # Scoring clips the ends, so a curve can reach 100 between two knots.
        return (_INTERVAL_KNOTS + offsets).round(1)

    # Where rows are few, a curve could fall as the score rises. It is then widened.
    tail = (1 - COVERAGE) / 2
    lows = np.minimum.accumulate(curve(tail)[::-1])[::-1]
    return QuantileIntervals(_INTERVAL_KNOTS, lows, np.maximum.accumulate(curve(1 - tail)))
