"""The steps from a data folder to a model. Each keeps its result, so none is done twice."""

import pickle
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from refree.model.model import Model
from refree.neural import encoder_weights, inference
from refree.neural.download import fetch
from refree.neural.encoders import ENCODERS, WEIGHTS, Encoder
from refree.neural.subwords import Subwords
from refree.records import Segment, in_batches
from refree.text.fingerprints import pair_prints
from training import packaging, validation
from training.examples import Example
from training.fitting import fit, measure_ranges, predict, schedule
from training.network import Network
from training.plans import BLEND, Plan
from training.pooling import pool
from training.pruning import narrowed, slimmed
from training.tensors import Array, Tensors, encode


class Rebuild:
    def __init__(self, data: Path, work: Path, device: str) -> None:
        self.data, self.work, self.device = data, work, device
        self.models: dict[str, Model] = {}

    def model(self, name: str, plan: Plan) -> Model:
        """A plan's teacher must have been made first."""
        examples = self._step(
            plan.shape.encoder_name,
            lambda: encode(*self._pooled, self._subwords(plan.shape.encoder)),
        )
        weights, held_out = self._step(name, partial(self._train, name, plan, examples))
        network = packaging.blended(
            name, plan.shape, plan.heads, weights, BLEND, held_out, examples
        )
        scores = held_out["sentence"] @ network.blend[:-1]
        for kind, figure in validation.summary(scores, examples, held_out["rows"]).items():
            print(f"{name}, correlation on rows held out from {kind}: {figure:.3f}")
        assessed = [e for e, held in zip(*self._pooled, strict=True) if held and e.kind == "mlqe"]
        seen = len(np.unique(np.concatenate(schedule(plan, examples))))
        self.models[name] = packaging.calibrated(network, assessed, seen)
        return self.models[name]

    def labelled_prints(self) -> Array:
        """Return the marks by which `triage` knows the rated rows that were trained on."""
        pairs = zip(*self._pooled, strict=True)
        rated = [e for e, is_held_out in pairs if not is_held_out and not e.kind.startswith("made")]
        return np.unique(pair_prints([Segment(e.source, e.target) for e in rated]))

    def _step(self, name: str, make: Callable[[], Any]) -> Any:
        path, unfinished = self.work / f"{name}.pickle", self.work / f"{name}.partial"
        if not path.exists():
            print(f"Making {name}", flush=True)
            unfinished.write_bytes(pickle.dumps(make()))
            unfinished.replace(path)
        return pickle.loads(path.read_bytes())

    @cached_property
    def _pooled(self) -> tuple[list[Example], list[bool]]:
        labse = ENCODERS["labse"]
        return self._step("examples", lambda: pool(self.data, self._subwords(labse), _words(labse)))

    def _subwords(self, encoder: Encoder) -> Subwords:
        path = self.work / encoder.subwords.FILE
        encoder.subwords.copy(fetch(encoder, encoder.subwords.FILE), path)
        return encoder.subwords(path)

    def _train(self, name: str, plan: Plan, examples: Tensors) -> tuple[Any, Any]:
        taught = None
        if plan.teacher:
            taught = self._step(f"{name}-taught", partial(self._teach, plan, examples))
        torch.manual_seed(plan.seed)
        layers = encoder_weights.read_layers(fetch(plan.shape.encoder, WEIGHTS), plan.shape.layers)
        network = Network(plan, layers, self.device)
        words = torch.as_tensor(_words(plan.shape.encoder), device=self.device)
        if plan.kept_units:
            layers = narrowed(layers, network, examples, words, plan.kept_units)
            network = Network(plan, layers, self.device)
        if plan.kept_share:
            first = self.models[plan.teacher].extractor.network.weights
            network.assign(slimmed(first, network.assign(first), examples, words, plan.kept_share))
        fit(network, plan, examples, words, self.work / f"{name}.checkpoint", taught)
        rows = validation.held_out_rows(examples)
        weights = network.arrays() | measure_ranges(network, examples, words)
        return weights, {"rows": rows, **predict(network, examples, rows, words)}

    def _teach(self, plan: Plan, examples: Tensors) -> Array:
        """Have the teacher rate the rows that its pupil will see."""
        pooled, teacher = self._pooled[0], self.models[plan.teacher].extractor.network
        rows = np.unique(np.concatenate(schedule(plan, examples)))
        wanted = examples.indices[rows[np.isin(examples.kinds[rows], plan.taught_kinds)]].tolist()
        segments = (
            (index, Segment(pooled[index].source, pooled[index].target)) for index in wanted
        )
        names = ("sentence", "summary") if plan.kept_share else ("sentence",)
        width = sum(teacher.output_sizes[name] for name in names)
        taught = np.full((len(pooled), width), np.nan, np.float32)
        for indices, predictions in inference.predict(teacher, in_batches(segments), None, "cpu"):
            taught[indices] = np.hstack([predictions.outputs[name] for name in names])
        return taught


def _words(encoder: Encoder) -> Array:
    return np.concatenate(list(encoder_weights.read_words(fetch(encoder, WEIGHTS))))
