"""What all networks share: a copy in the cache, made on first use, and its run time."""

import hashlib
import threading
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from refree._util.arrays import Array
from refree._util.cache import prepared
from refree._util.schema import ArraySpec
from refree.neural.architecture import Inputs, Operations, Shape, Tensor
from refree.neural.runtime import Runtime, check_device, is_quantised
from refree.neural.shape_check import check_weights

# Raise this when what `export` writes changes, so that older copies are not used.
_COPY_VERSION = 1

Weights = dict[str, Annotated[Array, ArraySpec(("float16", "float32"), (1, 2))]]

_opening = threading.Lock()


class Runnable(ABC):
    shape: Shape
    weights: Weights
    """Our own, which add to the public encoder's or replace them."""

    @abstractmethod
    def outputs(self, ops: Operations, inputs: Inputs) -> dict[str, Tensor]: ...

    def validate(self) -> None:
        check_weights(self.shape, self.weights, self.outputs)

    def prepare(self, device: str = "cpu", cache: Path | None = None) -> Path:
        """Return the folder of its runnable copy, downloading and making that if need be."""
        # Rounding needs the ranges that training measures.
        quantised = is_quantised(device) and bool(self.weights)

        def build(folder: Path) -> None:
            from refree.neural.export import export

            export(folder, self.shape, self.weights, self.outputs, quantised=quantised)

        return prepared(f"{self.cache_name}-{'int8' if quantised else 'float32'}", build, cache)

    def runtime(self, device: str = "cpu") -> Runtime:
        with _opening:
            if device not in self._runtimes:
                check_device(device)
                self._runtimes[device] = Runtime(self.prepare(device), self.shape.encoder, device)
            return self._runtimes[device]

    def __getstate__(self) -> dict[str, Any]:
        """Another process gets the weights and opens its own run time."""
        return {name: value for name, value in vars(self).items() if name != "_runtimes"}

    @cached_property
    def _runtimes(self) -> dict[str, Runtime]:
        return {}

    @cached_property
    def cache_name(self) -> str:
        """A hash of everything that decides what `export` writes."""
        digest = hashlib.sha256(f"{_COPY_VERSION} {_cache_key(self.shape)}".encode())
        for name in sorted(self.weights):
            # Another model's copy must not pass for this one's, even with the same bytes.
            weight = self.weights[name]
            digest.update(f"{name} {weight.dtype} {weight.shape}".encode() + weight.tobytes())
        return f"network-{digest.hexdigest()[:16]}"


def _cache_key(shape: Shape) -> str:
    """Changing this text renames every cached copy, which strands machines with no network."""
    key = (
        f"{shape.encoder.revision} Shape(encoder_name='{shape.encoder_name}', "
        f"layers={shape.layers}, layers_apart={shape.layers_apart}, "
        f"matched_layers={shape.matched_layers}, reader_layers={shape.reader_layers}, "
        f"reader_width={shape.reader_width})"
    )
    return key if shape.version == 1 else f"{key} version {shape.version}"
