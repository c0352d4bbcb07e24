"""How many labels are needed: to know the mean score, and to train a predictor."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from refree._util.progress import note
from refree._util.threads import one_blas_thread
from refree.formats.inputs import Data, is_path
from refree.formats.streams import PathLike, name_of
from refree.learning.curve import learning_curve
from refree.learning.validation import Validation
from refree.metrics.sample_size import half_width, sample_size_table
from refree.model.recipes import Recipe
from refree.trainer.inputs import Job
from refree.trainer.labelled_parses import Truth
from refree.trainer.labelled_rows import checked_labels
from refree.trainer.preparation import prepare_features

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
    treebank: Data | None = None,
    tagged: Mapping[str, PathLike] | Sequence[str] | None = None,
    post_edits: Data | None = None,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """Return the RTM paper's Table 1 for these labels and, if rows have texts, a learning curve.

    `data` may be bare numbers. The other parameters are those of `train`.
    """
    job = Job.of(data, recipe, task, Truth(), treebank, langs, reading)
    # A unit model would have learned from all the labels, at every point of the curve.
    families = tuple(name for name in job.recipe.families if name != "units")
    how, recipe = job.reading, replace(job.recipe, families=families)
    rows = list(how.table(data, label))
    name = name_of(data) if is_path(data) else "the data"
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
    found = map(rows[0].has, (how.source_column, how.target_column) * how.has_text)
    has_texts = size >= _LEAST_CURVE_ROWS and (all if job.task.has_target else any)(found)
    labelled = job.read(rows, label, group, threads)[0] if has_texts else None
    if labelled is None or labelled.groups.max() + 1 < 5:
        note(
            f"A learning curve needs texts: {_LEAST_CURVE_ROWS} rows or more, in 5 groups or more."
        )
        return result
    material = job.material(corpus, swap, langs, tagged, post_edits)
    calibration = np.zeros(len(labelled.labels), bool)
    table = prepare_features(labelled, calibration, material, recipe, seed, threads)[1]
    with one_blas_thread():
        validation = Validation(
            table, labelled.labels, labelled.groups, recipe.tuning, seed=seed, threads=threads
        )
        return result | {"learning_curve": learning_curve(validation)}
