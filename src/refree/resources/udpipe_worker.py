"""The program that runs one UDPipe model: `python udpipe_worker.py MODEL`.

It first writes whether the model loaded and has a tokeniser. It then answers each list of sentences
with their CoNLL-U. Every message is a line of JSON. It imports nothing of refree, to start quickly.
"""

import contextlib
import json
import signal
import sys
from pathlib import Path
from typing import Any

# Of processor time, to load the model or tag one sentence. Real models need a few seconds at most.
_SECONDS = 30
_BASE_MEMORY = 1 << 30
_MEMORY_PER_MODEL_BYTE = 100


def main(path: Path) -> None:
    from ufal import udpipe

    _limit_memory(_BASE_MEMORY + _MEMORY_PER_MODEL_BYTE * path.stat().st_size)
    _restart_timer()
    model = udpipe.Model.load(str(path))
    if model is None:
        _send({"error": "it is not a model of UDPipe 1"})
        return
    has_tokeniser = model.newTokenizer("") is not None
    _send({"has_tokeniser": has_tokeniser})
    reader = "tokenizer=presegmented" if has_tokeniser else "horizontal"
    pipeline = udpipe.Pipeline(model, reader, "", "none", "conllu")
    for request in sys.stdin.buffer:
        error, tagged = udpipe.ProcessingError(), []
        for sentence in json.loads(request):
            _restart_timer()
            tagged.append(pipeline.process(sentence, error))
            if error.occurred():
                break
        _send({"error": error.message} if error.occurred() else {"conllu": tagged})


def _send(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


def _limit_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        # A core dump would hold the user's text.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # This fails where a lower limit is set already, and on macOS.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _restart_timer() -> None:
    """The timer's signal ends the process, even inside compiled code."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, _SECONDS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
