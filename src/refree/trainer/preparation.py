"""Steps one to three of an RTM for labelled rows: select, build, and compute the features."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from refree._util.arrays import Array
from refree._util.progress import note
from refree.errors import DownloadError, InputError
from refree.features.extractor import Extractor, needed_resources
from refree.features.parsed import OF_LABELLED_PARSES, SCHEME, UNIT_MODEL
from refree.formats.corpus import Corpus
from refree.formats.streams import scratch_folder
from refree.learning.feature_table import FeatureTable
from refree.model.model import load
from refree.model.recipes import Recipe
from refree.neural.network import NETWORK
from refree.neural.runnable import Runnable
from refree.neural.sentence_encoder import SENTENCE_ENCODER, SentenceEncoder
from refree.records import SIDES
from refree.resources.arpa import read_arpa
from refree.resources.building import Resources, build_resources, buildable
from refree.resources.familiarity import TRAINING_TEXT, Familiarity
from refree.resources.treebank import TREEBANK
from refree.selection.interpretants import Selector, fill_pools
from refree.selection.languages import task_languages
from refree.tasks import find_task
from refree.text.fingerprints import fingerprints
from refree.text.languages import Languages, parse_languages
from refree.trainer.labelled_parses import without_sentences
from refree.trainer.labelled_rows import Labelled
from refree.trainer.linguistic_resources import grammars, taggers
from refree.trainer.material import Material, option_for, say_what_is_missing
from refree.trainer.parse_resources import tree_resources, unit_model
from refree.trainer.translating import FOR_THE_DECODER, translate_rows, wants_corpus

_NOT_FROM_A_CORPUS = {NETWORK, SENTENCE_ENCODER, TREEBANK, *OF_LABELLED_PARSES}


def prepare_features(
    data: Labelled,
    calibration: Array,
    material: Material,
    recipe: Recipe,
    seed: int,
    threads: int | None,
) -> tuple[Extractor, FeatureTable, dict[str, Any] | None]:
    """Return the extractor, the rows' features and a report on the corpus."""
    recipe = material.with_optional_families(recipe, data.inputs)
    wanted = needed_resources(recipe.families, data.inputs)
    if material.treebank:
        material = _without_the_tasks_trees(material, data, find_task(recipe.task).has_target)
    resources = _given_resources(wanted, data, material, recipe)
    if SCHEME in wanted:
        resources |= tree_resources(wanted, data, material.treebank, threads)
    # Taggers and translators learn from the interpretants' text, which the model does not keep.
    as_text = {
        f"{side}-text" for side in SIDES if f"{side}-pos-model" in wanted and material.tagged
    }
    as_text |= set(FOR_THE_DECODER if wants_corpus(wanted, material) else ())
    from_options = {name for name in wanted if option_for(name)}
    built: Resources = {}
    report = None
    if material.corpora and (
        as_text or wanted - resources.keys() - _NOT_FROM_A_CORPUS - from_options
    ):
        # Calibration rows must be as new to the interpretants as the text to be scored will be.
        steering = ~calibration | bool(material.upcoming)
        given = {*resources}, as_text
        built, report = _from_corpora(data, steering, material, recipe, *given, seed, threads)
        resources |= {name: held for name, held in built.items() if name in wanted}
    elif material.corpora:
        note(f"The recipe {recipe.name} does not use --corpus.")
    elif material.upcoming:
        note("--for is not used: it steers the selection from a --corpus.")
    languages: tuple[str, ...] = ()
    if from_options:
        languages = (
            parse_languages(material.langs) if material.langs else _languages(data, material)
        )
        by_side, barred = dict(zip(SIDES, languages, strict=True)), _barred(data, material)
        resources |= taggers(wanted, material, by_side, built, barred)
        resources |= grammars(wanted, material, by_side, barred, seed)
        data, held = translate_rows(wanted, data, material, by_side, built, barred, threads)
        resources |= held
    say_what_is_missing(recipe, data.inputs, {*resources, *_NOT_FROM_A_CORPUS}, material, languages)
    if UNIT_MODEL in wanted:
        resources |= unit_model(data, resources, calibration, seed, threads)
    settings = recipe.families, recipe.columns, recipe.tuning.reads_terms
    extractor, table = Extractor.fit(*settings, resources, data.segments, threads, data.inputs)
    if not extractor.columns:
        raise InputError(
            f"no feature of the recipe {recipe.name} can be computed from these inputs. "
            "Give --corpus, or add a family such as `length` that needs none."
        )
    return extractor, table, report


def _without_the_tasks_trees(material: Material, data: Labelled, has_target: bool) -> Material:
    """For parses, the treebank also becomes a corpus."""
    trees = without_sentences(material.treebank, _barred(data, material))
    if found := len(material.treebank) - len(trees):
        note(
            f"{found:,} trees of --treebank are left out of its counts: their sentences are among "
            "the labelled ones or those of --for."
            + " A parser does too well on its training sentences."
            * (not has_target)
        )
    corpora = [Corpus([tree.source for tree in trees])] if trees and not has_target else []
    return replace(material, corpora=[*corpora, *material.corpora], treebank=trees)


def _given_resources(
    wanted: Collection[str], data: Labelled, material: Material, recipe: Recipe
) -> dict[str, Any]:
    resources: dict[str, Any] = {}
    for side, path in material.language_models.items():
        if path and f"{side}-lm" in wanted:
            resources[f"{side}-lm"] = read_arpa(path)
        elif path:
            note(f"The recipe {recipe.name} does not use --{side}-lm.")
    if TRAINING_TEXT in wanted:
        resources[TRAINING_TEXT] = Familiarity.of(data.segments, data.groups)
    if NETWORK in wanted:
        resources |= _if_fetched(NETWORK, _network(recipe))
    if SENTENCE_ENCODER in wanted:
        resources |= _if_fetched(SENTENCE_ENCODER, SentenceEncoder())
    return resources


def _network(recipe: Recipe) -> Runnable:
    network = load(recipe.pretrained).extractor.network
    if network is None:
        raise InputError(f"{recipe.pretrained} holds no network. Set `pretrained` to base or lite.")
    return network


def _if_fetched(name: str, network: Runnable) -> Resources:
    try:
        network.runtime()
    except DownloadError as error:
        note(f"Training without the pretrained {name}, which costs accuracy: {error}")
        return {}
    return {name: network}


def _languages(data: Labelled, material: Material) -> Languages:
    sources, targets = ([getattr(segment, side) for segment in data.segments] for side in SIDES)
    return task_languages(material.langs, sources, targets)


def _barred(data: Labelled, material: Material) -> Array:
    """Return the fingerprints of the texts that no resource may learn from."""
    own = [[getattr(segment, side) for segment in data.segments] for side in SIDES]
    groups = [*own, *material.upcoming.values(), data.references, material.upcoming_references]
    return fingerprints([text for group in groups for text in group if text])


def _from_corpora(
    data: Labelled,
    steering: Array,
    material: Material,
    recipe: Recipe,
    given: set[str],
    extra: set[str],
    seed: int,
    threads: int | None,
) -> tuple[Resources, dict[str, Any]]:
    steered = {
        side: [
            getattr(one, side)
            for one, steers in zip(data.segments, steering, strict=True)
            if steers
        ]
        + material.upcoming.get(side, [])
        for side in SIDES
    }
    languages, may_share = _languages(data, material), find_task(recipe.task).may_share_language
    with scratch_folder() as folder:
        pools = fill_pools(material.corpora, languages, folder, may_share_language=may_share)
        selector = Selector(pools, _barred(data, material), recipe.selection, threads, seed)
        interpretants = selector.interpretants(steered)
        if not interpretants.sentences:
            raise InputError(
                "no corpus sentence can serve: each is one of the task's own or shares no word "
                "with it. Give other text in the task's languages, or leave out --corpus."
            )
        possible = buildable(interpretants, pools.one_language)
        names = needed_resources(recipe.families, data.inputs, possible | given) - given
        resources = build_resources(names | (extra & possible), interpretants, selector)
    return resources, {
        "interpretants": max(map(len, interpretants.sentences.values())),
        "task_sentences_kept_out": interpretants.barred,
        "bigram_coverage": interpretants.coverage,
        "selected_for_upcoming_text": bool(material.upcoming),
    }
