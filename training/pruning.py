"""Narrow an encoder's feed-forward layers, which take most of its time."""

from collections.abc import Mapping

import numpy as np
from torch import Tensor

from training.fitting import product_inputs
from training.network import Network
from training.tensors import Array, Tensors

_RIDGE = 0.02


def pruned(
    layers: Mapping[str, Array], network: Network, examples: Tensors, words: Tensor, kept: int
) -> dict[str, Array]:
    """Keep the units that sway the output most, and let them stand in for the others."""
    moments: dict[str, Array] = {}
    for name, x in product_inputs(network, examples, words):
        if name.startswith("encoder.") and name.endswith(".out"):
            # A last column of ones carries the bias.
            x = np.pad(x, ((0, 0), (0, 1)), constant_values=1)
            moments[name] = moments.get(name, 0) + (x.T @ x).astype(np.float64)
    layers = dict(layers)
    for name, gram in moments.items():
        matrix = np.column_stack([layers[f"{name}.weight"], layers[f"{name}.bias"]])
        variances = np.diag(gram) - gram[-1] ** 2 / gram[-1, -1]
        sway = (variances * np.square(matrix).sum(axis=0))[:-1]
        units = np.sort(np.argsort(-sway)[:kept])
        columns = np.append(units, len(sway))
        lost = matrix.copy()
        lost[:, columns] = 0
        own = gram[np.ix_(columns, columns)] + _RIDGE * np.median(variances) * np.eye(kept + 1)
        refitted = matrix[:, columns] + np.linalg.solve(own, gram[columns] @ lost.T).T
        refitted = refitted.astype(np.float32)
        layers[f"{name}.weight"], layers[f"{name}.bias"] = refitted[:, :-1], refitted[:, -1]
        for kind in ("weight", "bias"):
            inner = f"{name.removesuffix('out')}in.{kind}"
            layers[inner] = layers[inner][units]
    return layers
