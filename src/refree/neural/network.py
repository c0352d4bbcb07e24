"""A trained network as a model stores it: our weights, and how its outputs become a score."""

import hashlib
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from refree.arrays import Array
from refree.cache import prepared
from refree.neural.architecture import SENTENCE_OUTPUTS, Shape
from refree.neural.runtime import Runtime, check_device, is_quantised
from refree.neural.spans import doubtful_spans
from refree.segment import Span
from refree.storage import stored

PRETRAINED = ("base", "lite")
NETWORK = "network"
"""A network's name among a model's resources."""

# Raise this when what `prepare` writes changes, so that older copies are passed over.
_COPY_VERSION = 1

_opening = threading.Lock()


@stored("network")
@dataclass(frozen=True, eq=False)
class Network:
    name: str
    shape: Shape
    weights: dict[str, Array]
    blend: Array
    """The score's weight for each sentence output, and then its intercept."""
    span_threshold: float

    @property
    def output_sizes(self) -> dict[str, int]:
        """The length of each vector that it gives for a pair."""
        measures = self.weights["reader.matches.weight"].shape[1]
        return {
            "sentence": len(SENTENCE_OUTPUTS),
            "summary": self.shape.reader_width,
            "matches": 2 * measures,
        }

    def prepare(self, device: str = "cpu", cache: Path | None = None) -> Path:
        """Return the folder of its runnable copy, downloading and making that if need be."""
        quantised = is_quantised(device)

        def build(folder: Path) -> None:
            from refree.neural.preparing import prepare

            prepare(folder, self.shape, self.weights, quantised=quantised)

        return prepared(f"{self._digest}-{'int8' if quantised else 'float32'}", build, cache)

    def runtime(self, device: str = "cpu") -> Runtime:
        with _opening:
            if device not in self._runtimes:
                check_device(device)
                self._runtimes[device] = Runtime(self.prepare(device), self.shape.encoder, device)
            return self._runtimes[device]

    def spans(self, target: str, doubts: Array, device: str) -> list[Span]:
        offsets = self.runtime(device).subwords.offsets(target)
        return doubtful_spans(target, offsets, doubts, self.span_threshold)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Another process gets the weights and opens its own run time."""
        return Network, (self.name, self.shape, self.weights, self.blend, self.span_threshold)

    @cached_property
    def _runtimes(self) -> dict[str, Runtime]:
        return {}

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256(
            f"{_COPY_VERSION} {self.shape.encoder.revision} {self.shape}".encode()
        )
        for name in sorted(self.weights):
            digest.update(name.encode() + self.weights[name].tobytes())
        return f"network-{digest.hexdigest()[:16]}"
