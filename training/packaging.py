"""Turn a trained network into a model: blend its outputs, then calibrate it as it will run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from refree.checks.score_caps import RULES
from refree.features.extractor import Extractor
from refree.learning.estimator import Ensemble, Estimator
from refree.learning.intervals import fit_intervals
from refree.learning.learners import Corrected
from refree.learning.projection import TrainingSet
from refree.learning.ridge import Linear
from refree.model.model import Model
from refree.neural.architecture import Shape
from refree.neural.heads import Heads
from refree.neural.network import NETWORK, Network
from refree.records import Segment
from refree.scale import Scale
from training.examples import ASSESSMENT_MEAN, ASSESSMENT_SPREAD, Example, share_of
from training.sets import CREDIT
from training.tensors import Array, Tensors
from training.validation import best_threshold


def blended(
    name: str,
    shape: Shape,
    heads: Heads,
    weights: dict[str, Array],
    shares: Mapping[str, float],
    held_out: Mapping[str, Array],
    examples: Tensors,
) -> Network:
    """Scale a weighted sum of the outputs to the held-out assessments, and choose the threshold."""
    rows, sentence, tags = (held_out[key] for key in ("rows", "sentence", "tags"))
    direction = np.array([shares.get(output, 0) for output in heads.sentence])
    assessed = examples.kinds[rows] == "mlqe"
    wanted = ASSESSMENT_MEAN + ASSESSMENT_SPREAD * examples.bounds[rows[assessed], 0, 0]
    slope, intercept = np.polyfit(sentence[assessed] @ direction, wanted, 1)
    owners, bad, odds = tags[examples.kinds[tags[:, 0].astype(int)] == "mlqe"].T
    threshold = best_threshold(1 / (1 + np.exp(-odds)), bad, examples.pairs[owners.astype(int)])[0]
    return Network(name, shape, weights, np.append(slope * direction, intercept), threshold, heads)


def calibrated(network: Network, assessed: Sequence[Example], trained_rows: int) -> Model:
    """Learn the intervals' widths on half of the held-out rows, and set their level on the rest."""
    segments = [Segment(example.source, example.target) for example in assessed]
    labels = np.array([example.assessment for example in assessed])
    extractor, table = Extractor.fit(["pretrained"], [], False, {NETWORK: network}, segments)
    assert table.prior is not None
    scale = replace(Scale.of(labels, lower_is_better=False), lowest=0.0, highest=100.0)
    ensemble = Ensemble((Corrected(table.prior, 1.0, 0.0),), Linear(np.ones(1), 0.0), scale)
    scores = ensemble.predict(table)
    first = np.array([share_of(example.source) < 0.5 for example in assessed])
    scaling = TrainingSet(table, labels, first).scaling
    intervals = fit_intervals(scaling, table.matrix[first], scores[first], labels[first])
    intervals = intervals.calibrated(table.matrix[~first], scores[~first], labels[~first])
    report: dict[str, Any] = {
        "rows": trained_rows,
        "calibration_rows": len(labels),
        "calibrated_pairs": sorted({example.pair for example in assessed}),
        "languages": sorted(network.shape.encoder.languages),
        "data": CREDIT,
        "licence": "Apache 2.0",
    }
    estimator = Estimator(ensemble, intervals)
    return Model("translation", network.name, None, "label", extractor, estimator, report, RULES)
