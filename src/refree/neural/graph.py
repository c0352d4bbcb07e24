"""The architecture's operations as an ONNX graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from refree._util.arrays import Array

_CONTRIB = "com.microsoft"
# Processors without VNNI add pairs of products in 16 bits, which weights of 8 bits could overflow.
_WEIGHT_LEVELS = 63
# GELU hardly goes below 0, so few levels are spent there.
_ZERO_AFTER_GELU = 24


@dataclass(frozen=True)
class Value:
    """A tensor of the graph."""

    graph: "Graph"
    name: str
    operator: str = ""
    width: int = 0
    """Known only of what `linear` returns."""

    def __add__(self, other: Any) -> "Value":
        return self.graph.node("Add", self, other)

    def __sub__(self, other: Any) -> "Value":
        return self.graph.node("Sub", self, other)

    def __mul__(self, other: Any) -> "Value":
        return self.graph.node("Mul", self, other)

    def __truediv__(self, other: Any) -> "Value":
        return self.graph.node("Div", self, other)

    def __matmul__(self, other: Any) -> "Value":
        return self.graph.node("MatMul", self, other)

    def __abs__(self) -> "Value":
        return self.graph.node("Abs", self)

    @property
    def mT(self) -> "Value":  # noqa: N802
        return self.graph.node("Transpose", self, perm=[0, 2, 1])


class Graph:
    """If `quantised`, large products run in 8-bit integers.

    Their inputs are rounded within ranges that were measured in training. Ranges taken from each
    batch, as ONNX Runtime's own quantiser does, would make a score depend on the rows around it.
    """

    def __init__(self, weights: Mapping[str, Array], *, quantised: bool) -> None:
        self.weights, self.quantised = weights, quantised
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, dtype: type, *last: int) -> Value:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, ["rows", "subwords", *last]))
        return Value(self, name)

    def finish(self, outputs: Mapping[str, Value]) -> onnx.ModelProto:
        self._nodes += [helper.make_node("Identity", [v.name], [n]) for n, v in outputs.items()]
        ends = [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in outputs]
        graph = helper.make_graph(self._nodes, "refree", self._inputs, ends, self._constants)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=sets, ir_version=8)

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        return self._node(operator, inputs, 1, attributes)[0]

    def _node(
        self, operator: str, inputs: Sequence[Any], count: int, attributes: dict[str, Any]
    ) -> list[Value]:
        names = [f"v{len(self._nodes)}.{index}" for index in range(count)]
        made = helper.make_node(operator, list(map(self._name, inputs)), names, **attributes)
        self._nodes.append(made)
        return [Value(self, name, operator) for name in names]

    def _name(self, value: Any) -> str:
        if value is None or isinstance(value, Value):
            return value.name if value else ""
        array = np.array(value, np.float32) if type(value) in (int, float) else np.asarray(value)
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def _weight(self, name: str) -> Array:
        return self.weights[name].astype(np.float32)

    def linear(self, name: str, x: Value, width: int, *, exact: bool = False) -> Value:
        matrix, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        if f"{name}.up" in self.weights:
            matrix += self._weight(f"{name}.up") @ self._weight(f"{name}.down")
        if exact:
            product = self._in_64_bits("MatMul", x, matrix.T.astype(np.float64)) + bias
        elif self.quantised:
            product = self._in_8_bits(x, matrix, bias, self._weight(f"{name}.ranges"))
        else:
            product = x @ matrix.T + bias
        return replace(product, width=len(bias))

    def _in_8_bits(self, x: Value, matrix: Array, bias: Array, ranges: Array) -> Value:
        # Each input is scaled by its own range, since a few are a hundred times the others.
        matrix *= ranges
        steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / _WEIGHT_LEVELS
        levels = np.rint(matrix.T / steps).astype(np.int8)
        zero = np.uint8(_ZERO_AFTER_GELU if x.operator == "Gelu" else 128)
        step = 1 / (255 - int(zero))
        rounded = self.node("QuantizeLinear", x * (1 / ranges), step, zero)
        return self.node(
            "MatMulIntegerToFloat", rounded, levels, step, steps, zero, None, bias, domain=_CONTRIB
        )

    def norm(self, name: str, x: Value) -> Value:
        scale, shift = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self.node("LayerNormalization", x, scale, shift, epsilon=1e-12)

    def lookup(self, name: str, indices: Value) -> Value:
        return self.node("Gather", self._weight(name), indices)

    def attend(self, qkv: Value, bias: Value, head_width: int) -> Value:
        heads = qkv.width // (3 * head_width)
        parts = self._node("Split", [qkv], 3, {"axis": 2})
        bias = self.node("Unsqueeze", bias, np.array([1], np.int64))
        return self.node(
            "MultiHeadAttention", *parts, None, None, bias, num_heads=heads, domain=_CONTRIB
        )

    def drop(self, x: Value) -> Value:
        return x

    def apply(self, function: str, x: Value) -> Value:
        if function == "log":
            return self._in_64_bits("Log", x)
        return self.node(function.title(), x, domain=_CONTRIB if function == "gelu" else "")

    def sum(self, x: Value, axis: int) -> Value:
        return self._in_64_bits("ReduceSum", x, np.array([axis], np.int64))

    def _in_64_bits(self, operator: str, x: Value, *others: Array) -> Value:
        """The last bit can follow a row's place in its batch, and later rounding would grow it."""
        wide = self.node(operator, self.node("Cast", x, to=onnx.TensorProto.DOUBLE), *others)
        return self.node("Cast", wide, to=onnx.TensorProto.FLOAT)

    def length(self, x: Value) -> Value:
        # Every vector's width is a multiple of 16, so here the order is always the same.
        return self._in_64_bits("Sqrt", self.node("ReduceSum", x * x, np.array([2], np.int64)))

    def max(self, x: Value, axis: int) -> Value:
        return self.node("ReduceMax", x, axes=[axis])

    def join(self, parts: Sequence[Value]) -> Value:
        return self.node("Concat", *parts, axis=2)
