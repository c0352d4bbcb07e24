"""Products with a frozen matrix in 8-bit integers, which a CPU does over twice as fast.

The forward pass rounds as scoring does, so training also learns to live with that rounding.
"""

from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import Tensor

from refree._util.arrays import Array
from refree.neural.graph import Graph


class FrozenLinear:
    def __init__(self, matrix: Array, ranges: Array, *, follows_gelu: bool) -> None:
        """`matrix` has a row for each output, and `ranges` bounds each input."""
        self.forward = _Product(matrix, ranges, follows_gelu=follows_gelu)
        self.backward = _Product(matrix.T, np.ones(len(matrix)), follows_gelu=False)

    def __call__(self, x: Tensor) -> Tensor:
        return _Function.apply(x, self)


class _Product:
    def __init__(self, matrix: Array, ranges: Array, *, follows_gelu: bool) -> None:
        outputs, inputs = matrix.shape
        weights = {"m.weight": matrix, "m.bias": np.zeros(outputs), "m.ranges": ranges}
        graph = Graph(weights, quantised=True)
        x = graph.input("x", np.float32, inputs)
        # The graph chooses its zero point by the operator that made the input.
        x = type(x)(graph, x.name, "Gelu") if follows_gelu else x
        model = graph.finish({"y": graph.linear("m", x, outputs)})
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def __call__(self, x: Tensor) -> Tensor:
        return torch.from_numpy(self._session.run(None, {"x": x.detach().contiguous().numpy()})[0])


class _Function(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, linear: FrozenLinear) -> Tensor:
        context.linear = linear
        return linear.forward(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        # Subwords' gradients differ in size by orders of magnitude, so each has its own range.
        ranges = gradient.abs().amax(-1, keepdim=True).clamp_(min=1e-20)
        return context.linear.backward(gradient / ranges).mul_(ranges), None
