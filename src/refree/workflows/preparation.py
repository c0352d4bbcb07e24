"""Steps one to three of an RTM for labelled rows: select, build, and compute the features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from refree.arrays import Array
from refree.errors import DownloadError, InputError
from refree.feature_table import FeatureTable
from refree.features.extractor import Extractor, needed_resources, usable_parts
from refree.features.families import FAMILIES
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
from refree.segment import SIDES, Side
from refree.selection.interpretants import Selector, fill_pools, fingerprints
from refree.selection.languages import task_languages
from refree.selection.pool import scratch_folder
from refree.tasks import Task
from refree.workflows.labelled import Labelled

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


def prepare_features(
    data: Labelled,
    steering: Array,
    material: Material,
    recipe: Recipe,
    task: Task,
    seed: int,
    threads: int | None,
) -> tuple[Extractor, FeatureTable, dict[str, Any] | None]:
    """Return the extractor, the rows' features and a report on the corpus.

    Only the rows marked in `steering` have a say in which interpretants are selected.
    """
    wanted = {
        need for name in recipe.families for part in FAMILIES[name].parts for need in part.needs
    }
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
    wanted -= _DOWNLOADED
    report = None
    if material.corpora and wanted - resources.keys():
        built, report = _from_corpora(
            data, steering, material, recipe, task, resources, seed, threads
        )
        resources |= built
    elif material.corpora:
        note(f"The recipe {recipe.name} does not use --corpus.")
    elif material.upcoming:
        note("--for is not used: it steers the selection from a --corpus.")
    _say_what_is_missing(recipe, resources, bool(material.corpora))
    extractor, table = Extractor.fit(
        recipe.families,
        recipe.columns,
        recipe.tuning.reads_terms,
        resources,
        data.segments,
        threads,
    )
    if not extractor.columns:
        raise InputError(
            f"no feature of the recipe {recipe.name} can be computed from these inputs. "
            "Give --corpus, or add a family such as `length` that needs none."
        )
    return extractor, table, report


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
    task: Task,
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
        pools = fill_pools(
            material.corpora, languages, folder, may_share_language=task.may_share_language
        )
        keys = fingerprints([text for group in barred for text in group])
        selector = Selector(pools, keys, recipe.selection, threads, seed)
        interpretants = selector.interpretants(steered)
        if not interpretants.sentences:
            raise InputError(
                "no corpus sentence can serve: each is one of the task's own or shares no word "
                "with it. Give other text in the task's languages, or leave out --corpus."
            )
        available = buildable(interpretants, pools.one_language) | given.keys()
        names = needed_resources(recipe.families, available) - given.keys()
        resources = build_resources(names, interpretants, selector)
    return resources, {
        "interpretants": max(map(len, interpretants.sentences.values())),
        "task_sentences_kept_out": interpretants.barred,
        "bigram_coverage": interpretants.coverage,
        "selected_for_upcoming_text": bool(material.upcoming),
    }


def _say_what_is_missing(recipe: Recipe, resources: Resources, has_corpus: bool) -> None:
    lacking = [
        name
        for name in recipe.families
        if len(usable_parts(name, {*resources, *_DOWNLOADED})) < len(FAMILIES[name].parts)
    ]
    if lacking:
        remedy = "A parallel --corpus (source TAB target)" if has_corpus else "A --corpus"
        note(
            f"{remedy} would add language-model, alignment and retrieval features: these families "
            f"are left out in whole or in part: {', '.join(lacking)}."
        )
