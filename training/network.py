"""The architecture's operations in PyTorch."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from refree._util.arrays import Array
from refree.neural.architecture import Inputs
from training.int8 import FrozenLinear

_RANGES = ".ranges"
_FUNCTIONS = {
    "gelu": functional.gelu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "log": torch.log,
    "softmax": lambda x: x.softmax(-1),
}


class TorchOperations:
    """Our weights are trained, and those of the public encoder that they do not replace are frozen.

    A frozen matrix may have a low-rank update, `up @ down`, which is small to ship.
    """

    def __init__(self, ours: Mapping[str, Array], public: Mapping[str, Array], device: str) -> None:
        self.device = device
        self.ranges = {n.removesuffix(_RANGES): a for n, a in ours.items() if n.endswith(_RANGES)}
        """The bound on each input of each product that scoring rounds to 8 bits."""
        self.weights = {
            name: nn.Parameter(torch.tensor(array, dtype=torch.float32, device=device))
            for name, array in ours.items()
            if not name.endswith(_RANGES)
        }
        self.peaks: dict[str, Array] | None = None
        """If set, collects the largest inputs of those products."""
        self._in_8_bits = {
            name: FrozenLinear(public[f"{name}.weight"], ranges, follows_gelu=name.endswith(".out"))
            for name, ranges in self.ranges.items()
            if device == "cpu" and f"{name}.weight" not in ours
        }
        frozen = {name: torch.as_tensor(array, device=device) for name, array in public.items()}
        self._tensors = frozen | self.weights

    def arrays(self) -> dict[str, Array]:
        """Return our weights as a model stores them."""
        found = {name: weight.detach().cpu().numpy() for name, weight in self.weights.items()}
        found |= {name + _RANGES: ranges for name, ranges in self.ranges.items()}
        return {name: array.astype(np.float16) for name, array in found.items()}

    def inputs(self, batch: Mapping[str, Array], words: Array) -> Inputs:
        arrays = {**batch, "vectors": words[batch["ids"]]}
        return Inputs(*(torch.as_tensor(arrays[n], device=self.device) for n in Inputs._fields))

    def linear(self, name: str, x: Tensor, width: int, *, exact: bool = False) -> Tensor:
        if self.peaks is not None and not exact:
            peak = x.abs().amax((0, 1)).cpu().numpy()
            self.peaks[name] = np.maximum(self.peaks.get(name, 1e-3), peak)
        bias = self._tensors[f"{name}.bias"]
        if name in self._in_8_bits:
            product = self._in_8_bits[name](x) + bias
        else:
            product = functional.linear(x, self._tensors[f"{name}.weight"], bias)
        if f"{name}.up" not in self.weights:
            return product
        narrow = functional.linear(x, self.weights[f"{name}.down"]).flatten(0, 1)
        up = self.weights[f"{name}.up"]
        return torch.addmm(product.flatten(0, 1), narrow, up.T).view_as(product)

    def norm(self, name: str, x: Tensor) -> Tensor:
        scale, shift = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
        return functional.layer_norm(x, x.shape[-1:], scale, shift, 1e-12)

    def lookup(self, name: str, indices: Tensor) -> Tensor:
        return functional.embedding(indices, self._tensors[name])

    def attend(self, qkv: Tensor, bias: Tensor, head_width: int) -> Tensor:
        query, key, value = qkv.unflatten(-1, (3, -1, head_width)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, bias[:, None])
        return attended.transpose(1, 2).flatten(2)

    def drop(self, x: Tensor) -> Tensor:
        """Training sees few rows twice, so it needs no dropout."""
        return x

    def apply(self, function: str, x: Tensor) -> Tensor:
        return _FUNCTIONS[function](x)

    def sum(self, x: Tensor, axis: int) -> Tensor:
        return x.sum(axis, keepdim=True)

    def length(self, x: Tensor) -> Tensor:
        return torch.linalg.vector_norm(x, dim=2, keepdim=True)

    def max(self, x: Tensor, axis: int) -> Tensor:
        return x.amax(axis, keepdim=True)

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), -1)
