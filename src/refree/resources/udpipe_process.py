"""Run a UDPipe model in a child process, because its C++ code can crash on a damaged model."""

import contextlib
import json
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from refree._util.arrays import Array
from refree.errors import ModelError
from refree.formats.writing import scratch_folder

_WORKER = Path(__file__).with_name("udpipe_worker.py")


class UdpipeProcess:
    """Threads take turns. The child ends with this object, or with the first failure."""

    def __init__(self, model: Array) -> None:
        self._lock = threading.Lock()
        # UDPipe loads only from a file.
        with scratch_folder() as folder:
            path = folder / "model"
            model.tofile(path)
            self._child = subprocess.Popen(
                [sys.executable, "-P", str(_WORKER), str(path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            self._stop = weakref.finalize(self, _stop, self._child)
            with self._stopping_on_failure():
                self.has_tokeniser: bool = self._receive()["has_tokeniser"]

    @property
    def is_running(self) -> bool:
        """False in a forked process too, which must not share its parent's child."""
        return self._child.poll() is None

    def tag(self, sentences: Sequence[str]) -> list[str]:
        """Return the CoNLL-U of each sentence."""
        assert self._child.stdin is not None
        with self._lock, self._stopping_on_failure():
            self._child.stdin.write(json.dumps(sentences).encode() + b"\n")
            self._child.stdin.flush()
            return self._receive()["conllu"]

    def _receive(self) -> dict[str, Any]:
        assert self._child.stdout is not None
        reply = json.loads(self._child.stdout.readline())
        if "error" in reply:
            raise _unusable(reply["error"].rstrip(".!"))
        return reply

    @contextlib.contextmanager
    def _stopping_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            self._stop()
            raise _unusable("UDPipe crashed on it, or took too much time or memory") from error
        except BaseException:
            # After an interruption, the next caller would get this caller's reply.
            self._stop()
            raise


def _stop(child: "subprocess.Popen[bytes]") -> None:
    # Leaving the block closes the pipes and waits for the child.
    with contextlib.suppress(OSError), child:
        child.kill()


def _unusable(cause: str) -> ModelError:
    return ModelError(
        f"the tagger cannot be used: {cause}. Copy the model again, or train with another UDPipe "
        "model or with CoNLL-U."
    )
