"""Scale a matrix, and reduce it by feature selection or partial least squares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import FloatMatrix, Floats, Integers, require, within
from refree._util.storage import stored
from refree.learning.feature_table import FeatureTable
from refree.learning.term_vectors import TermVectors

# Clipping limits outliers, and keeps a very long segment within the range seen in training.
_CLIPPED_SHARE = 0.002
_SAME_COLUMN = 0.995
_ELIMINATED_SHARE = 0.12
_ELIMINATION_PENALTY = 0.1
MOST_COMPONENTS = 128


@stored("projection")
@dataclass(frozen=True)
class Projection:
    """Picks columns, clips and standardises them and, for PLS, rotates them."""

    columns: Integers
    lows: Floats
    highs: Floats
    means: Floats
    deviations: Floats
    rotation: FloatMatrix | None = None

    def validate(self) -> None:
        parts = self.lows, self.highs, self.means, self.deviations, self.rotation
        require(
            all(part is None or len(part) == len(self.columns) for part in parts)
            and (self.deviations > 0).all(),
            "a projection's arrays do not fit each other",
        )

    def accepts(self, columns: int) -> bool:
        return within(self.columns, 0, columns)

    @property
    def dimensions(self) -> int:
        return len(self.columns) if self.rotation is None else self.rotation.shape[1]

    def __call__(self, matrix: Array) -> Array:
        scaled = matrix.take(self.columns, axis=1).astype(np.float64)
        np.clip(scaled, self.lows, self.highs, out=scaled)
        scaled -= self.means
        scaled /= self.deviations
        return scaled if self.rotation is None else scaled @ self.rotation

    def narrowed(self, kept: Array) -> "Projection":
        parts = self.columns, self.lows, self.highs, self.means, self.deviations
        return Projection(*(part[kept] for part in parts))


class TrainingSet:
    """The rows of one fit, with every projection learned from them and from nothing else."""

    def __init__(self, table: FeatureTable, labels: Array, rows: Array) -> None:
        self._table = table
        self._rows = rows
        self.labels = labels[rows]
        self.prior = table.prior
        self._rotations: dict[int, Array] = {}
        self._fits: dict[Any, Any] = {}

    def cached_fit(self, fit: Callable[["TrainingSet", float], Array], setting: float) -> Array:
        """Fit a part of a learner once, however many of its other settings are tried."""
        if (fit, setting) not in self._fits:
            self._fits[fit, setting] = fit(self, setting)
        return self._fits[fit, setting]

    @property
    def matrix(self) -> Array:
        """The rows, copied on each use so that folds do not each hold their own."""
        return self._table.matrix[self._rows]

    @cached_property
    def term_vectors(self) -> tuple[TermVectors, Any]:
        """The vectoriser learned from the rows' terms, and their vectors."""
        assert self._table.terms is not None
        terms = self._table.terms.take(np.arange(len(self._table))[self._rows])
        vectors = TermVectors.fit(terms)
        return vectors, vectors(terms)

    def projection(self, columns: int | None = None, components: int | None = None) -> Projection:
        """Keep the best `columns` by recursive elimination, then `components` of PLS."""
        projection = self.scaling
        if columns is not None:
            projection = projection.narrowed(np.sort(self.ranking[:columns]))
        if components is None or not projection.dimensions:
            return projection
        known = self._rotations.get(projection.dimensions)
        if known is None or known.shape[1] < min(components, projection.dimensions):
            # Later components leave earlier ones unchanged, so one fit serves many settings.
            known = _pls_rotation(projection(self.matrix), self.labels, max(components, 32))
            self._rotations[projection.dimensions] = known
        return replace(projection, rotation=np.ascontiguousarray(known[:, :components]))

    @cached_property
    def scaling(self) -> Projection:
        """Standardises the columns that vary and do not repeat an earlier one."""
        matrix = self.matrix
        shares = [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE]
        lows, highs = np.quantile(matrix, shares, axis=0, method="nearest").astype(np.float64)
        clipped = np.clip(matrix, lows, highs)
        summary = lows, highs, clipped.mean(axis=0), clipped.std(axis=0)
        varying = Projection(np.arange(len(lows)), *summary).narrowed(lows < highs)
        scaled = varying(matrix)
        alike = np.abs(scaled.T @ scaled) > _SAME_COLUMN * len(scaled)
        kept = np.zeros(varying.dimensions, bool)
        for column in range(len(kept)):
            kept[column] = not (alike[column] & kept).any()
        return varying.narrowed(kept)

    @cached_property
    def ranking(self) -> Array:
        """Indices into `scaling.columns`, best first, by recursive elimination with ridge weights.

        Each round drops a share of what is left, so the best columns are ranked one at a time.
        """
        scaled = self.scaling(self.matrix)
        gram = scaled.T @ scaled
        moments = scaled.T @ (self.labels - self.labels.mean())
        gram[np.diag_indices_from(gram)] += _ELIMINATION_PENALTY * len(scaled)
        ranking = np.arange(len(gram))
        left = len(ranking)
        while left > 1:
            alive = ranking[:left]
            weights = np.linalg.solve(gram[np.ix_(alive, alive)], moments[alive])
            ranking[:left] = alive[np.argsort(-np.abs(weights), kind="stable")]
            left -= max(1, int(left * _ELIMINATED_SHARE))
        return ranking


def _pls_rotation(scaled: Array, labels: Array, components: int) -> Array:
    """Return PLS1's rotation, working on the Gram matrix (Dayal and MacGregor 1997).

    That costs the same for any number of rows. It stops once the labels are fully explained.
    """
    gram = scaled.T @ scaled
    moments = scaled.T @ (labels - labels.mean())
    first = np.linalg.norm(moments)
    rotation, loadings = np.zeros((2, len(gram), min(components, len(gram))))
    for component in range(rotation.shape[1]):
        if np.linalg.norm(moments) <= 1e-9 * first:
            break
        weights = moments / np.linalg.norm(moments)
        earlier = loadings[:, :component].T @ weights
        direction = weights - rotation[:, :component] @ earlier
        rotation[:, component] = direction
        spread = gram @ direction
        loadings[:, component] = spread / (direction @ spread)
        moments = moments - loadings[:, component] * (direction @ moments)
    return rotation
