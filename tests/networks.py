"""A small network with a calibration, for tests that hold whatever the weights are."""

from dataclasses import replace

import numpy as np

import refree
from refree.neural.calibration import Calibration
from refree.neural.network import NETWORK
from tests.helpers import ROOT

SENTENCES = [
    ("The museum opens at 9 on Monday.", "Das Museum öffnet am Montag um 9 Uhr."),
    ("My brother bought a red car in Paris.", "Mein Bruder kaufte in Paris ein rotes Auto."),
    (
        "The doctor says that the children must drink more water in summer.",
        "Der Arzt sagt, dass die Kinder im Sommer mehr Wasser trinken müssen.",
    ),
    ("The president signed the new law.", "Der Präsident unterzeichnete das neue Gesetz."),
    ("Anna plays the piano every evening.", "Anna spielt jeden Abend Klavier."),
]
PARAGRAPH = tuple(" ".join(side) for side in zip(*SENTENCES, strict=True))
LOST = SENTENCES[2][0]
WITH_OMISSION = PARAGRAPH[0], PARAGRAPH[1].replace(f" {SENTENCES[2][1]}", "")


def without_risk():
    return refree.load(ROOT / "tests/data/format-2")


def with_risk(model=None, **changes):
    """Return the model with outputs for severity, category and omissions, and a calibration."""
    model = model or without_risk()
    first = without_risk().extractor.network
    heads = replace(
        first.heads,
        target=first.heads.target | {"major": "major", "accuracy": "accuracy"},
        source=first.heads.source | {"omitted": "omitted"},
    )
    weights = dict(first.weights)
    for name in ("subwords.weight", "subwords.bias"):
        weights[name] = weights[name][[0, 1, 0, 1, 0]]
    risk_blend = np.array([*(name == "changed" for name in heads.sentence), -1.0])
    knots = np.array([0.0, 100.0])
    calibration = Calibration(risk_blend, 0.0, knots, knots, risk_share=0.5, worst_share=0.5)
    network = replace(first, heads=heads, weights=weights, calibration=calibration, **changes)
    resources = {**model.extractor.resources, NETWORK: network}
    return replace(model, extractor=replace(model.extractor, resources=resources))
