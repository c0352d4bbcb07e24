"""Train a model on labelled rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from refree.checks.score_caps import rules_borne_out
from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.streams import PathLike
from refree.learning.estimator import fit_estimator
from refree.learning.splits import LEAST_CALIBRATION_ROWS, calibration_rows
from refree.learning.totals import TotalError
from refree.model.model import Model
from refree.model.parser import Parser
from refree.model.recipes import Recipe
from refree.records import in_batches
from refree.scale import Scale
from refree.syntax.trees.words import Words
from refree.text.fingerprints import pair_prints
from refree.text.languages import parse_languages
from refree.trainer.inputs import Job
from refree.trainer.labelled_parses import Truth
from refree.trainer.preparation import prepare_features
from refree.trainer.task_text import read_task_text


def train(
    data: Data,
    *,
    label: str = "label",
    gold: Data | None = None,
    gold_column: str | None = None,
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
    treebank: Data | None = None,
    tagged: Mapping[str, PathLike] | Sequence[str] | None = None,
    post_edits: Data | None = None,
    parser: Parser | PathLike | None = None,
    measure: str | None = None,
    prm: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> Model:
    """Fit a recipe, choosing its learner by cross-validation.

    Parameters
    ----------
    data
        A file or a list of files, a DataFrame, dicts, or (source, target, label) tuples.
    gold, gold_column
        A post-edit or a true tree for each row, from which the label is computed.
    lower_is_better
        By default true only if the label is, or repeats, a column named `hter` or `ter`.
    task
        `translation`, `similarity` or `parse`; by default `parse` for trees, else the recipe's.
    group
        A column whose rows stay in one fold, as rows with the same source always do.
    corpus
        A file or a list of files, or pairs or sentences in memory. `swap` exchanges its sides.
    for_text
        Unlabelled text that the model will score, to select interpretants for as well.
    source_lm, target_lm
        ARPA files to use in place of the forward language models.
    treebank
        Trees to learn from, usually the parser's training set, which then serves as corpus too.
        For translations, English trees to make error grammars of.
    tagged
        CoNLL-U or a UDPipe model, by language.
    post_edits
        Other rows with a `target` and its `post_edit`, to learn an error grammar from.
    parser
        `ccl`, `pcfg` or a trained parser, to parse `data`, which then holds the true trees.
    measure, prm
        How parses are compared with true trees, as in `label`.
    **reading
        The fields of `Reading` or `ParseReading`, such as `source_column` or `translator`.
    """
    truth = Truth(gold, gold_column, measure, prm, parser)
    job = Job.of(data, recipe, task, truth, treebank, langs, reading)
    recipe, how = job.recipe, job.reading
    languages = "-".join(parse_languages(langs)) if langs else None
    labelled, label = job.read(data, label, group, threads)
    calibration = calibration_rows(labelled.groups, seed)
    if calibration.sum() < LEAST_CALIBRATION_ROWS:
        raise InputError(
            f"too few groups: the rows fall into {labelled.groups.max() + 1}, and rows that share "
            "a source or a --group are never parted. Label more sources, or leave out --group."
        )
    material = job.material(corpus, swap, langs, tagged, post_edits)
    material = replace(material, language_models={"source": source_lm, "target": target_lm})
    if for_text is not None:
        upcoming, references = read_task_text(for_text, replace(how, format=None))
        material = replace(material, upcoming=upcoming, upcoming_references=references)
    extractor, table, corpus_report = prepare_features(
        labelled, calibration, material, recipe, seed, threads
    )
    lower = labelled.edit_rates if lower_is_better is None else lower_is_better
    scale = Scale.of(labelled.labels, lower)
    if not job.task.has_target:
        scale = replace(scale, lowest=min(scale.lowest, 0.0), highest=max(scale.highest, 1.0))
    estimator, report, unseen = fit_estimator(
        table,
        list(extractor.columns),
        labelled.labels,
        labelled.groups,
        calibration,
        scale,
        recipe.tuning,
        seed=seed,
        threads=threads,
    )
    extractor = replace(extractor, with_terms=estimator.ensemble.reads_terms)
    training = {"rows": len(table), "seed": seed, "corpus": corpus_report, **report}
    model = Model(recipe.task, recipe.name, languages, label, extractor, estimator, training)
    model = replace(model, trained_on=np.unique(pair_prints(labelled.segments)))
    if not job.task.has_target:
        words = Words([segment.source for segment in labelled.segments]).keys.lengths
        known = ~np.isnan(unseen)
        sizes = None if labelled.sizes is None else labelled.sizes[known]
        error = TotalError.fit(unseen[known], words[known], labelled.labels[known], sizes)
        return replace(model, training=training | {"measure": labelled.measure}, total_error=error)
    batches = in_batches(enumerate(labelled.segments))
    verdicts = [verdict for _, batch in batches for verdict in model.review(batch)]
    return replace(model, rules=rules_borne_out(verdicts, labelled.labels, model.scale))
