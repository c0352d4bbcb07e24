"""The learners by name: mostly a regressor, alone or after feature selection, PLS or both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from refree.arrays import Array
from refree.feature_table import FeatureTable
from refree.learning.boosting import boosting_axes, fit_boosting
from refree.learning.projection import MOST_COMPONENTS, Projection, TrainingSet
from refree.learning.ridge import fit_ridge
from refree.learning.search import Axis, Settings
from refree.learning.svr import fit_svr, svr_axes
from refree.learning.wording import WordingLearner
from refree.storage import stored


class Fitted(Protocol):
    @property
    def dimensions(self) -> int: ...

    def predict(self, table: FeatureTable) -> Array: ...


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
        own = dict(settings)
        sizes = (own.pop(name, None) for name in ("columns", "components"))
        projection = data.projection(*(None if size is None else int(size) for size in sizes))
        matrix = projection(data.matrix)
        # With no informative column, ridge predicts the mean.
        fitted = self.regressor.fit(matrix, data.labels, seed, **own) if matrix.size else None
        return Pipeline(projection, fitted or fit_ridge(matrix, data.labels))


COLUMN_LEARNERS = {
    prefix + name: ColumnLearner(prefix + name, regressor, "fs" in prefix, "pls" in prefix)
    for name, regressor in _REGRESSORS.items()
    for prefix in (("",) if name == "boosting" else ("", "fs-", "pls-", "fs+pls-"))
}
LEARNERS: dict[str, Learner] = {**COLUMN_LEARNERS, "wording": WordingLearner()}
