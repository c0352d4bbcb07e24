"""Time a command or a function, on Linux."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

REFREE = (sys.executable, "-m", "refree")


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def use_cores(count: int) -> None:
    """Confine this process, and those that it starts, to so many cores."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def finished(
    command: Sequence[object], stdout: int = subprocess.DEVNULL
) -> subprocess.CompletedProcess[str]:
    """Run a command, and show its messages only if it fails."""
    words = list(map(str, command))
    done = subprocess.run(words, stdout=stdout, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done


def run(command: Sequence[object], repeats: int = 1) -> Cost:
    """Return the wall time and peak memory of a whole process, at its fastest."""
    # GNU time starts the command afresh, so this process's own memory is not counted.
    timed = ["time", "--format=%e %M", *command]
    costs = []
    for _ in range(repeats):
        seconds, kilobytes = finished(timed).stderr.split()[-2:]
        costs.append(Cost(float(seconds), int(kilobytes) / 1024))
    return min(costs)


def seconds(function: Callable[[], object], repeats: int = 3) -> float:
    """Return the fastest of a few calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)
