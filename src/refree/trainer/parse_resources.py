"""Learn the resources that come from trees: the labelled parses' and the treebank's."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar, note
from refree._util.threads import map_in_order
from refree.features.parsed import SCHEME, SECOND_SCHEME, STRUCTURES, UNIT_MODEL, Parsed
from refree.learning.boosting import can_boost
from refree.learning.splits import assign_folds
from refree.learning.units import UnitModel
from refree.records import SECOND_PARSE, Segment, in_batches
from refree.resources.building import Resources
from refree.resources.scheme import Scheme
from refree.resources.treebank import TREEBANK, Treebank, parses_of
from refree.syntax.trees import kind_of
from refree.syntax.trees.shape import Shapes
from refree.text.fingerprints import fingerprints
from refree.trainer.labelled_rows import Labelled

_STRUCTURES = 100
_UNIT_FOLDS = 4


def tree_resources(
    wanted: Collection[str], data: Labelled, treebank: Sequence[Segment], threads: int | None
) -> Resources:
    """The treebank must hold none of the labelled sentences."""
    sentences = [segment.source for segment in data.segments]
    scheme = Scheme.of(sentences, [segment.parse or "" for segment in data.segments])
    resources: dict[str, object] = {SCHEME: scheme}
    if SECOND_PARSE in data.inputs:
        seconds = [segment.second_parse or "" for segment in data.segments]
        resources[SECOND_SCHEME] = Scheme.of(sentences, seconds)
    if STRUCTURES in wanted:
        counts = Counter(Shapes(parses_of(data.segments, scheme.kind).brackets).structures())
        resources[STRUCTURES] = tuple(name for name, _ in counts.most_common(_STRUCTURES))
    if TREEBANK in wanted and treebank and kind_of(treebank[0].parse or "") != scheme.kind:
        note(f"--treebank has no {scheme.kind}, unlike the parses, so only its text is used.")
    elif TREEBANK in wanted and treebank:
        resources[TREEBANK] = Treebank.learn(treebank, scheme.kind, threads)
    return resources


def unit_model(
    data: Labelled, resources: Resources, calibration: Array, seed: int, threads: int | None
) -> Resources:
    right = data.right
    if right is None:
        note("Gold trees, given with --gold, would add accuracy and the doubtful brackets or arcs.")
        return {}
    folds = np.full(len(calibration), _UNIT_FOLDS)
    folds[~calibration] = assign_folds(data.groups[~calibration], _UNIT_FOLDS, seed)
    folds = np.unique(folds, return_inverse=True)[1]
    if len(np.unique(np.repeat(folds, right.lengths)[right.values >= 0])) < 2 or not can_boost():
        return {}

    def evidence(batch: tuple[list[int], list[Segment]]) -> tuple[Array, Array]:
        found = Parsed(batch[1], resources, data.inputs).evidence
        return found.matrix(), found.keys

    blocks = map_in_order(evidence, in_batches(enumerate(data.segments)), threads)
    matrix, keys = map(np.concatenate, zip(*bar("Evidence", blocks, unit="batches"), strict=True))
    prints = fingerprints([segment.source for segment in data.segments])
    return {UNIT_MODEL: UnitModel.fit(right, matrix, keys, prints, folds, seed, threads)}
