"""How many labels are needed: to know the mean score, and to train a predictor."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from refree.formats import Data
from refree.formats.fields import Reading
from refree.formats.streams import PathLike, name_of
from refree.learning.curve import learning_curve
from refree.learning.validation import Validation
from refree.metrics.sample_size import half_width, sample_size_table
from refree.progress import note
from refree.recipes import Recipe, load_recipe
from refree.tasks import find_task
from refree.threads import one_blas_thread
from refree.workflows.labelled import checked_labels, is_path, read_labelled
from refree.workflows.preparation import Material, prepare_features
from refree.workflows.unlabelled import open_corpora

_LEAST_CURVE_ROWS = 50

MEAN_ONLY = (
    "This table concerns the mean score of a set. It does not bound the error on one segment, "
    "and so few labels do not train a predictor."
)


def plan(
    data: Data | Sequence[float],
    *,
    label: str = "label",
    curve: bool = True,
    task: str | None = None,
    recipe: Recipe | PathLike = "auto",
    group: str | None = None,
    langs: str | None = None,
    corpus: Any = None,
    swap: bool = False,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """Return the RTM paper's Table 1 for these labels and, if rows have texts, a learning curve.

    `data` may be bare numbers. The other parameters are those of `train`.
    """
    how, recipe = Reading(**reading), load_recipe(recipe, task)
    rows = list(how.table(data, label))
    name = name_of(data) if is_path(data) else "the data"  # type: ignore[arg-type]
    labels = checked_labels([row.number(label) for row in rows], name, label, least=2)
    size, deviation = len(labels), float(labels.std(ddof=1))
    spread = float(np.abs(labels - labels.mean()).mean())
    result = {
        "n": size,
        "mean": float(labels.mean()),
        "deviation": deviation,
        "mean_absolute_deviation": spread,
        "half_width": half_width(size, deviation),
        "table": [asdict(level) for level in sample_size_table(size, deviation, spread)],
        "note": MEAN_ONLY,
        "learning_curve": None,
    }
    if not curve:
        return result
    has_texts = size >= _LEAST_CURVE_ROWS and all(
        map(rows[0].has, (how.source_column, how.target_column))
    )
    labelled = read_labelled(rows, how, label, group, recipe.columns) if has_texts else None
    if labelled is None or labelled.groups.max() + 1 < 5:
        note(
            f"A learning curve needs texts: {_LEAST_CURVE_ROWS} rows or more, in 5 groups or more."
        )
        return result
    material = Material(open_corpora(corpus, swap, how.encoding), langs)
    steering = np.ones(len(labelled.labels), bool)
    chosen = find_task(recipe.task)
    table = prepare_features(labelled, steering, material, recipe, chosen, seed, threads)[1]
    with one_blas_thread():
        validation = Validation(
            table, labelled.labels, labelled.groups, recipe.tuning, seed=seed, threads=threads
        )
        return result | {"learning_curve": learning_curve(validation)}
