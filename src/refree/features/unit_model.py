"""Train the unit model. It is a resource, and is declared here because it learns from features."""

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar
from refree._util.threads import map_in_order
from refree.features.parse_batch import UNIT_FEATURE_SOURCES, UNIT_MODEL, ParseBatch
from refree.learning.boosting import can_boost
from refree.learning.splits import assign_folds
from refree.learning.units import UnitModel
from refree.records import Segment, in_batches
from refree.resources.annotation_scheme import SCHEME, AnnotationScheme
from refree.resources.context import BuildContext
from refree.resources.resource import Resource, Resources, TextHeld
from refree.text.fingerprints import fingerprints

_FOLDS = 4


def _train(context: BuildContext, scheme: AnnotationScheme, *sources: object) -> UnitModel | None:
    labels = context.unit_labels
    if labels is None or not can_boost():
        return None
    folds = _assign_folds(context)
    labelled_folds = np.unique(np.repeat(folds, labels.lengths)[labels.values >= 0])
    if len(labelled_folds) < 2:
        return None
    named = zip(UNIT_FEATURE_SOURCES, sources, strict=True)
    resources = {name: source for name, source in named if source is not None}
    matrix, keys = _unit_features(context, {SCHEME: scheme, **resources})
    sentences = fingerprints(context.texts("source"))
    return UnitModel.fit(labels, matrix, keys, sentences, folds, context.seed, context.threads)


def _assign_folds(context: BuildContext) -> Array:
    """The calibration rows make one more fold of their own."""
    tuning = ~context.calibration
    folds = np.full(len(tuning), _FOLDS)
    folds[tuning] = assign_folds(context.groups[tuning], _FOLDS, context.seed)
    return np.unique(folds, return_inverse=True)[1]


def _unit_features(context: BuildContext, resources: Resources) -> tuple[Array, Array]:
    """Return the numeric features and the context keys of every unit in the labelled parses."""

    def compute(batch: tuple[list[int], list[Segment]]) -> tuple[Array, Array]:
        features = ParseBatch(batch[1], resources, context.segment_inputs).unit_features
        return features.matrix(), features.keys

    blocks = map_in_order(compute, in_batches(enumerate(context.segments)), context.threads)
    matrices, keys = zip(*bar("Unit features", blocks, unit="batches"), strict=True)
    return np.concatenate(matrices), np.concatenate(keys)


def _hint(context: BuildContext) -> str | None:
    if context.unit_labels is not None:
        return None
    return (
        "Gold trees, given with --gold, would add accuracy and mark likely wrong brackets or arcs"
    )


RESOURCES = [
    Resource(
        UNIT_MODEL,
        _train,
        built_from=(SCHEME,),
        also_uses=UNIT_FEATURE_SOURCES,
        stored_as=UnitModel,
        describe=lambda model: f"{len(model.raters)} classifiers, each without a fold of the rows",
        holds=TextHeld.TRAINING_TERMS,
        hint=_hint,
        learns_from_labels=True,
        marks_spans=True,
    )
]
