"""Bayesian ridge regression, which sets its own penalty from the data."""

from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Floats
from refree._util.storage import stored


@stored("linear")
@dataclass(frozen=True)
class Linear:
    weights: Floats
    intercept: float

    def accepts(self, columns: int) -> bool:
        return len(self.weights) == columns

    def predict(self, matrix: Array) -> Array:
        return matrix @ self.weights + self.intercept


def fit_ridge(matrix: Array, labels: Array, seed: int = 0) -> Linear:
    from sklearn.linear_model import BayesianRidge

    deviation = labels.std()
    if not matrix.shape[1] or not deviation:
        return Linear(np.zeros(matrix.shape[1]), float(labels.mean()))
    # Its priors and tolerance are absolute, so the labels' unit must not matter.
    model = BayesianRidge().fit(matrix, labels / deviation)
    return Linear(model.coef_ * deviation, float(model.intercept_ * deviation))
