"""Run a prepared copy of a network with ONNX Runtime."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from refree.arrays import Array
from refree.cache import verify
from refree.errors import InputError, ModelError
from refree.neural.architecture import layout
from refree.neural.encoders import Encoder
from refree.neural.word_table import Words

GRAPH, WORDS, VOCABULARY = "graph.onnx", "words.bin", "vocabulary"

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class Runtime:
    def __init__(self, folder: Path, encoder: Encoder, device: str) -> None:
        self._folder, self._width = folder, encoder.width
        with _reporting_damage(folder):
            verify(folder, GRAPH, VOCABULARY)
        self.subwords = encoder.subwords(folder / VOCABULARY)
        self._session = _open_session(folder / GRAPH, device)
        self._names = [output.name for output in self._session.get_outputs()]

    def words(self, ids: Array) -> Words:
        with _reporting_damage(self._folder):
            return Words(self._folder / WORDS, self._width, ids)

    def run(self, words: Words, ids: Array, splits: Array) -> dict[str, Array]:
        """Run rows of one length, whose targets begin at `splits`. Padding would sway rounding."""
        length = ids.shape[1]
        inputs = layout(length, np.full(len(ids), length), splits)
        found = self._session.run(None, {"vectors": words[ids], **inputs})
        return dict(zip(self._names, found, strict=True))


def is_quantised(device: str) -> bool:
    if device not in _PROVIDERS:
        raise InputError(f"there is no device '{device}'. Choose from {', '.join(_PROVIDERS)}.")
    return device == "cpu"


def check_device(device: str) -> None:
    if (
        not is_quantised(device)
        and _PROVIDERS[device] not in _onnxruntime().get_available_providers()
    ):
        raise InputError(
            "this ONNX Runtime has no CUDA. Replace the package onnxruntime with onnxruntime-gpu, "
            "or leave out --device."
        )


def _open_session(graph: Path, device: str) -> Any:
    runtime = _onnxruntime()
    options = runtime.SessionOptions()
    # Our own threads each run whole rows, which scales better than splitting every product.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Plans of memory are kept for each shape of input, and there are thousands of shapes.
    options.enable_mem_pattern = False
    # TF32 would make scores on a GPU depend on their batch.
    provider = _PROVIDERS[device], {"use_tf32": "0"} if device == "cuda" else {}
    # The fused kernel is several times slower than the two that it replaces.
    session = runtime.InferenceSession(
        str(graph), options, [provider], disabled_optimizers=["SkipLayerNormFusion"]
    )
    if provider[0] not in session.get_providers():
        raise InputError(
            "CUDA could not be started; ONNX Runtime gives the reason above. Install the driver "
            "and libraries that it names, or leave out --device."
        )
    return session


def _onnxruntime() -> Any:
    # It reports to its maker unless this is set before it loads.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


@contextmanager
def _reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise ModelError(
            f"cannot read {error.filename}: {error.strerror}. Give this user the right to read "
            "it, or set REFREE_CACHE to another folder."
        ) from error
    except (OSError, ValueError) as error:
        raise ModelError(
            f"the cached copy {folder} is damaged ({error}). Mend it with `refree download MODEL`, "
            "or delete that folder and run again."
        ) from error
