"""Steps one to three of an RTM for labelled rows: select, build, and compute the features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from refree.arrays import Array
from refree.errors import DownloadError, InputError
from refree.feature_table import FeatureTable
from refree.features.extractor import Extractor, needed_resources, usable_parts
from refree.features.parsed import OF_LABELLED_PARSES, SCHEME, UNIT_MODEL
from refree.formats.corpus import Corpus
from refree.formats.streams import PathLike
from refree.model import load
from refree.neural.network import NETWORK
from refree.neural.runnable import Runnable
from refree.neural.sentence_encoder import SENTENCE_ENCODER, SentenceEncoder
from refree.progress import note
from refree.recipes import Recipe
from refree.resources.arpa import read_arpa
from refree.resources.building import Resources, build_resources, buildable
from refree.resources.familiarity import TRAINING_TEXT, Familiarity
from refree.resources.treebank import TREEBANK
from refree.segment import SIDES, TARGET, Segment, Side
from refree.selection.interpretants import Selector, fill_pools, fingerprints
from refree.selection.languages import task_languages
from refree.selection.pool import scratch_folder
from refree.tasks import find_task
from refree.workflows.labelled import Labelled
from refree.workflows.labelled_parses import without_sentences
from refree.workflows.parse_resources import tree_resources, unit_model

_DOWNLOADED = {NETWORK, SENTENCE_ENCODER}


@dataclass(frozen=True)
class Material:
    """What a user supplies beside the labelled rows."""

    corpora: Sequence[Corpus] = ()
    langs: str | None = None
    upcoming: Mapping[Side, list[str]] = field(default_factory=dict)
    """Unlabelled text that the model will score."""
    upcoming_references: Sequence[str] = ()
    language_models: Mapping[Side, PathLike | None] = field(default_factory=dict)
    treebank: Sequence[Segment] = ()


def prepare_features(
    data: Labelled,
    calibration: Array,
    material: Material,
    recipe: Recipe,
    seed: int,
    threads: int | None,
) -> tuple[Extractor, FeatureTable, dict[str, Any] | None]:
    """Return the extractor, the rows' features and a report on the corpus."""
    wanted = needed_resources(recipe.families, data.inputs)
    resources: dict[str, Any] = {}
    if material.treebank:
        material = _with_treebank_as_corpus(material, data)
    if SCHEME in wanted:
        resources |= tree_resources(wanted, data, material.treebank, threads)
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
    wanted -= _DOWNLOADED
    report = None
    if material.corpora and wanted - resources.keys() - {TREEBANK, *OF_LABELLED_PARSES}:
        # Calibration rows must be as new to the interpretants as the text to be scored will be.
        steering = ~calibration | bool(material.upcoming)
        built, report = _from_corpora(data, steering, material, recipe, resources, seed, threads)
        resources |= built
    elif material.corpora:
        note(f"The recipe {recipe.name} does not use --corpus.")
    elif material.upcoming:
        note("--for is not used: it steers the selection from a --corpus.")
    _say_what_is_missing(recipe, data.inputs, resources, material)
    if UNIT_MODEL in wanted:
        resources |= unit_model(data, resources, calibration, seed, threads)
    extractor, table = Extractor.fit(
        recipe.families,
        recipe.columns,
        recipe.tuning.reads_terms,
        resources,
        data.segments,
        threads,
        data.inputs,
    )
    if not extractor.columns:
        raise InputError(
            f"no feature of the recipe {recipe.name} can be computed from these inputs. "
            "Give --corpus, or add a family such as `length` that needs none."
        )
    return extractor, table, report


def _with_treebank_as_corpus(material: Material, data: Labelled) -> Material:
    barred = [*(segment.source for segment in data.segments), *material.upcoming.get("source", [])]
    trees = without_sentences(material.treebank, barred)
    if found := len(material.treebank) - len(trees):
        note(
            f"{found:,} trees of --treebank are left out of its counts: their sentences are among "
            "the labelled ones or those of --for. A parser does too well on its training sentences."
        )
    corpora = [Corpus([tree.source for tree in trees])] if trees else []
    return replace(material, corpora=[*corpora, *material.corpora], treebank=trees)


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


def _from_corpora(
    data: Labelled,
    steering: Array,
    material: Material,
    recipe: Recipe,
    given: Resources,
    seed: int,
    threads: int | None,
) -> tuple[Resources, dict[str, Any]]:
    texts = {side: [getattr(segment, side) for segment in data.segments] for side in SIDES}
    steered = {
        side: [text for text, steers in zip(texts[side], steering, strict=True) if steers]
        + material.upcoming.get(side, [])
        for side in SIDES
    }
    barred = [
        *texts.values(),
        *material.upcoming.values(),
        data.references,
        material.upcoming_references,
    ]
    languages = task_languages(material.langs, texts["source"], texts["target"])
    with scratch_folder() as folder:
        may_share = find_task(recipe.task).may_share_language
        pools = fill_pools(material.corpora, languages, folder, may_share_language=may_share)
        keys = fingerprints([text for group in barred for text in group])
        selector = Selector(pools, keys, recipe.selection, threads, seed)
        interpretants = selector.interpretants(steered)
        if not interpretants.sentences:
            raise InputError(
                "no corpus sentence can serve: each is one of the task's own or shares no word "
                "with it. Give other text in the task's languages, or leave out --corpus."
            )
        available = buildable(interpretants, pools.one_language) | given.keys()
        names = needed_resources(recipe.families, data.inputs, available) - given.keys()
        resources = build_resources(names, interpretants, selector)
    return resources, {
        "interpretants": max(map(len, interpretants.sentences.values())),
        "task_sentences_kept_out": interpretants.barred,
        "bigram_coverage": interpretants.coverage,
        "selected_for_upcoming_text": bool(material.upcoming),
    }


def _say_what_is_missing(
    recipe: Recipe, inputs: Sequence[str], resources: Resources, material: Material
) -> None:
    available = {*resources, *_DOWNLOADED, UNIT_MODEL}
    lacking = [
        name
        for name in recipe.families
        if usable_parts(name, inputs, available) != usable_parts(name, inputs)
    ]
    if TREEBANK in needed_resources(recipe.families, inputs) and not material.treebank:
        note("A --treebank, such as the parser's training set, would add the strongest evidence.")
    elif lacking:
        remedy = "A parallel --corpus (source TAB target)" if material.corpora else "A --corpus"
        note(
            f"{remedy if TARGET in inputs else 'A --treebank or --corpus'} would add "
            "language-model, alignment and retrieval features: these families are left out in "
            f"whole or in part: {', '.join(lacking)}."
        )
