"""Time every command and recipe on one core, at three sizes, and then refree beside its peers.

Finished cases are kept in --work, so delete that after changing the code. Needs Linux and GNU time.
"""

import argparse
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tabulate import tabulate

from benchmarks.cases import CASES, Case
from benchmarks.inputs import Inputs
from benchmarks.interfaces import INTERFACES
from benchmarks.timing import REFREE, Cost, run, use_cores
from experiments.checkpoints import kept

MOST_GROWTH = 12
"""In time, for ten times the input."""


def measure(case: Case, interface: str, work: Path) -> list[Cost]:
    def costs() -> list[Cost]:
        if (training := CASES.get(f"train {case.model}")) is not None:
            given = Inputs(work, training.sizes["large"])
            if not Path(given.model(str(case.model))).exists():
                run([*REFREE, *training.command(given)])
        return list(INTERFACES[interface](case, work))

    return [Cost(*cost) for cost in kept(work / "costs", f"{case.name}, {interface}", costs)]


def described(case: Case, interface: str, costs: list[Cost]) -> dict[str, Any]:
    row: dict[str, Any] = {
        "case": case.name,
        "through": interface,
        "usual size": case.usual or None,
    }
    row |= {f"{size}, s": cost.seconds for size, cost in zip(case.sizes, costs, strict=True)}
    row["MB"] = round(costs[:2][-1].megabytes)
    if case.usual:
        _, usual, large = costs
        row |= {"MB, large": round(large.megabytes), "growth": large.seconds / usual.seconds}
        row["a second"] = round(case.sizes["large"] / large.seconds)
    return row


def beside_peers(given: argparse.Namespace) -> None:
    """Each of these benchmarks times refree and its peer in turn."""
    parsers = [f"--{n}={path}" for n in ("evalb", "ccl", "corenlp") if (path := getattr(given, n))]
    benchmarks = {
        "pretrained": (find_spec("transformers"), "PyTorch and transformers", []),
        "language_model": (find_spec("kenlm"), "the package kenlm", []),
        "selection": (given.fda, "--fda", [f"--peer={given.fda}"]),
        "check": (given.pofilter, "--pofilter", [f"--peer={given.pofilter}"]),
        "parsing": (parsers, "--evalb, --ccl or --corenlp", parsers),
    }
    for name, (peer, wanted, options) in benchmarks.items():
        print(f"\n{name}{'' if peer else f' is left out: it needs {wanted}'}", flush=True)
        if peer:
            subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options], check=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--only", default="", help="a pattern of cases; `peers` is the last one")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--fda", help="ai-ku's program")
    parser.add_argument("--pofilter", help="Translate Toolkit's program")
    parser.add_argument("--evalb")
    parser.add_argument("--ccl", help="Seginer's cclparser")
    parser.add_argument("--corenlp", help="a class path")
    given = parser.parse_args()

    cores, rows = os.sched_getaffinity(0), []
    use_cores(1)
    given.work.mkdir(parents=True, exist_ok=True)
    for case in (case for name, case in CASES.items() if re.search(given.only, name)):
        for interface in given.through:
            if costs := measure(case, interface, given.work):
                print(f"{case.name}, {interface}:", *costs, sep="  ", file=sys.stderr)
                rows.append(described(case, interface, costs))
    print(tabulate(rows, "keys", floatfmt=".2f", intfmt=","))
    steep = [f"{r['case']} ({r['through']})" for r in rows if r.get("growth", 0) > MOST_GROWTH]
    print(f"\nOver {MOST_GROWTH} times the time: {'; '.join(steep) or 'none'}")

    os.sched_setaffinity(0, cores)
    if re.search(given.only, "peers"):
        beside_peers(given)


if __name__ == "__main__":
    main()
