"""The parts of a model's `training` report that refree reads back, for checking at load."""

import json
from numbers import Real
from typing import Any, Literal, NotRequired, TypedDict

from refree._util.schema import check_type

_Metric = Real | None
_Metrics = dict[str, _Metric]


class _Member(TypedDict):
    learner: str
    weight: float
    dimensions: int


class _Candidate(TypedDict):
    learner: str
    pearson: NotRequired[_Metric]
    spearman: NotRequired[_Metric]
    mae: NotRequired[_Metric]
    rmse: NotRequired[_Metric]
    rae: NotRequired[_Metric]
    mraer: NotRequired[_Metric]


class _TopFeature(TypedDict):
    name: str
    pearson: _Metric


class _Corpus(TypedDict):
    interpretants: int
    bigram_coverage: dict[Literal["source", "target"], Real]
    task_sentences_kept_out: int


class _Trained(TypedDict):
    rows: int
    folds: int
    tuning_rows: int
    calibration_rows: int
    columns: int
    informative_columns: int
    corpus: _Corpus | None
    members: tuple[_Member, ...]
    candidates: tuple[_Candidate, ...]
    cross_validated: _Metrics
    predicting_the_mean: _Metrics
    held_out: _Metrics
    top_features: tuple[_TopFeature, ...]
    measure: NotRequired[str | None]


class _Pretrained(TypedDict):
    rows: int
    calibrated_pairs: tuple[str, ...]
    languages: tuple[str, ...]
    data: str
    licence: str
    measure: NotRequired[str | None]


def check_training_report(report: dict[str, Any]) -> None:
    """Raise ValueError or TypeError unless `refree info` can show the report."""
    check_type(report, _Pretrained if "calibrated_pairs" in report else _Trained, "model.training")
    json.dumps(report)
