"""Support vector regression with a radial basis kernel."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import FloatMatrix, Floats, require
from refree._util.storage import stored
from refree.learning.search import Axis

# The kernel matrix grows with the square of the rows; past this, SVR learns from a sample.
MOST_ROWS = 5000
_PREDICTED_AT_ONCE = 500


@stored("kernel-machine")
@dataclass(frozen=True)
class KernelMachine:
    vectors: FloatMatrix
    weights: Floats
    gamma: float
    intercept: float

    def validate(self) -> None:
        require(
            len(self.vectors) == len(self.weights) and self.gamma > 0,
            "the support vectors do not fit their weights",
        )

    def accepts(self, columns: int) -> bool:
        return self.vectors.shape[1] == columns

    def predict(self, matrix: Array) -> Array:
        blocks = np.array_split(matrix, len(matrix) // _PREDICTED_AT_ONCE + 1)
        sums = [_radial(block, self._exact, self.gamma) @ self.weights for block in blocks]
        return np.concatenate(sums) + self.intercept

    @cached_property
    def _exact(self) -> Array:
        return self.vectors.astype(np.float64)


def svr_axes(rows: int, ridge_error: float) -> dict[str, Axis]:
    """Return ranges around the RTM papers' C = 3 and ε = 3σ sqrt(ln n / n), σ being ridge's RMSE.

    C, ε and σ are in standard deviations of the labels; γ is per unit of total feature variance.
    """
    epsilon = 3 * ridge_error * math.sqrt(math.log(rows) / rows)
    return {
        "gamma": Axis((0.04, 0.12, 0.36, 1.08), 3, 1e-4, 100),
        "c": Axis((1 / 3, 1, 3, 9), 3, 1e-3, 1000),
        "epsilon": Axis((epsilon, 2 * epsilon, 4 * epsilon), 2, 1e-3, 1.5),
    }


def fit_svr(
    matrix: Array, labels: Array, seed: int = 0, *, gamma: float, c: float, epsilon: float
) -> KernelMachine:
    from sklearn.svm import SVR

    if len(matrix) > MOST_ROWS:
        rows = np.random.default_rng(seed).choice(len(matrix), MOST_ROWS, replace=False)
        matrix, labels = matrix[rows], labels[rows]
    gamma /= float(matrix.var(axis=0).sum()) or 1
    deviation = float(labels.std()) or 1
    # BLAS fills the whole kernel matrix many times faster than libsvm computes its rows.
    machine = SVR(kernel="precomputed", C=c, epsilon=epsilon, tol=0.01, cache_size=100)
    machine.fit(_radial(matrix, matrix, gamma), labels / deviation)
    vectors = matrix[machine.support_].astype(np.float32)
    intercept = float(machine.intercept_[0] * deviation)
    return KernelMachine(vectors, machine.dual_coef_[0] * deviation, gamma, intercept)


def _radial(rows: Array, columns: Array, gamma: float) -> Array:
    exponents = (2 * gamma * rows) @ columns.T
    exponents -= gamma * np.einsum("ij,ij->i", rows, rows)[:, None]
    exponents -= gamma * np.einsum("ij,ij->i", columns, columns)
    return np.exp(exponents, out=exponents)
