"""Compare a model's scores, or a column of predictions, with labels."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from refree._util.arrays import Array
from refree._util.keywords import checked_keywords
from refree._util.progress import bar, note
from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.metrics import regression
from refree.metrics.gold import Gold
from refree.model.model import Model, load
from refree.model.scoring import Scorer
from refree.options import EvaluationOptions
from refree.resources.treebank import TREEBANK
from refree.scale import Scale
from refree.tasks import (
    DEFAULT_TASK,
    find_task,
    implied_task,
    refuse_foreign_options,
)
from refree.tasks.labelled_rows import holds_edit_rates, refuse_total_row
from refree.text.fingerprints import fingerprints


@checked_keywords
def evaluate(
    data: Data,
    model: Model | PathLike | None = None,
    *,
    predicted: str | None = None,
    label: str | None = None,
    gold: Data | None = None,
    lower_is_better: bool | None = None,
    seed: int = 0,
    **options: Unpack[EvaluationOptions],
) -> dict[str, Any]:
    """Return every metric with its 95% bootstrap interval, and the same for predicting the mean.

    `label` defaults to the column that the model was trained on. With `gold` it is computed:
    HTER from post-edits or, from trees, the `measure`, which is by default the model's.
    `lower_is_better` is about the labels, and defaults to the model's direction if they are on its
    scale. Correlations and DeltaAvg are positive when better rows get better scores. Errors are
    None if scores and labels are on different scales.
    """
    if predicted is not None and model is not None:
        raise InputError("give either a model or --predicted, not both.")
    loaded = None if predicted is not None else load(model)
    task = find_task(loaded.task) if loaded else implied_task(data, options) or DEFAULT_TASK
    standard = Gold.of(gold, options)
    if (standard.measure or standard.prm) and not standard.is_given:
        raise InputError("--measure and --prm are for parses with --gold trees. Leave them out.")
    refuse_foreign_options(task, options)
    early: list[Row] = []
    values: list[tuple[float | None, ...]]
    if loaded is None:
        assert predicted is not None
        scale = None
        label = label or "label"
        reading = task.reading(options)
        if standard.is_given:
            data, label = task.with_true_scores(data, standard, reading)
        rows = _remembering(reading.table(data, label, predicted), early)
        values = [(row.number(label), row.number(predicted, required=False)) for row in rows]
    else:
        scale = loaded.scale
        label = label or loaded.label
        scorer = Scorer.of(loaded, options)
        if standard.is_given:
            standard = replace(standard, measure=standard.measure or loaded.training.get("measure"))
            rows, label = task.with_true_scores(data, standard, scorer.reading)
        else:
            rows = scorer.read(data, label)
        values = [
            (row.number(label), estimate.score, estimate.low, estimate.high)
            for row, estimate in bar(
                "Scoring", scorer.score_rows(_remembering(rows, early)), unit="rows"
            )
        ]
        _say_if_in_treebank(loaded, early)
    table = np.array(values, np.float64).reshape(len(values), -1 if values else 2)
    unscored = np.isnan(table[:, 1])
    if unscored.any():
        note(f"{unscored.sum():,} rows have no score and are left out.")
    if (~unscored).sum() < 2:
        raise InputError("too few rows to evaluate. Give at least 2 with a score and a label.")
    refuse_total_row(table[:, 0], early[0].origin.name)
    if lower_is_better is None:
        inherited = scale is not None and scale.lower_is_better and scale.could_hold(table[:, 0])
        lower_is_better = inherited or holds_edit_rates(label, early)
    return _report(*table[~unscored].T, scale=scale, lower_is_better=lower_is_better, seed=seed)


def _remembering(rows: Iterable[Row], early: list[Row]) -> Iterator[Row]:
    for row in rows:
        if len(early) < 100:
            early.append(row)
        yield row


def _say_if_in_treebank(model: Model, rows: list[Row]) -> None:
    treebank = model.extractor.resources.get(TREEBANK)
    sentences = [row.segment.source for row in rows if row.segment]
    if (
        treebank
        and sentences
        and np.isin(fingerprints(sentences), treebank.fingerprints).mean() > 0.25
    ):
        note("The model's --treebank holds many of these sentences, so the figures are too good.")


def _report(
    labels: Array,
    scores: Array,
    *ends: Array,
    scale: Scale | None,
    lower_is_better: bool,
    seed: int,
) -> dict[str, Any]:
    if scale is None:
        comparable = np.ptp(labels) == 0 or Scale.of(labels, lower_is_better).could_hold(scores)
    else:
        comparable = scale.lower_is_better == lower_is_better and scale.could_hold(labels)
    metrics = regression.METRICS
    if not comparable:
        note("Scores and labels are on different scales, so only their order is compared.")
        metrics = {name: metrics[name] for name in metrics if name not in regression.ERRORS}
    # Turning both so that higher is better changes no error, and gives each ranking its sign.
    label_sign = -1 if lower_is_better else 1
    scores_fall = lower_is_better if scale is None else scale.lower_is_better
    score_sign = -1 if scores_fall else 1
    gold = label_sign * labels
    mean = scale.mean if scale else float(labels.mean())
    constant = np.full(len(labels), score_sign * mean)
    covered = (ends[0] <= labels) & (labels <= ends[1]) if ends and comparable else None
    return {
        "n": len(labels),
        **regression.measure(score_sign * scores, gold, metrics),
        "coverage": None if covered is None else float(covered.mean()),
        "intervals": regression.bootstrap(score_sign * scores, gold, metrics, seed=seed),
        "baseline": {
            "predicts": "the training mean" if scale else "the labels' own mean",
            "mean": mean,
            "n": len(labels),
            **regression.measure(constant, gold, metrics),
        },
    }
