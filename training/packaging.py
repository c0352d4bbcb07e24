"""Turn trained weights into a model, calibrated on what scoring itself makes of held-out rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from refree._util.arrays import Array
from refree.checks.score_caps import RULES
from refree.features.extractor import Extractor
from refree.learning.estimator import Ensemble, Estimator
from refree.learning.intervals import QuantileIntervals
from refree.learning.learners import Corrected
from refree.learning.ridge import Linear
from refree.model.model import Model
from refree.neural import inference
from refree.neural.calibration import Calibration
from refree.neural.heads import ERROR_TAG
from refree.neural.network import NETWORK, Network
from refree.records import Segment, in_batches
from refree.scale import Scale
from training import calibrating
from training.examples import Example
from training.plans import HEADS, Scoring
from training.sets import CREDIT
from training.tensors import encode

_ROWS_FOR_MEANS = 100
_ENTAILMENT_CREDIT = "Its public entailment model was tuned partly on XNLI, which is non-commercial"


class Observed(NamedTuple):
    """What a network makes of some examples."""

    scores: Array
    outputs: Array
    subwords: Array
    """The length of each pair."""
    target_errors: list[Array]


def uncalibrated(first_stage: Network, weights: dict[str, Array]) -> Network:
    """Scoring cleans and aligns text only for a network with a calibration, so it gets a blank."""
    blend, knots = np.zeros(len(HEADS.sentence) + 1), np.array([0.0, 100])
    blank = Calibration(blend, 0.0, knots, knots, risk_share=0.0, worst_share=0.0)
    return replace(first_stage, weights=weights, heads=HEADS, blend=blend, calibration=blank)


def observe(network: Network, examples: Sequence[Example]) -> Observed:
    batches = in_batches(enumerate(_segments(examples)))
    found = [predictions for _, predictions in inference.predict(network, batches, None, "cpu")]
    subwords = network.runtime().subwords
    return Observed(
        np.concatenate([predictions.scores for predictions in found]),
        np.concatenate([predictions.outputs["sentence"] for predictions in found]),
        np.array([len(encode(example, subwords).ids) for example in examples]),
        [row for predictions in found for row in predictions.target_errors],
    )


def calibrated(
    network: Network, scoring: Scoring, examples: Sequence[Example], observed: Observed
) -> Network:
    names, outputs = list(network.sentence_outputs), observed.outputs
    blend = calibrating.fit_blend(scoring, names, outputs, examples)
    calibration = calibrating.fit_calibration(
        scoring, names, outputs, blend, observed.subwords, examples
    )
    threshold = _span_threshold(network, examples, observed)
    return replace(network, blend=blend, calibration=calibration, span_threshold=threshold)


def _span_threshold(network: Network, examples: Sequence[Example], observed: Observed) -> float:
    """Choose on MLQE's word tags."""
    subwords, column = network.runtime().subwords, HEADS.subword_names.index(ERROR_TAG)
    probabilities, tags, pairs = [], [], []
    for example, found in zip(examples, observed.target_errors, strict=True):
        if example.kind == "mlqe" and ERROR_TAG in example.target_tags:
            row = encode(example, subwords)
            own = row.tags[row.target_start + 1 : -1, column]
            # Scoring may clean a text, and then its subwords are other ones.
            if len(own) == len(found):
                probabilities += found.tolist()
                tags += (own > 0).tolist()
                pairs += [example.pair] * len(own)
    return calibrating.best_threshold(*map(np.array, (probabilities, tags, pairs)))


def as_model(
    network: Network,
    intervals: QuantileIntervals,
    rated: Mapping[str, Sequence[Example]],
    trained_rows: int,
) -> Model:
    """`rated` has the rows that the intervals were fitted on."""
    examples = [example for own in rated.values() for example in own]
    extractor, score_column = _extractor(network, examples)
    labels = np.array([example.assessment for example in examples])
    scale = replace(Scale.of(labels, lower_is_better=False), lowest=0.0, highest=100.0)
    ensemble = Ensemble((Corrected(score_column, 1.0, 0.0),), Linear(np.ones(1), 0.0), scale)
    report: dict[str, Any] = {
        "rows": trained_rows,
        "calibration_rows": len(labels),
        "calibrated_pairs": sorted({example.pair for example in examples}),
        "languages": sorted(network.shape.encoder.languages),
        "data": CREDIT,
        "licence": "Apache 2.0",
    }
    estimator = Estimator(ensemble, intervals)
    return Model("translation", network.name, None, "label", extractor, estimator, report, RULES)


def with_network(model: Model, network: Network, examples: Sequence[Example]) -> Model:
    extractor = _extractor(network, examples)[0]
    report = model.training | {"data": f"{CREDIT}. {_ENTAILMENT_CREDIT}"}
    return replace(model, recipe=network.name, extractor=extractor, training=report)


def _extractor(network: Network, examples: Sequence[Example]) -> tuple[Extractor, int]:
    """Also return the column of the network's score."""
    segments = _segments(examples[:_ROWS_FOR_MEANS])
    extractor, table = Extractor.fit(["pretrained"], [], False, {NETWORK: network}, segments)
    assert table.prior is not None
    return extractor, table.prior


def _segments(examples: Iterable[Example]) -> list[Segment]:
    return [Segment(example.source, example.target) for example in examples]
