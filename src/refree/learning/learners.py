"""The learners by name: mostly a regressor, alone or after feature selection, PLS or both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from refree._util.arrays import Array, ratio
from refree._util.schema import require
from refree._util.storage import stored
from refree.learning.boosting import boosting_axes, fit_boosting
from refree.learning.feature_table import FeatureTable
from refree.learning.grades import GradeLearner
from refree.learning.projection import MOST_COMPONENTS, Projection, TrainingSet
from refree.learning.ridge import fit_ridge
from refree.learning.search import Axis, Settings
from refree.learning.svr import fit_svr, svr_axes
from refree.learning.wording import WordingLearner


class Fitted(Protocol):
    @property
    def dimensions(self) -> int: ...

    def predict(self, table: FeatureTable) -> Array: ...

    def accepts_features(self, columns: int, *, with_terms: bool) -> bool:
        """Tell whether it can read such a table. Asked of a loaded model."""


class Learner(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def search_rows(self) -> int:
        """Its settings are searched on a sample of this size."""

    def axes(self, rows: int, columns: int, ridge_error: float) -> dict[str, Axis]:
        """Its settings' ranges; ridge's error is in standard deviations of the labels."""

    def fit(self, data: TrainingSet, settings: Settings, seed: int) -> Fitted: ...


class Predictor(Protocol):
    def predict(self, matrix: Array) -> Array: ...

    def accepts(self, columns: int) -> bool:
        """Tell whether it can read a matrix this wide. Asked of a loaded model."""


@dataclass(frozen=True)
class Regressor:
    fit: Callable[..., Predictor]
    axes: Callable[[int, float], dict[str, Axis]]
    search_rows: int


_REGRESSORS = {
    "ridge": Regressor(fit_ridge, lambda rows, ridge_error: {}, 6000),
    "svr": Regressor(fit_svr, svr_axes, 3000),
    "boosting": Regressor(fit_boosting, boosting_axes, 6000),
}


@stored("pipeline")
@dataclass(frozen=True)
class Pipeline:
    projection: Projection
    predictor: Predictor

    def validate(self) -> None:
        require(self.predictor.accepts(self.dimensions), "a learner does not fit its projection")

    def accepts_features(self, columns: int, *, with_terms: bool) -> bool:
        return self.projection.accepts(columns)

    @property
    def dimensions(self) -> int:
        return self.projection.dimensions

    def predict(self, table: FeatureTable) -> Array:
        return self.predictor.predict(self.projection(table.matrix))


@dataclass(frozen=True)
class ColumnLearner:
    name: str
    regressor: Regressor
    selects: bool
    rotates: bool

    @property
    def search_rows(self) -> int:
        return self.regressor.search_rows

    def axes(self, rows: int, columns: int, ridge_error: float) -> dict[str, Axis]:
        axes = {}
        if self.selects:
            axes["columns"] = Axis((16, 32, 64, 128), 2, 1, columns, whole=True)
        if self.rotates:
            most = min(columns, MOST_COMPONENTS)
            axes["components"] = Axis((4, 8, 16), 2, 1, most, whole=True)
        return axes | self.regressor.axes(rows, ridge_error)

    def fit(self, data: TrainingSet, settings: Settings, seed: int) -> Pipeline:
        return self.fit_to(data.labels, data, settings, seed)

    def fit_to(self, labels: Array, data: TrainingSet, settings: Settings, seed: int) -> Pipeline:
        own = dict(settings)
        columns = int(own.pop("columns")) if "columns" in own else None
        components = int(own.pop("components")) if "components" in own else None
        projection = data.projection(columns, components)
        matrix = projection(data.matrix)
        if not matrix.size:
            # With no informative column, ridge predicts the mean.
            return Pipeline(projection, fit_ridge(matrix, labels))
        return Pipeline(projection, self.regressor.fit(matrix, labels, seed, **own))


@stored("corrected")
@dataclass(frozen=True)
class Corrected:
    """A pretrained model's score mapped to the labels' scale, plus a model of its residuals."""

    column: int
    slope: float
    intercept: float
    correction: Pipeline | None = None

    def accepts_features(self, columns: int, *, with_terms: bool) -> bool:
        if self.correction and not self.correction.projection.accepts(columns):
            return False
        return 0 <= self.column < columns

    @property
    def dimensions(self) -> int:
        return self.correction.dimensions if self.correction else 1

    def predict(self, table: FeatureTable) -> Array:
        line = table.matrix[:, self.column].astype(np.float64) * self.slope + self.intercept
        return line + self.correction.predict(table) if self.correction else line


@dataclass(frozen=True)
class PriorLearner:
    """Corrects a pretrained score. With few labels the correction is small, so little is lost."""

    name: str
    corrector: ColumnLearner | None

    @property
    def search_rows(self) -> int:
        return (self.corrector or COLUMN_LEARNERS["ridge"]).search_rows

    def axes(self, rows: int, columns: int, ridge_error: float) -> dict[str, Axis]:
        return self.corrector.axes(rows, columns, ridge_error) if self.corrector else {}

    def fit(self, data: TrainingSet, settings: Settings, seed: int) -> Corrected:
        assert data.prior is not None
        scores = data.matrix[:, data.prior].astype(np.float64)
        slope = float(ratio(np.cov(scores, data.labels, bias=True)[0, 1], scores.var()))
        errors = data.labels - slope * scores
        correction = None
        if self.corrector:
            correction = self.corrector.fit_to(errors - errors.mean(), data, settings, seed)
        return Corrected(data.prior, slope, float(errors.mean()), correction)


COLUMN_LEARNERS = {
    prefix + name: ColumnLearner(prefix + name, regressor, "fs" in prefix, "pls" in prefix)
    for name, regressor in _REGRESSORS.items()
    for prefix in (("",) if name == "boosting" else ("", "fs-", "pls-", "fs+pls-"))
}
PRIOR_LEARNERS = {
    name: PriorLearner(name, COLUMN_LEARNERS.get(name.partition("+")[2]))
    for name in ("prior", "prior+ridge", "prior+svr")
}
GRADE_LEARNERS = {
    name: GradeLearner(name, COLUMN_LEARNERS["svr"], threshold, rounds=name.endswith("-r"))
    for name, threshold in (
        ("svr-r", None),
        ("lr+svr", 0),
        ("lr+svr-r", 0),
        ("lr0.5+svr", 0.5),
        ("lr0.5+svr-r", 0.5),
    )
}
LEARNERS: dict[str, Learner] = {
    **COLUMN_LEARNERS,
    **PRIOR_LEARNERS,
    **GRADE_LEARNERS,
    "wording": WordingLearner(),
}
