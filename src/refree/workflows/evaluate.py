"""Compare a model's scores, or a column of predictions, with labels."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar, note
from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.formats.treebanks.parses import ALREADY_READ, ParseReading, holds_trees
from refree.metrics import regression
from refree.metrics.parse_scores import judge, with_labels
from refree.metrics.post_edit_scores import with_edit_rates
from refree.model.model import Model, load
from refree.resources.treebank import TREEBANK
from refree.scale import Scale
from refree.tasks import PARSING, TRANSLATION
from refree.text.fingerprints import fingerprints
from refree.trainer.labelled_rows import holds_edit_rates, refuse_total_row


def evaluate(
    data: Data,
    model: Model | PathLike | None = None,
    *,
    predicted: str | None = None,
    label: str | None = None,
    gold: Data | None = None,
    gold_column: str | None = None,
    measure: str | None = None,
    prm: PathLike | None = None,
    lower_is_better: bool | None = None,
    langs: str | None = None,
    device: str = "cpu",
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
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
    is_parses = loaded is None and holds_trees(data, PARSING.reading(reading))
    how = (loaded or (PARSING if is_parses else TRANSLATION)).reading(reading)
    has_gold, early = gold is not None or gold_column is not None, list[Row]()
    if has_gold and isinstance(how, ParseReading):
        measure = measure or (loaded and loaded.training["measure"]) or None
        judged = judge(data, gold, how, gold_column=gold_column, measure=measure, prm=prm)
        data, label = with_labels(judged, "label"), "label"
        reading |= ALREADY_READ
    elif measure or prm:
        raise InputError("--measure and --prm are for parses with --gold trees. Leave them out.")
    elif has_gold:
        data, label = with_edit_rates(data, gold, how, gold_column), "hter"
    if loaded is None:
        label, scale, predicted = label or "label", None, str(predicted)
        rows = _remembering(how.table(data, label, predicted), early)
        values = [(row.number(label), row.number(predicted, required=False)) for row in rows]
    else:
        label, scale = label or loaded.label, loaded.scale
        rows = how.table(data, *how.text_columns, label)
        scored = loaded.score_rows(
            _remembering(rows, early), langs=langs, threads=threads, device=device, **reading
        )
        values = [
            (row.number(label), estimate.score, estimate.low, estimate.high)
            for row, estimate in bar("Scoring", scored, unit="rows")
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
    score_sign = label_sign if scale is None else -1 if scale.lower_is_better else 1
    gold, mean = label_sign * labels, scale.mean if scale else float(labels.mean())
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
