"""The unit model: the probability that each bracket or arc is right."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Hashes, Integers, require, within
from refree._util.storage import stored
from refree._util.threads import map_in_order
from refree.learning.boosting import Trees, grow_trees
from refree.resources.log_linear import Candidates, LogLinear
from refree.text.keytable import KeyTable
from refree.text.ragged import Ragged

_TREES = 250
_LEAST = 1e-4
_SETTINGS: dict[str, Any] = {
    "objective": "binary",
    "learning_rate": 0.04,
    "num_leaves": 24,
    "feature_fraction": 0.25,
    "lambda_l2": 10,
}


@stored("unit-rater")
@dataclass(frozen=True)
class _Rater:
    """Boosted trees that read the unit features, and a linear model of the unit's contexts."""

    contexts: LogLinear
    trees: Trees

    def validate(self) -> None:
        require(self.contexts.classes == 2, "a unit is either right or wrong")

    def probabilities(self, matrix: Array, keys: Array) -> Array:
        odds = self.trees.predict(np.column_stack([matrix, _rate(self.contexts, keys)]))
        return np.clip(0.5 + np.tanh(odds / 2) / 2, _LEAST, 1 - _LEAST)


@stored("unit-model")
@dataclass(frozen=True)
class UnitModel:
    """A rater for each fold of the training rows, which it has not seen.

    A training sentence goes to its fold's rater, so that no label reaches its own row's features.
    Any other gets the mean of them all.
    """

    raters: tuple[_Rater, ...]
    fingerprints: Hashes
    folds: Integers

    def validate(self) -> None:
        require(
            self.raters
            and len(self.folds) == len(self.fingerprints)
            and within(self.folds, 0, len(self.raters)),
            "the unit model's folds do not fit its classifiers",
        )

    @staticmethod
    def fit(
        right: Ragged,
        matrix: Array,
        keys: Array,
        fingerprints: Array,
        folds: Array,
        seed: int = 0,
        threads: int | None = None,
    ) -> "UnitModel":
        """`right` has 1, 0 or -1 (unknown) for each unit, in a row for each sentence."""
        unit_folds = np.where(right.values < 0, -1, np.repeat(folds, right.lengths))
        every = range(folds.max() + 1)

        def linear(kept: Array) -> LogLinear:
            examples = Candidates.of_keys(keys[kept]), right.values[kept].astype(np.int32)
            return LogLinear.fit(lambda: [examples], 2, 16 * len(examples[1]), passes=2, rate=0.05)

        def rater(fold: int) -> _Rater:
            kept = (unit_folds >= 0) & (unit_folds != fold)
            rated = np.zeros(len(keys), np.float32)
            for inner in set(every) - {fold}:
                held = unit_folds == inner
                rated[held] = _rate(linear(kept & ~held), keys[held])
            inputs = np.column_stack([matrix[kept], rated[kept]])
            settings = _SETTINGS | {"min_data_in_leaf": int(np.clip(len(inputs) / 50, 2, 60))}
            return _Rater(
                linear(kept), grow_trees(inputs, right.values[kept], _TREES, seed, settings)
            )

        distinct, firsts = np.unique(fingerprints, return_index=True)
        return UnitModel(tuple(map_in_order(rater, every, threads)), distinct, folds[firsts])

    def probabilities(self, units: Ragged, matrix: Array, keys: Array, sentences: Array) -> Array:
        """Return each unit's probability of being right, given its sentence's fingerprint."""
        folds = np.repeat(np.append(self.folds, -1)[self._table.find(sentences)], units.lengths)
        sums = np.zeros(len(matrix))
        for fold, rater in enumerate(self.raters):
            own = (folds == fold) | (folds < 0)
            sums[own] += rater.probabilities(matrix[own], keys[own])
        return sums / np.where(folds < 0, len(self.raters), 1)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.fingerprints)


def _rate(contexts: LogLinear, keys: Array) -> Array:
    return contexts.probabilities(Candidates.of_keys(keys))[:, 1]
