"""Choose, fit and calibrate the predictor of a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import damaged_model, require
from refree._util.storage import stored
from refree._util.threads import map_in_order, one_blas_thread
from refree.errors import InputError
from refree.learning.feature_table import FeatureTable
from refree.learning.intervals import Intervals, QuantileIntervals, fit_intervals
from refree.learning.learners import Fitted
from refree.learning.projection import TrainingSet
from refree.learning.ridge import Linear
from refree.learning.splits import sample_for_folds
from refree.learning.stacking import Stack, choose_stack
from refree.learning.validation import Candidate, Tuning, Validation
from refree.learning.wording import Wording
from refree.metrics.regression import ERRORS, measure, pearson
from refree.scale import Scale

MOST_VALIDATED_ROWS = 25_000
"""Enough to choose among learners. Those that are chosen then learn from every row."""
_TOP_FEATURES = 10


@stored("ensemble")
@dataclass(frozen=True)
class Ensemble:
    """One fitted learner, or a blend of several. Scores stay within the training labels' range."""

    members: tuple[Fitted, ...]
    blend: Linear
    scale: Scale

    def validate(self) -> None:
        require(
            self.members and self.blend.accepts(len(self.members)),
            "the blend does not fit its learners",
        )

    @property
    def reads_terms(self) -> bool:
        return any(isinstance(member, Wording) for member in self.members)

    def predict(self, table: FeatureTable) -> Array:
        columns = np.column_stack([member.predict(table) for member in self.members])
        return self.scale.clip(self.blend.predict(self.scale.clip(columns)))


@stored("estimator")
@dataclass(frozen=True)
class Estimator:
    ensemble: Ensemble
    intervals: Intervals | QuantileIntervals

    def accepts_features(self, columns: int, *, with_terms: bool) -> bool:
        return self.intervals.accepts_features(columns) and all(
            member.accepts_features(columns, with_terms=with_terms)
            for member in self.ensemble.members
        )

    def predict(self, table: FeatureTable) -> tuple[Array, Array, Array]:
        """Return scores and the ends of their 90% intervals."""
        scores, scale = self.ensemble.predict(table), self.ensemble.scale
        low, high = self.intervals.bounds(table.matrix, scores)
        if np.isnan(low + high).any():
            raise damaged_model("its scores are not numbers")
        return scores, scale.clip(low), scale.clip(high)


def fit_estimator(
    table: FeatureTable,
    names: list[str],
    labels: Array,
    groups: Array,
    calibration: Array,
    scale: Scale,
    tuning: Tuning,
    *,
    seed: int = 0,
    threads: int | None = None,
) -> tuple[Estimator, dict[str, Any], Array]:
    """Return the estimator, a report of how it was chosen, and each row's score while held out.

    Rows marked in `calibration` take no part in the choice. They set the intervals' width against
    a fit without them, and then join the final fit. A row that was never held out scores NaN.
    """

    def fit(stack: Stack, data: TrainingSet) -> Ensemble:
        def member(candidate: Candidate) -> Fitted:
            return candidate.learner.fit(data, candidate.settings, seed)

        # Members share the rows' projections, so those are made before the threads start.
        _ = data.ranking
        return Ensemble(tuple(map_in_order(member, stack.members, threads)), stack.blend, scale)

    with one_blas_thread():
        everything = TrainingSet(table, labels, np.ones_like(calibration))
        if not everything.scaling.dimensions:
            raise InputError(
                "every feature is the same in all rows, so there is nothing to learn from. "
                "Check that the source and target columns hold the texts."
            )
        rest = np.flatnonzero(~calibration)
        rows = rest[sample_for_folds(groups[rest], MOST_VALIDATED_ROWS, tuning.folds, seed)]
        tuned = TrainingSet(table, labels, rows)
        validation = Validation(
            table[rows], tuned.labels, groups[rows], tuning, seed=seed, threads=threads
        )
        candidates = validation.candidates()
        stack = choose_stack(candidates, validation)
        folds, mean = len(validation.held_out()), validation.predict_mean()
        # The folds' copies of the rows would otherwise stay through the largest fits.
        del validation
        uncalibrated = tuned if len(rows) == len(rest) else TrainingSet(table, labels, rest)
        held_out = fit(stack, uncalibrated).predict(table[calibration])
        intervals = fit_intervals(tuned.scaling, tuned.matrix, stack.predictions, tuned.labels)
        intervals = intervals.calibrated(table.matrix[calibration], held_out, labels[calibration])
        ensemble = fit(stack, everything)

    best_columns = everything.scaling.columns[everything.ranking[:_TOP_FEATURES]]
    report = {
        "folds": folds,
        "criterion": tuning.criterion,
        "tuning_rows": len(tuned.labels),
        "calibration_rows": int(calibration.sum()),
        "columns": len(names),
        "informative_columns": everything.scaling.dimensions,
        "members": [
            {"learner": chosen.learner.name, "weight": weight, "dimensions": fitted.dimensions}
            for chosen, weight, fitted in zip(
                stack.members, stack.blend.weights.tolist(), ensemble.members, strict=True
            )
        ],
        "cross_validated": measure(stack.predictions, tuned.labels),
        "predicting_the_mean": measure(mean, tuned.labels, ERRORS),
        "held_out": measure(held_out, labels[calibration]),
        "candidates": [
            {
                "learner": candidate.learner.name,
                "settings": candidate.settings,
                "settings_tried": candidate.tried,
                **measure(candidate.predictions, tuned.labels),
            }
            for candidate in candidates
        ],
        "top_features": [
            {"name": names[column], "pearson": pearson(table.matrix[:, column], labels)}
            for column in best_columns
        ],
    }
    unseen = np.full(len(labels), np.nan)
    unseen[calibration], unseen[rows] = held_out, stack.predictions
    return Estimator(ensemble, intervals), report, unseen
