"""The steps from a data folder to a model. Each keeps its result, so none is done twice."""

import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import TypeVar

import numpy as np

from refree._util.arrays import Array
from refree.model.model import Model
from refree.neural import encoder_weights
from refree.neural.architecture import run
from refree.neural.calibration import MAJOR_ERROR_SCORE
from refree.neural.download import fetch
from refree.neural.encoders import ENCODERS, WEIGHTS, Encoder
from refree.neural.entailment import Entailment
from refree.neural.network import Network
from refree.neural.subwords import Subwords
from refree.records import Segment
from refree.text.fingerprints import pair_hashes
from refree.workflows.triage import TRAINED_ON
from training import entailment, first_stage, sets
from training.calibrating import fit_intervals
from training.examples import Example
from training.fitting import fit, widen_ranges
from training.network import TorchOperations
from training.packaging import Observed, as_model, calibrated, observe, uncalibrated, with_network
from training.plans import HEADS, Plan, Scoring
from training.pooling import SYNTHETIC_FAMILIES, Pool, pool
from training.synthetic.words import WordVectors
from training.tensors import batches, padded
from training.validation import summary, validation_rows

_Result = TypeVar("_Result")

_BATCHES_FOR_RANGES = 20
_PAIRS_A_STEP = 500
_ENTAILMENT_ROWS = 4500
"""The first validation rows. Each costs six times what it does for `base`."""


class Rebuild:
    def __init__(self, data: Path, work: Path, device: str) -> None:
        self.data, self.work, self.device = data, work, device

    def model(self, name: str, plan: Plan, scoring: Scoring) -> Model:
        first = first_stage.network(self.work / "first-stage", name)
        weights = first_stage.averaged(first, self.weights(name, plan), plan.first_stage_share)
        network = uncalibrated(first, weights)
        observed = self._step(f"{name}-outputs", partial(observe, network, self.validation))
        network, scores = _calibrated(network, scoring, self.validation, observed)

        kinds = np.array([example.kind for example in self.validation])
        rated = {"mlqe": list(compress(self.validation, kinds == "mlqe"))}
        scored = {"mlqe": scores[kinds == "mlqe"]}
        for kind, examples in sets.scale_rows(self.data).items():
            rated[kind], scored[kind] = examples, observe(network, examples).scores
        labels = {kind: np.array([one.assessment for one in own]) for kind, own in rated.items()}
        # Raters saw few plain failures, so synthetic ones, labelled 0, anchor the lowest scores.
        failures = scores[(kinds == "failure") & (scores < MAJOR_ERROR_SCORE)]
        if len(failures):
            scored["failure"], labels["failure"] = failures, np.zeros(len(failures))
        intervals = fit_intervals({kind: (scored[kind], labels[kind]) for kind in scored})
        return as_model(network, intervals, rated, self._rows_seen(plan))

    def large(self, base: Model, scoring: Scoring) -> Model:
        """Add the entailment model to `base`. The scale is the same, and so are the intervals."""
        ranges, features = self.entailment_features()
        examples = self.validation[: len(features)]
        heads, out_of_fold = entailment.fit_heads(features, examples)
        second = Entailment(entailment.SHAPE, ranges, heads)
        network = replace(base.extractor.network, name="large", entailment=second)
        observed = pickle.loads((self.work / f"{base.recipe}-outputs.pickle").read_bytes())
        observed = Observed(*(values[: len(examples)] for values in observed))
        observed = observed._replace(outputs=np.hstack([observed.outputs, out_of_fold]))
        network = _calibrated(network, scoring, examples, observed)[0]
        # Spans are those of `base`, whose threshold was chosen on more rows.
        network = replace(network, span_threshold=base.extractor.network.span_threshold)
        return with_network(base, network, examples)

    def trained_on(self) -> Array:
        """Return the hashes by which `triage` knows the rated rows that were trained on."""
        rated = [
            family[0] for family in self.pool.training if family[0].kind not in SYNTHETIC_FAMILIES
        ]
        hashes = pair_hashes([Segment(example.source, example.target) for example in rated])
        return np.union1d(hashes, np.load(self.work / "first-stage" / TRAINED_ON))

    def _rows_seen(self, plan: Plan) -> int:
        """Count the rows that the plan draws from."""
        return sum(len(family) for family in self.pool.training if family[0].kind in plan.mix)

    def weights(self, name: str, plan: Plan) -> dict[str, Array]:
        return self._step(name, partial(self._train, name, plan))

    def entailment_features(self) -> tuple[dict[str, Array], Array]:
        """Return the entailment model's ranges, and its features of the validation rows."""
        encoder = entailment.SHAPE.encoder

        def measure() -> dict[str, Array]:
            subwords, words = self._subwords(encoder), _words(encoder)
            return entailment.measure_ranges(self.pool.training, subwords, words, self.device)

        ranges = self._step("entailment-ranges", measure)
        headless = Entailment(entailment.SHAPE, ranges, heads=np.zeros((1, 1)))
        pairs = [(example.source, example.target) for example in self.validation[:_ENTAILMENT_ROWS]]
        parts = [
            self._step(f"entailment-{n}", partial(headless.features, pairs[n : n + _PAIRS_A_STEP]))
            for n in range(0, len(pairs), _PAIRS_A_STEP)
        ]
        return ranges, np.concatenate(parts)

    @cached_property
    def validation(self) -> list[Example]:
        return self._step("validation", lambda: validation_rows(self.pool.held_out))

    @cached_property
    def pool(self) -> Pool:
        def make() -> Pool:
            labse = ENCODERS["labse"]
            return pool(self.data, WordVectors(self._subwords(labse), _words(labse)))

        return self._step("examples", make)

    def _step(self, name: str, make: Callable[[], _Result]) -> _Result:
        path, unfinished = self.work / f"{name}.pickle", self.work / f"{name}.unfinished"
        if not path.exists():
            print(f"Making {name}", flush=True)
            unfinished.write_bytes(pickle.dumps(make()))
            unfinished.replace(path)
        return pickle.loads(path.read_bytes())

    def _subwords(self, encoder: Encoder) -> Subwords:
        path = self.work / encoder.subwords.FILE
        encoder.subwords.copy(fetch(encoder, encoder.subwords.FILE), path)
        return encoder.subwords(path)

    def _train(self, name: str, plan: Plan) -> dict[str, Array]:
        families = self.pool.training
        first = first_stage.network(self.work / "first-stage", name)
        encoder = first.shape.encoder
        public = encoder_weights.read_layers(fetch(encoder, WEIGHTS), first.shape.layers)
        ops = TorchOperations(first_stage.with_new_heads(first), public, self.device)
        forward = partial(run, ops, first.shape, HEADS)
        subwords, words = self._subwords(encoder), _words(encoder)
        checkpoint = self.work / f"{name}.checkpoint"
        fit(ops, forward, plan, batches(plan, families, subwords), words, checkpoint)
        sample = batches(replace(plan, steps=_BATCHES_FOR_RANGES), families, subwords)
        widen_ranges(ops, forward, map(padded, sample), words)
        return ops.arrays()


def _calibrated(
    network: Network, scoring: Scoring, examples: list[Example], observed: Observed
) -> tuple[Network, Array]:
    """Print its figures, and also return the examples' scores."""
    network = calibrated(network, scoring, examples, observed)
    scores, risks = network.judge(observed.outputs, observed.subwords)
    for kind, figure in summary(examples, scores, risks).items():
        print(f"{network.name}, on rows held out from {kind}: {figure:.3f}")
    return network, scores


def _words(encoder: Encoder) -> Array:
    return np.concatenate(list(encoder_weights.read_words(fetch(encoder, WEIGHTS))))
