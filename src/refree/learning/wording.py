"""Ridge regression on a segment's terms: it learns which wordings tend to go wrong."""

from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Floats, require
from refree._util.storage import stored
from refree.learning.feature_table import FeatureTable
from refree.learning.projection import TrainingSet
from refree.learning.search import Axis, Settings
from refree.learning.term_vectors import TermVectors


@stored("wording")
@dataclass(frozen=True)
class Wording:
    """The fitted learner."""

    vectors: TermVectors
    weights: Floats
    intercept: float

    def validate(self) -> None:
        require(len(self.weights) == len(self.vectors.keys), "the terms do not fit their weights")

    def accepts_features(self, columns: int, *, with_terms: bool) -> bool:
        return with_terms

    @property
    def dimensions(self) -> int:
        return len(self.weights)

    def predict(self, table: FeatureTable) -> Array:
        assert table.terms is not None
        return self.vectors(table.terms) @ self.weights + self.intercept


class WordingLearner:
    name = "wording"
    # The best penalty depends on how often terms recur, which a sample would understate.
    search_rows = 20_000

    def axes(self, rows: int, columns: int, ridge_error: float) -> dict[str, Axis]:
        return {"penalty": Axis((1, 2, 4), 2, 0.01, 1000)}

    def fit(self, data: TrainingSet, settings: Settings, seed: int) -> Wording:
        from sklearn.linear_model import Ridge

        vectors, matrix = data.term_vectors
        if not matrix.shape[1]:
            return Wording(vectors, np.zeros(0, np.float32), float(data.labels.mean()))
        ridge = Ridge(settings["penalty"], solver="lsqr").fit(matrix, data.labels)
        return Wording(vectors, ridge.coef_.astype(np.float32), float(ridge.intercept_))
