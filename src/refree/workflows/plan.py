"""How many labels are needed: to know the mean score, and to train a predictor."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Unpack, cast

import numpy as np

from refree._util.keywords import checked_keywords
from refree._util.progress import note
from refree._util.threads import one_blas_thread
from refree.formats.inputs import Data, is_path
from refree.formats.rows import Row
from refree.formats.streams import name_of
from refree.learning.learning_curve import learning_curve
from refree.learning.validation import Validation
from refree.metrics.sample_size import half_width, sample_size_table
from refree.options import RecipeOptions, TrainingOptions
from refree.tasks.labelled_rows import checked_labels
from refree.trainer.features import prepare_features, without_label_dependent_families
from refree.trainer.inputs import TrainingInputs

_LEAST_CURVE_ROWS = 50

MEAN_ONLY = (
    "This table concerns the mean score of a set. It does not bound the error on one segment, "
    "and so few labels do not train a predictor."
)


@checked_keywords
def plan(
    data: Data | Sequence[float], *, curve: bool = True, **options: Unpack[RecipeOptions]
) -> dict[str, Any]:
    """Return the RTM paper's Table 1 for these labels and, if rows have texts, a learning curve.

    `data` may be bare numbers.
    """
    inputs = TrainingInputs.of(data, cast(TrainingOptions, options))
    label = inputs.label
    rows = list(inputs.reading.table(data, label))
    name = name_of(data) if is_path(data) else "the data"
    labels = checked_labels([row.number(label) for row in rows], name, label, least=2)
    size = len(labels)
    deviation = float(labels.std(ddof=1))
    spread = float(np.abs(labels - labels.mean()).mean())
    return {
        "n": size,
        "mean": float(labels.mean()),
        "deviation": deviation,
        "mean_absolute_deviation": spread,
        "half_width": half_width(size, deviation),
        "table": [asdict(level) for level in sample_size_table(size, deviation, spread)],
        "note": MEAN_ONLY,
        "learning_curve": _curve(inputs, rows) if curve else None,
    }


def _curve(inputs: TrainingInputs, rows: list[Row]) -> dict[str, Any] | None:
    has_texts = len(rows) >= _LEAST_CURVE_ROWS and inputs.reading.has_texts(rows[0])
    labelled = inputs.labelled(rows) if has_texts else None
    if labelled is None or labelled.groups.max() + 1 < 5:
        note(
            f"A learning curve needs texts: {_LEAST_CURVE_ROWS} rows or more, in 5 groups or more."
        )
        return None
    recipe = without_label_dependent_families(inputs.recipe)
    seed, threads = inputs.seed, inputs.threads
    calibration = np.zeros(len(labelled.labels), bool)
    table = prepare_features(
        labelled, calibration, inputs.resource_inputs(), recipe, seed, threads
    ).table
    with one_blas_thread():
        validation = Validation(
            table, labelled.labels, labelled.groups, recipe.tuning, seed=seed, threads=threads
        )
        return learning_curve(validation)
