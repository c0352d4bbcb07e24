"""Remove attention heads and feed-forward units, and let the others stand in for them.

Each removal is the one that changes a layer's output least, as in the optimal brain surgeon.
"""

import heapq
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from refree.neural.architecture import READER_HEAD_WIDTH, Shape
from training.fitting import sample_inputs, schedule
from training.network import Network
from training.plans import BLEND
from training.tensors import Array, Tensors

_RIDGE = 0.02
_UNITS_AT_ONCE = 16
# A head takes this much longer than as many weights of a feed-forward layer.
_HEAD_COST = 1.25


class _Removal(NamedTuple):
    harm: float
    """For each unit of time that it saves."""
    saving: float
    name: str
    kept: Array
    matrix: Array
    """Over the inputs that are kept, with the bias as its last column."""


def narrowed(
    weights: Mapping[str, Array], network: Network, examples: Tensors, words: Tensor, units: int
) -> dict[str, Array]:
    """Keep so many units in each feed-forward layer of an encoder that has learned no task."""
    found = dict(weights)
    for name, (moments, _) in _statistics(network, examples, words).items():
        if name.startswith("encoder.") and name.endswith(".out"):
            removals = _removals(name, weights, moments, np.eye(len(weights[f"{name}.bias"])), 1)
            found |= _after(next(one for one in removals if len(one.kept) <= units), weights)
    return found


def slimmed(
    weights: Mapping[str, Array], network: Network, examples: Tensors, words: Tensor, share: float
) -> dict[str, Array]:
    """Keep a share of the layers' work, wherever the trained network's score needs it most."""
    by_layer = [
        list(_removals(name, weights, *statistics, _group_size(name, network.shape)))
        for name, statistics in _statistics(network, examples, words).items()
    ]
    removals = list(heapq.merge(*by_layer, key=lambda removal: removal.harm))
    saved = list(accumulate(removal.saving for removal in removals))
    last = {one.name: one for one in removals[: np.searchsorted(saved, (1 - share) * saved[-1])]}
    return dict(weights) | {n: a for one in last.values() for n, a in _after(one, weights).items()}


def _group_size(name: str, shape: Shape) -> int:
    if name.endswith(".out"):
        return 1
    return shape.encoder.head_width if name.startswith("encoder.") else READER_HEAD_WIDTH


def _statistics(network: Network, examples: Tensors, words: Tensor) -> dict[str, list[Array]]:
    """Return the second moments of each prunable product's input, and of its output's gradient."""
    sums: dict[str, list[Array]] = {}
    blend = torch.tensor(
        [BLEND.get(name, 0.0) for name in network.plan.heads.sentence], device=network.device
    )
    for inputs in sample_inputs(examples, np.concatenate(schedule(network.plan, examples)), words):
        inputs.vectors.requires_grad_()
        outputs, products = network.watched(inputs)
        names = [n for n in products if n.endswith((".mix", ".out")) and n != "hint.out"]
        score = outputs.sentence[:, 0] @ blend
        gradients = torch.autograd.grad(score.sum(), [products[name][1] for name in names])
        present = (inputs.source + inputs.target)[..., 0] > 0
        for name, gradient in zip(names, gradients, strict=True):
            # A last column of ones carries the bias.
            x = torch.nn.functional.pad(products[name][0].detach(), (0, 1), value=1)
            own = [part[present].float().cpu().numpy() for part in (x, gradient)]
            earlier = zip(sums.get(name, (0, 0)), own, strict=True)
            sums[name] = [total + (rows.T @ rows).astype(np.float64) for total, rows in earlier]
    return sums


def _removals(
    name: str, weights: Mapping[str, Array], moments: Array, sensitivity: Array, size: int
) -> Iterator[_Removal]:
    """Remove inputs in groups of `size`, one head or some units at a time, until few are left."""
    matrix = np.column_stack([weights[f"{name}.weight"], weights[f"{name}.bias"]]).astype(float)
    variances = np.diag(moments) - moments[-1] ** 2 / moments[-1, -1]
    inverse = np.linalg.inv(moments + _RIDGE * np.median(variances) * np.eye(len(moments)))
    groups = np.arange(len(moments) - 1).reshape(-1, size)
    count, cost = (_UNITS_AT_ONCE, 2) if size == 1 else (1, 4 * _HEAD_COST)
    saving = cost * count * size * len(matrix)

    def harm(columns: Array) -> float:
        own = np.linalg.solve(inverse[np.ix_(columns, columns)], matrix[:, columns].T)
        return float(np.sum(own.T * weighed[:, columns]))

    while len(groups) > count:
        weighed = sensitivity @ matrix
        least = np.argsort(list(map(harm, groups)))[:count]
        columns, groups = groups[least].ravel(), np.delete(groups, least, axis=0)
        done = harm(columns)
        stand_ins = np.linalg.solve(inverse[np.ix_(columns, columns)], inverse[columns])
        matrix = matrix - matrix[:, columns] @ stand_ins
        inverse = inverse - inverse[:, columns] @ stand_ins
        kept = groups.ravel()
        yield _Removal(done / saving, saving, name, kept, matrix[:, [*kept, -1]].astype(np.float32))


def _after(removal: _Removal, weights: Mapping[str, Array]) -> dict[str, Array]:
    """Return the weights of the product, and of the one before it, which feeds it."""
    layer, _, kind = removal.name.rpartition(".")
    before = f"{layer}.{'in' if kind == 'out' else 'qkv'}"
    width = weights[f"{removal.name}.weight"].shape[1]
    starts = range(0, len(weights[f"{before}.bias"]), width)
    rows = np.concatenate([start + removal.kept for start in starts])
    return {
        f"{removal.name}.weight": removal.matrix[:, :-1],
        f"{removal.name}.bias": removal.matrix[:, -1],
        **{f"{before}.{part}": weights[f"{before}.{part}"][rows] for part in ("weight", "bias")},
    }
