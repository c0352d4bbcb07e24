"""Train a model on labelled rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from refree.bounds import rules_borne_out
from refree.errors import InputError
from refree.formats import Data
from refree.formats.fields import Reading
from refree.formats.streams import PathLike
from refree.learning.estimator import fit_estimator
from refree.learning.splits import LEAST_CALIBRATION_ROWS, calibration_rows
from refree.model import Model
from refree.recipes import Recipe, load_recipe
from refree.scale import Scale
from refree.segment import in_batches
from refree.tasks import find_task
from refree.text.languages import parse_languages
from refree.workflows.labelled import read_labelled
from refree.workflows.labelling import with_edit_rates
from refree.workflows.preparation import Material, prepare_features
from refree.workflows.unlabelled import open_corpora, read_task_text


def train(
    data: Data,
    *,
    label: str = "label",
    gold: Data | None = None,
    lower_is_better: bool | None = None,
    task: str | None = None,
    recipe: Recipe | PathLike = "auto",
    group: str | None = None,
    langs: str | None = None,
    corpus: Any = None,
    swap: bool = False,
    for_text: Data | None = None,
    source_lm: PathLike | None = None,
    target_lm: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> Model:
    """Fit a recipe, choosing its learner by cross-validation.

    Parameters
    ----------
    data
        A file or a list of files, a DataFrame, dicts, or (source, target, label) tuples.
    gold
        A post-edit for each row, from which HTER is computed to serve as the label.
    lower_is_better
        By default true only if the label is, or repeats, a column named `hter` or `ter`.
    task
        `translation` or `similarity`; by default the recipe's.
    group
        A column whose rows stay in one fold, as rows with the same source always do.
    corpus
        A file or a list of files, or pairs or sentences in memory. `swap` exchanges its sides.
    for_text
        Unlabelled text that the model will score, to select interpretants for as well.
    source_lm, target_lm
        ARPA files to use in place of the forward language models.
    **reading
        The fields of `Reading`, such as `source_column`.
    """
    recipe, how = load_recipe(recipe, task), Reading(**reading)
    chosen = find_task(recipe.task)
    languages = "-".join(parse_languages(langs)) if langs else None
    if gold is not None:
        data, label = with_edit_rates(data, gold, how), "hter"
    labelled = read_labelled(data, how, label, group, recipe.columns)
    calibration = calibration_rows(labelled.groups, seed)
    if calibration.sum() < LEAST_CALIBRATION_ROWS:
        raise InputError(
            f"too few groups: the rows fall into {labelled.groups.max() + 1}, and rows that share "
            "a source or a --group are never parted. Label more sources, or leave out --group."
        )
    material = Material(
        open_corpora(corpus, swap, how.encoding),
        langs,
        language_models={"source": source_lm, "target": target_lm},
    )
    # Calibration rows must be as new to the interpretants as the text to be scored will be.
    steering = ~calibration
    if for_text is not None:
        upcoming, references = read_task_text(for_text, replace(how, format=None))
        material = replace(material, upcoming=upcoming, upcoming_references=references)
        steering = np.ones_like(calibration)
    extractor, table, corpus_report = prepare_features(
        labelled, steering, material, recipe, chosen, seed, threads
    )
    lower = labelled.edit_rates if lower_is_better is None else lower_is_better
    estimator, report = fit_estimator(
        table,
        list(extractor.columns),
        labelled.labels,
        labelled.groups,
        calibration,
        Scale.of(labelled.labels, lower),
        recipe.tuning,
        seed=seed,
        threads=threads,
    )
    extractor = replace(extractor, with_terms=estimator.ensemble.reads_terms)
    training = {"rows": len(table), "seed": seed, "corpus": corpus_report, **report}
    model = Model(chosen.name, recipe.name, languages, label, extractor, estimator, training)
    batches = in_batches(enumerate(labelled.segments))
    verdicts = [verdict for _, batch in batches for verdict in model.review(batch)]
    return replace(model, rules=rules_borne_out(verdicts, labelled.labels, model.scale))
