"""Cross-validate learners, and search their settings by it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar
from refree._util.threads import map_in_order
from refree.learning.boosting import can_boost
from refree.learning.feature_table import FeatureTable
from refree.learning.learners import COLUMN_LEARNERS, LEARNERS, PRIOR_LEARNERS, Learner
from refree.learning.projection import TrainingSet
from refree.learning.search import Settings, search
from refree.learning.splits import assign_folds, sample_for_folds, sample_groups
from refree.metrics import regression

CRITERIA = ("rmse", "mae")


@dataclass(frozen=True)
class Tuning:
    """How a learner is chosen."""

    learners: Sequence[str] = tuple(COLUMN_LEARNERS)
    stack: bool = True
    folds: int = 5
    criterion: str = "rmse"
    grid: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """The values to try first for a setting, in place of the learner's own."""
    widen: bool = True

    @property
    def reads_terms(self) -> bool:
        return "wording" in self.learners


@dataclass(frozen=True)
class Candidate:
    """A learner with its best settings, and its prediction for each row while held out."""

    learner: Learner
    settings: Settings
    tried: int
    predictions: Array


class Validation:
    """Rows in folds. Each fold keeps what it has learned about scaling and selection."""

    def __init__(
        self,
        table: FeatureTable,
        labels: Array,
        groups: Array,
        tuning: Tuning,
        *,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.table, self.labels, self.groups = table, labels, groups
        self.tuning, self.seed, self.threads = tuning, seed, threads
        self.folds = assign_folds(groups, tuning.folds, seed)
        self._sets = [TrainingSet(table, labels, ~held) for held in self.held_out()]
        self._samples: dict[int, Validation] = {}
        self._predictions: dict[tuple[object, ...], Array] = {}

    def held_out(self) -> list[Array]:
        return [self.folds == fold for fold in range(self.folds.max() + 1)]

    def error(self, predictions: Array) -> float:
        return regression.METRICS[self.tuning.criterion](predictions, self.labels)

    def predict_mean(self) -> Array:
        return np.array([data.labels.mean() for data in self._sets])[self.folds]

    def predict(self, learner: Learner, settings: Settings, rows: int | None = None) -> Array:
        """Predict each row from the other folds, or from a sample of `rows` of them."""

        def one_fold(fold: int) -> Array:
            data = self._sets[fold]
            if rows is not None:
                others = np.flatnonzero(self.folds != fold)
                sample = others[sample_groups(self.groups[others], rows, self.seed + fold)]
                data = TrainingSet(self.table, self.labels, sample)
            return learner.fit(data, settings, self.seed).predict(self.table[self.folds == fold])

        key = (learner.name, rows or 0, *settings.values())
        if key not in self._predictions:
            predictions = np.empty(len(self.labels))
            parts = map_in_order(one_fold, range(len(self._sets)), self.threads)
            for held, part in zip(self.held_out(), parts, strict=True):
                predictions[held] = part
            self._predictions[key] = predictions.clip(self.labels.min(), self.labels.max())
        return self._predictions[key]

    def candidates(self) -> list[Candidate]:
        """Tune each learner, best first."""
        names = [name for name in self.tuning.learners if _can_run(name, self.table)] or ["ridge"]
        found = [self._tune(LEARNERS[name]) for name in bar("Tuning", names, unit="learners")]
        return sorted(found, key=lambda candidate: self.error(candidate.predictions))

    def _tune(self, learner: Learner) -> Candidate:
        sample = self._sample(learner.search_rows)
        columns = max(1, sample._sets[0].scaling.dimensions)
        axes = learner.axes(len(sample.labels), columns, self._ridge_error)
        for name in axes.keys() & self.tuning.grid.keys():
            axes[name] = replace(axes[name], values=tuple(self.tuning.grid[name]))
        with bar(learner.name, unit="settings") as progress:

            def error_of(settings: Settings) -> float:
                progress.update()
                return sample.error(sample.predict(learner, settings))

            settings, tried = search(axes, error_of, widen=self.tuning.widen)
        return Candidate(learner, settings, tried, self.predict(learner, settings))

    def _sample(self, size: int) -> "Validation":
        rows = sample_for_folds(self.groups, size, self.tuning.folds, self.seed)
        if len(rows) == len(self.labels):
            return self
        if size not in self._samples:
            self._samples[size] = Validation(
                self.table[rows],
                self.labels[rows],
                self.groups[rows],
                self.tuning,
                seed=self.seed,
                threads=self.threads,
            )
        return self._samples[size]

    @cached_property
    def _ridge_error(self) -> float:
        error = regression.rmse(self.predict(LEARNERS["ridge"], {}), self.labels)
        return error / (float(self.labels.std()) or 1)


def _can_run(name: str, table: FeatureTable) -> bool:
    if name == "boosting":
        return can_boost()
    return name not in PRIOR_LEARNERS or table.prior is not None
