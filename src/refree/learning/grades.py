"""Learners for labels that are a few grades: rounded SVR, and logistic regression before SVR."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import FloatMatrix, Floats, require
from refree._util.storage import stored
from refree.learning.feature_table import FeatureTable
from refree.learning.projection import TrainingSet
from refree.learning.search import Axis, Settings

if TYPE_CHECKING:
    from refree.learning.learners import ColumnLearner, Pipeline

_MOST_GRADES = 10


def grades_of(labels: Array) -> Array:
    """Return the distinct labels if few, else 3 to 10 whole numbers, else each third's median."""
    distinct = np.unique(labels)
    whole = np.unique(np.round(labels))
    if len(distinct) <= _MOST_GRADES:
        return distinct
    is_graded = 3 <= len(whole) <= _MOST_GRADES and np.std(labels) > 0.5
    return whole if is_graded else np.unique(np.quantile(labels, [1 / 6, 1 / 2, 5 / 6]))


def nearest_grade(values: Array, grades: Array) -> Array:
    return grades[np.searchsorted((grades[1:] + grades[:-1]) / 2, values)]


@stored("graded")
@dataclass(frozen=True)
class Graded:
    """Predicts a grade if only its decision value is above 0, and otherwise uses the fallback."""

    fallback: "Pipeline"
    grades: Floats
    weights: FloatMatrix
    """Of shape (column, grade), with a last row for the intercepts less the threshold."""
    rounds: bool

    def validate(self) -> None:
        require(
            len(self.grades) > 0 and self.weights.shape == (self.dimensions + 1, len(self.grades)),
            "a classifier's weights do not fit its grades",
        )

    def accepts_features(self, columns: int, *, with_terms: bool) -> bool:
        return self.fallback.projection.accepts(columns)

    @property
    def dimensions(self) -> int:
        return self.fallback.dimensions

    def predict(self, table: FeatureTable) -> Array:
        matrix = self.fallback.projection(table.matrix)
        scores = self.fallback.predictor.predict(matrix)
        scores = nearest_grade(scores, self.grades) if self.rounds else scores
        passes = matrix @ self.weights[:-1] + self.weights[-1] > 0
        return np.where(passes.sum(axis=1) == 1, self.grades[passes.argmax(axis=1)], scores)


@dataclass(frozen=True)
class GradeLearner:
    name: str
    fallback: "ColumnLearner"
    threshold: float | None
    """None for no logistic regression."""
    rounds: bool

    @property
    def search_rows(self) -> int:
        return self.fallback.search_rows

    def axes(self, rows: int, columns: int, ridge_error: float) -> dict[str, Axis]:
        axes = self.fallback.axes(rows, columns, ridge_error)
        if self.threshold is not None:
            axes["lr_c"] = Axis((0.01, 0.1, 1), 10, 1e-4, 100)
        return axes

    def fit(self, data: TrainingSet, settings: Settings, seed: int) -> Graded:
        own = dict(settings)
        grades = grades_of(data.labels)
        c = own.pop("lr_c", 1)
        weights = np.zeros((data.scaling.dimensions + 1, len(grades)))
        if self.threshold is not None and data.scaling.dimensions and len(grades) > 1:
            weights += data.cached_fit(_one_versus_rest, c)
            weights[-1] -= self.threshold
        return Graded(self.fallback.fit(data, own, seed), grades, weights, self.rounds)


def _one_versus_rest(data: TrainingSet, c: float) -> Array:
    from sklearn.linear_model import LogisticRegression

    matrix = data.scaling(data.matrix)
    grades = grades_of(data.labels)
    classes = nearest_grade(data.labels, grades)
    weights = np.zeros((matrix.shape[1] + 1, len(grades)))
    for column, grade in enumerate(grades):
        weights[-1, column] = -1
        if 0 < (classes == grade).mean() < 1:
            model = LogisticRegression(C=c, solver="newton-cholesky").fit(matrix, classes == grade)
            weights[:, column] = *model.coef_[0], model.intercept_[0]
    return weights
