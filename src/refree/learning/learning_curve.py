"""A learning curve: how a predictor improves with more labels."""

from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar
from refree.learning.validation import Validation
from refree.metrics import regression

_FEWEST_ROWS = 10
_MOST_POINTS = 8
_ENOUGH = 0.9
# A smaller gain over predicting the mean is within the noise of most samples.
_LEAST_GAIN = 0.01


def learning_curve(validation: Validation) -> dict[str, Any]:
    """Cross-validate the best learner on halving numbers of rows, and read the trend.

    `labels_needed` is the first size that gets 90% of the gain over predicting the mean that all
    the rows give; None if they give none. `forecast` extends the curve by a power law.
    """
    best = validation.candidates()[0]
    labels = validation.labels
    most = min(int((~held).sum()) for held in validation.held_out())
    sizes = [most]
    while len(sizes) < _MOST_POINTS and sizes[0] // 2 >= _FEWEST_ROWS:
        sizes.insert(0, sizes[0] // 2)
    runs = [
        validation.predict(best.learner, best.settings, n)
        for n in bar("Curve", sizes, unit="sizes")
    ]
    errors = np.array([regression.mae(run, labels) for run in runs])
    baseline = regression.mae(validation.predict_mean(), labels)
    gains = baseline - errors
    learns = gains[-1] > _LEAST_GAIN * baseline
    too_small = np.flatnonzero(gains < _ENOUGH * gains[-1])
    first_enough = too_small[-1] + 1 if len(too_small) else 0
    return {
        "learner": best.learner.name,
        "mae_of_predicting_the_mean": baseline,
        "points": [
            {"labels": size, **regression.measure(run, labels)}
            for size, run in zip(sizes, runs, strict=True)
        ],
        "labels_needed": sizes[first_enough] if learns else None,
        "forecast": _forecast(np.array(sizes), errors) if learns and len(sizes) >= 4 else [],
    }


def _forecast(sizes: Array, errors: Array) -> list[dict[str, float]]:
    """Fit error = floor + scale / size^power, giving larger sizes more weight."""
    from scipy.optimize import nnls

    weights = np.sqrt(sizes / sizes[-1])

    def fit(power: float) -> tuple[float, float, Array]:
        terms = np.column_stack([np.ones(len(sizes)), (sizes / sizes[-1]) ** -power])
        coefficients, residual = nnls(terms * weights[:, None], errors * weights)
        return residual, power, coefficients

    _, power, (_, scale) = min(map(fit, np.linspace(0.1, 1, 19)), key=lambda fitted: fitted[0])
    return [
        {"labels": int(sizes[-1] * times), "mae": float(errors[-1] - scale * (1 - times**-power))}
        for times in (2, 4)
    ]
