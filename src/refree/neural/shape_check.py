"""Check that a network's weights are exactly those that its architecture uses."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import require
from refree.neural.architecture import Inputs, Operations, Shape


def check_weights(
    shape: Shape, weights: Mapping[str, Array], run: Callable[[Operations, Inputs], object]
) -> None:
    """Run the architecture on one subword, computing only shapes. Raise ValueError on a misfit."""
    ones = np.ones((1, 1, 1))
    inputs = Inputs(np.ones((1, 1, shape.encoder.width)), ones[0], ones, ones, ones)
    ops = _ShapeOperations(weights, shape.encoder.width)
    run(ops, inputs)
    unused = weights.keys() - ops.used
    require(not unused, f"the network has no use for the weight {min(unused, default='')}")


class _ShapeOperations:
    """Each operation returns ones, in the shape that the real one would."""

    def __init__(self, weights: Mapping[str, Array], encoder_width: int) -> None:
        self._weights = weights
        self._encoder_width = encoder_width
        self.used: set[str] = set()

    def _expect(self, name: str, *shape: int) -> None:
        require(name in self._weights, f"the network lacks the weight {name}")
        require(self._weights[name].shape == shape, f"the weight {name} has the wrong shape")
        self.used.add(name)

    def _is_public(self, name: str) -> bool:
        """Tell whether the public encoder supplies this weight."""
        return name.startswith(("encoder.", "embedding.")) and name not in self._weights

    def linear(self, name: str, x: Array, width: int, *, exact: bool = False) -> Array:
        inputs, public_inputs = x.shape[-1], self._encoder_width
        if name.endswith(".out"):
            public_inputs *= 4
        if self._is_public(f"{name}.weight"):
            require(inputs == public_inputs, f"the layer before {name} has the wrong size")
        else:
            # Pruning removes attention heads and inner units.
            if name.endswith((".qkv", ".in")) and f"{name}.weight" in self._weights:
                pruned = len(self._weights[f"{name}.weight"])
                require(0 < pruned <= width, f"the weight {name}.weight has the wrong shape")
                width = pruned
            self._expect(f"{name}.weight", width, inputs)
        if not (self._is_public(f"{name}.weight") and self._is_public(f"{name}.bias")):
            self._expect(f"{name}.bias", width)
        if f"{name}.up" in self._weights:
            rank = self._weights[f"{name}.up"].shape[-1]
            self._expect(f"{name}.up", width, rank)
            self._expect(f"{name}.down", rank, inputs)
        # A network with weights of its own is quantised, within these ranges.
        if self._weights and not exact:
            self._expect(f"{name}.ranges", inputs)
            require(self._weights[f"{name}.ranges"].min() > 0, f"{name}.ranges is not positive")
        return np.ones((1, 1, width))

    def norm(self, name: str, x: Array) -> Array:
        for weight in (f"{name}.weight", f"{name}.bias"):
            if not self._is_public(weight):
                self._expect(weight, x.shape[-1])
        return np.ones_like(x)

    def lookup(self, name: str, indices: Array) -> Array:
        return np.ones((1, 1, self._encoder_width))

    def attend(self, qkv: Array, bias: Array, head_width: int) -> Array:
        require(qkv.shape[-1] % (3 * head_width) == 0, "an attention layer has a partial head")
        return np.ones((1, 1, qkv.shape[-1] // 3))

    def drop(self, x: Array) -> Array:
        return x

    def apply(self, function: str, x: Array) -> Array:
        return np.ones_like(x)

    def sum(self, x: Array, axis: int) -> Array:
        return np.ones_like(x.sum(axis, keepdims=True))

    def length(self, x: Array) -> Array:
        return self.sum(x, 2)

    def max(self, x: Array, axis: int) -> Array:
        return self.sum(x, axis)

    def join(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=2)
