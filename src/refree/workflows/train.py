"""Train a model on labelled rows."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from refree._util.keywords import checked_keywords
from refree.checks.score_caps import rules_borne_out
from refree.errors import InputError
from refree.formats.file_guard import remembering_inputs
from refree.formats.inputs import Data
from refree.learning.estimator import fit_estimator
from refree.learning.splits import LEAST_CALIBRATION_ROWS, calibration_rows
from refree.model.model import Model
from refree.options import TrainingOptions
from refree.records import in_batches
from refree.text.fingerprints import pair_hashes
from refree.text.languages import parse_languages
from refree.trainer.features import prepare_features
from refree.trainer.inputs import TrainingInputs


@checked_keywords
@remembering_inputs
def train(data: Data, **options: Unpack[TrainingOptions]) -> Model:
    """Fit a recipe, choosing its learner by cross-validation.

    `data` is a file or a list of files, a data frame, dicts, or (source, target, label) tuples.
    `refree.options.TrainingOptions` describes the keywords.
    """
    inputs = TrainingInputs.of(data, options)
    task, recipe = inputs.task, inputs.recipe
    langs = options.get("langs")
    languages = "-".join(parse_languages(langs)) if langs else None
    labelled = inputs.labelled(data)
    calibration = calibration_rows(labelled.groups, inputs.seed)
    if calibration.sum() < LEAST_CALIBRATION_ROWS:
        raise InputError(
            f"too few groups: the rows fall into {labelled.groups.max() + 1}, and rows that share "
            "a source or a --group always stay together. Label more sources, or leave out --group."
        )
    extractor, table, corpus_report = prepare_features(
        labelled, calibration, inputs.resource_inputs(), recipe, inputs.seed, inputs.threads
    )
    lower_is_better = options.get("lower_is_better")
    if lower_is_better is None:
        lower_is_better = labelled.edit_rates
    estimator, report, out_of_fold = fit_estimator(
        table,
        list(extractor.columns),
        labelled.labels,
        labelled.groups,
        calibration,
        task.scale_of(labelled.labels, lower_is_better),
        recipe.tuning,
        seed=inputs.seed,
        threads=inputs.threads,
    )
    training = {"rows": len(table), "seed": inputs.seed, "corpus": corpus_report, **report}
    total_error = task.fit_total_error(labelled, out_of_fold)
    if total_error is not None:
        training["measure"] = labelled.measure
    model = Model(
        task.name,
        recipe.name,
        languages,
        labelled.label,
        replace(extractor, with_terms=estimator.ensemble.reads_terms),
        estimator,
        training,
        total_error=total_error,
        trained_on=np.unique(pair_hashes(labelled.segments)),
    )
    batches = in_batches(enumerate(labelled.segments))
    verdicts = [verdict for _, batch in batches for verdict in model.review(batch)]
    rules = rules_borne_out(verdicts, labelled.labels, model.scale, task.checks)
    return replace(model, rules=rules)
