"""Run a prepared copy of a network with ONNX Runtime."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.cache import verify
from refree._util.schema import damaged_model
from refree.errors import InputError, ModelError
from refree.neural.architecture import layout
from refree.neural.encoders import Encoder
from refree.neural.word_table import Words

GRAPH, WORDS, VOCABULARY = "graph.onnx", "words.bin", "vocabulary"

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
# A small job is over before another session would have paid for its opening.
_RUNS_BEFORE_OPENING = 24
# Each has its own copy of the weights.
_MOST_SESSIONS = {"cpu": 4, "cuda": 1}


class Runtime:
    def __init__(self, folder: Path, encoder: Encoder, device: str) -> None:
        self._folder, self._width, self._device = folder, encoder.width, device
        with _reporting_damage(folder):
            verify(folder, GRAPH, VOCABULARY)
        self.subwords = encoder.subwords(folder / VOCABULARY)
        self._first = _open_session(folder / GRAPH, device)
        self._names = [output.name for output in self._first.get_outputs()]
        self._idle, self._shared_runs = [self._first], 0

    def words(self, ids: Array) -> Words:
        with _reporting_damage(self._folder):
            return Words(self._folder / WORDS, self._width, ids)

    def run(self, words: Words, ids: Array, splits: Array) -> dict[str, Array]:
        """Run rows of one length, whose targets begin at `splits`. Padding would alter rounding."""
        length = ids.shape[1]
        inputs = layout(length, np.full(len(ids), length), splits)
        inputs["vectors"] = words[ids]
        with self._session() as session:
            outputs = session.run(None, inputs)
        if not all(np.isfinite(output).all() for output in outputs):
            raise damaged_model("its network's outputs are not numbers")
        return dict(zip(self._names, outputs, strict=True))

    @contextmanager
    def _session(self) -> Iterator[Any]:
        """Threads that share a session pass its buffers from core to core, a 10% loss."""
        try:
            session = self._idle.pop()
        except IndexError:
            session = None
        if session is None:
            self._shared_runs += 1
            opened, waiting = divmod(self._shared_runs, _RUNS_BEFORE_OPENING)
            if waiting or opened >= _MOST_SESSIONS[self._device]:
                yield self._first
                return
            session = _open_session(self._folder / GRAPH, self._device)
        try:
            yield session
        finally:
            self._idle.append(session)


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
            f"the cached copy {folder} is damaged ({error}). Repair it with "
            "`refree download MODEL`, or delete that folder and run again."
        ) from error
