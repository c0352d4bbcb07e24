"""Time `dcu-mixed` with every resource of the paper, on 3,000 rows and two cores."""

import json
import os
import tempfile
from pathlib import Path

from benchmarks.timing import REFREE, run, use_cores
from experiments.dcu_sets import labelled, options_of


def main() -> None:
    use_cores(2)
    data = labelled("mqm")
    given = options_of(data)
    options = [f"--{name}={value}" for name in ("corpus", "tagged") for value in given[name]]
    options += [f"--treebank={given['treebank']}", "--langs=en-de", "--lower-is-better"]
    with tempfile.TemporaryDirectory() as name:
        folder, os.environ["REFREE_CACHE"] = Path(name), name
        for part, rows in (("train", data.train), ("dev", data.dev)):
            (folder / f"{part}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        train = "train", folder / "train.jsonl", "--recipe=dcu-mixed", "-o", folder / "model"
        print(f"Training: {run([*REFREE, *train, *options])}")
        cost = run([*REFREE, "score", folder / "dev.jsonl", "-m", folder / "model"])
        print(f"Scoring {len(data.dev):,} rows: {cost}")


if __name__ == "__main__":
    main()
