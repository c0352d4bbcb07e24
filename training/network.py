"""The architecture's operations in PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from refree.neural.architecture import Inputs, Outputs, run
from training.plans import Plan

_FUNCTIONS = {
    "gelu": functional.gelu,
    "sigmoid": torch.sigmoid,
    "log": torch.log,
    "softmax": lambda x: x.softmax(-1),
}


class Network:
    """Weights are made as the architecture first names them.

    Given a rank, a public matrix stays fixed and gets a low-rank update, which is small to ship.
    """

    def __init__(self, plan: Plan, public: Mapping[str, Any], device: str) -> None:
        self.plan, self.shape, self.device = plan, plan.shape, device
        # With no instructions for them, 16 bits are many times slower than 32.
        is_slow = device == "cpu" and torch.backends.cpu.get_cpu_capability() != "AVX512"
        self._short = torch.float32 if is_slow else torch.bfloat16
        self.public: dict[str, Tensor] = {}
        for name, array in public.items():
            is_matrix = name.endswith("weight") and array.ndim == 2
            kind = self._short if is_matrix and plan.rank else torch.float32
            self.public[name] = torch.as_tensor(array).to(device, kind)
        self.weights: dict[str, nn.Parameter] = {}
        self.learning = False
        self._products: dict[str, tuple[Tensor, Tensor]] | None = None
        ones = torch.ones(1, 1, 1, device=device)
        self(Inputs(ones.expand(1, 1, plan.shape.encoder.width), ones[0].long(), ones, ones, ones))

    def __call__(self, inputs: Inputs) -> Outputs:
        return run(self, self.shape, self.plan.heads, inputs)

    def watched(self, inputs: Inputs) -> tuple[Outputs, dict[str, tuple[Tensor, Tensor]]]:
        """Also return the input and the output of each product that scoring rounds."""
        self._products = products = {}
        outputs = self(inputs)
        self._products = None
        return outputs, products

    def arrays(self) -> dict[str, Any]:
        return {
            name: w.detach().cpu().numpy().astype(np.float16) for name, w in self.weights.items()
        }

    def assign(self, arrays: Mapping[str, Any]) -> "Network":
        for name, weight in self.weights.items():
            # Pruned weights have another shape.
            weight.data = torch.as_tensor(arrays[name]).to(self.device, torch.float32, copy=True)
        return self

    def _is_fixed(self, name: str) -> bool:
        return not name.startswith("encoder.") or int(name.split(".")[1]) < self.plan.fixed_layers

    def _weight(self, name: str, *size: int, mean: float = 0, spread: float = 0) -> Tensor:
        if name in self.public and self._is_fixed(name):
            return self.public[name]
        if name not in self.weights:
            first = self.public[name] if name in self.public else torch.randn(size) * spread + mean
            self.weights[name] = nn.Parameter(first.to(self.device, copy=True))
        return self.weights[name]

    def linear(self, name: str, x: Tensor, width: int, *, exact: bool = False) -> Tensor:
        product = self._linear(name, x, width, exact)
        if self._products is not None and not exact:
            self._products[name] = x, product
        return product

    def _linear(self, name: str, x: Tensor, width: int, exact: bool) -> Tensor:
        kind, inputs = torch.float32 if exact else self._short, x.shape[-1]
        x, bias = x.to(kind), self._weight(f"{name}.bias", width).to(kind)
        if f"{name}.weight" not in self.public or not self.plan.rank:
            # The hint starts silent, so as not to upset the encoder.
            spread = 0 if name == "hint.out" else 0.5 * inputs**-0.5
            matrix = self._weight(f"{name}.weight", width, inputs, spread=spread)
            return functional.linear(x, matrix.to(kind), bias)
        product = functional.linear(x, self.public[f"{name}.weight"], bias)
        if self._is_fixed(name):
            return product
        down = self._weight(f"{name}.down", self.plan.rank, inputs, spread=inputs**-0.5)
        up = self._weight(f"{name}.up", width, self.plan.rank)
        narrow = functional.linear(x, down.to(kind)).flatten(0, 1)
        return torch.addmm(product.flatten(0, 1), narrow, up.to(kind).T).view_as(product)

    def norm(self, name: str, x: Tensor) -> Tensor:
        width = x.shape[-1]
        scale = self._weight(f"{name}.weight", width, mean=1)
        shift = self._weight(f"{name}.bias", width)
        return functional.layer_norm(x.float(), (width,), scale, shift, 1e-12)

    def lookup(self, name: str, indices: Tensor) -> Tensor:
        return functional.embedding(indices, self.public[name])

    def attend(self, qkv: Tensor, bias: Tensor, head_width: int) -> Tensor:
        # On a CPU, attention is slower in 16 bits than in 32.
        qkv = qkv.float() if self.device == "cpu" else qkv
        query, key, value = qkv.unflatten(-1, (3, -1, head_width)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(
            query, key, value, bias[:, None].to(qkv.dtype)
        )
        return attended.transpose(1, 2).flatten(2)

    def drop(self, x: Tensor) -> Tensor:
        return functional.dropout(x, self.plan.dropout, self.learning and x.requires_grad)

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
