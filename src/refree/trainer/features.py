"""Steps one to three of an RTM for labelled rows: select, build, and compute the features."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from refree._util.arrays import Array
from refree._util.progress import bar, note
from refree.errors import InputError
from refree.features.extractor import Extractor, needed_resources
from refree.features.families import FAMILIES
from refree.learning.feature_table import FeatureTable
from refree.model.model import load
from refree.model.recipes import Recipe
from refree.model.resources import RESOURCES
from refree.neural.network import Network
from refree.records import Segment
from refree.resources.context import BuildContext
from refree.resources.inputs import ResourceInputs
from refree.resources.interpretants import INTERPRETANTS
from refree.tasks import find_task
from refree.tasks.labelled_rows import Labelled
from refree.trainer.resources import ResourceBuilder, required_options
from refree.translators import with_translations
from refree.translators.resources import OPENED


class TrainingFeatures(NamedTuple):
    extractor: Extractor
    table: FeatureTable
    """The features of the labelled rows."""
    corpus_report: dict[str, Any] | None


def prepare_features(
    data: Labelled,
    calibration: Array,
    given: ResourceInputs,
    recipe: Recipe,
    seed: int,
    threads: int | None,
) -> TrainingFeatures:
    """Build the resources that the recipe's families need, and compute the rows' features."""
    context = BuildContext(
        segments=data.segments,
        segment_inputs=data.inputs,
        groups=data.groups,
        calibration=calibration,
        references=data.references,
        unit_labels=data.right,
        given=given,
        selection=recipe.selection,
        may_share_language=find_task(recipe.task).may_share_language,
        load_network=partial(_load_network, recipe.pretrained),
        seed=seed,
        threads=threads,
    )
    options = [option for option, value in given.options.items() if value is not None]
    families = _chosen_families(recipe, data.inputs, options)
    builder = ResourceBuilder(context)
    built = builder.build(needed_resources(families, data.inputs))
    used = needed_resources(families, data.inputs, built)
    resources = {name: value for name, value in built.items() if name in used}

    for option in options:
        if option not in builder.options_used_by(resources):
            note(f"The recipe {recipe.name} does not use {option}.")
    _note_missing_resources(recipe, data.inputs, builder)
    report = _corpus_report(builder, given)
    segments = _with_translations(data, builder, context)
    # Intermediate resources, such as the corpus text, are large and no longer needed.
    del builder, built

    extractor, table = Extractor.fit(
        families,
        recipe.columns,
        recipe.tuning.reads_terms,
        resources,
        segments,
        threads,
        data.inputs,
    )
    if not extractor.columns:
        raise InputError(
            f"no feature of the recipe {recipe.name} can be computed from these inputs. "
            "Give --corpus, or add a family such as `length` that needs none."
        )
    return TrainingFeatures(extractor, table, report)


def without_label_dependent_families(recipe: Recipe) -> Recipe:
    """Drop the families whose resources learn from the labels."""

    def is_label_free(family: str) -> bool:
        needs = (name for part in FAMILIES[family].parts for name in part.needs)
        return not any(RESOURCES[name].learns_from_labels for name in needs)

    return replace(
        recipe,
        families=tuple(filter(is_label_free, recipe.families)),
        optional=tuple(filter(is_label_free, recipe.optional)),
    )


def _chosen_families(
    recipe: Recipe, inputs: Collection[str], options: Collection[str]
) -> list[str]:
    """Leave out an optional family if it has options of its own and none of them is given."""
    families = list(recipe.families)
    for family in recipe.optional:
        resources = needed_resources([family], inputs)
        own_options = {option for name in resources for option in required_options(name)}
        if family not in families and (not own_options or own_options.intersection(options)):
            families.append(family)
    return families


def _note_missing_resources(
    recipe: Recipe, inputs: Collection[str], builder: ResourceBuilder
) -> None:
    """Name each option that would add features to the families that are not optional."""
    families_by_hint: dict[str, list[str]] = defaultdict(list)
    for family in recipe.families:
        needed = needed_resources([family], inputs)
        hints = {builder.hint(name) for name in needed if builder.built(name) is None}
        for hint in sorted(filter(None, hints)):
            families_by_hint[hint].append(family)
    for hint, families in families_by_hint.items():
        note(f"{hint}: these families are left out in whole or in part: {', '.join(families)}.")


def _corpus_report(builder: ResourceBuilder, given: ResourceInputs) -> dict[str, Any] | None:
    if selected := builder.built(INTERPRETANTS):
        return {**selected.report(), "selected_for_upcoming_text": bool(given.upcoming)}
    if given.upcoming and not given.corpora:
        note("--for is not used: it steers the selection from a --corpus.")
    return None


def _with_translations(
    data: Labelled, builder: ResourceBuilder, context: BuildContext
) -> list[Segment]:
    """Return the labelled segments, each with the translations of its target."""
    translators = {
        role: builder.built(name) for role, name in OPENED.items() if builder.built(name)
    }
    if not translators:
        return data.segments
    # An n-best list has an entry for every row, even for those that are left out of training.
    by_place = dict(zip(data.places, data.segments, strict=True))
    pairs = [(row, by_place.get(place, Segment("", ""))) for place, row in enumerate(data.rows)]
    for role, translator in translators.items():
        translated = with_translations(
            pairs, role, translator.source, context.given.reading, context.threads
        )
        pairs = list(bar("Translating", translated, unit="rows", total=len(pairs)))
    return [pairs[place][1] for place in data.places]


def _load_network(name: str) -> Network:
    network = load(name).extractor.network
    if network is None:
        raise InputError(f"{name} holds no network. Set `pretrained` to base, lite or large.")
    return network
