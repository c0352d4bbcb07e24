"""Time a case at each of its sizes, through the command line, Python or the server."""

import json
import logging
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.cases import CASES, Case
from benchmarks.inputs import Inputs
from benchmarks.service import ask, serving
from benchmarks.timing import REFREE, Cost, finished, run, seconds

_SEGMENTS_A_REQUEST = 200
_NOISY_SECONDS = 1.5


def by_command(case: Case, folder: Path) -> Iterator[Cost]:
    """Each is a whole process."""
    for size in case.sizes.values():
        yield _fastest(partial(run, [*REFREE, *case.command(Inputs(folder, size))]), case, size)


def by_python(case: Case, folder: Path) -> Iterator[Cost]:
    """These are calls in one fresh process, whose first call has loaded what they need."""
    for size in case.sizes.values():
        # Naming the inputs writes them, which must not count.
        case.command(Inputs(folder, size))
    done = finished([sys.executable, "-m", __name__, case.name, folder], subprocess.PIPE)
    return (Cost(*json.loads(line)) for line in done.stdout.splitlines())


def by_server(case: Case, folder: Path) -> Iterator[Cost]:
    """One client sends the rows, some at a time."""
    if case.served is None or case.model is None:
        return
    with serving(Inputs(folder, 0).model(case.model), "--no-cache") as (port, process):
        for size in case.sizes.values():
            lines = getattr(Inputs(folder, size), case.served).read_text("utf-8").splitlines()
            rows = [{n: row[n] for n in ("source", "target")} for row in map(json.loads, lines)]
            starts = range(0, len(rows), _SEGMENTS_A_REQUEST)
            requests = [rows[start : start + _SEGMENTS_A_REQUEST] for start in starts]
            yield _fastest(partial(_cost, partial(ask, port, requests), process), case, size)


INTERFACES = {"command": by_command, "python": by_python, "server": by_server}


def _fastest(measure: Callable[[], Cost], case: Case, size: int) -> Cost:
    """The first run may load and compile, and a short one is noisy, so those are run again."""
    first = measure()
    return min(first, measure()) if size == case.tiny or first.seconds < _NOISY_SECONDS else first


def _cost(call: Callable[[], object], process: int | str) -> Cost:
    took, status = seconds(call, 1), Path(f"/proc/{process}/status").read_text()
    return Cost(took, int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024)


def _call(name: str, folder: str) -> None:
    logging.disable(logging.WARNING)
    case = CASES[name]
    for size in case.sizes.values():
        call = partial(case.call, Inputs(Path(folder), size))
        print(json.dumps(_fastest(partial(_cost, call, "self"), case, size)))


if __name__ == "__main__":
    _call(*sys.argv[1:])
