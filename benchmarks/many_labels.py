"""Time training on 100,000 distinct rows with HTER, and a corpus of 245,000 pairs, on two cores."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from benchmarks.timing import REFREE, run, use_cores
from experiments import datasets

ROWS = 100_000
_SETS = ("wmt18-hter/*", "wmt19-hter/*", "autodesk/*")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="+", metavar="RECIPE")
    given = parser.parse_args()
    use_cores(2)
    paths = [path for name in _SETS for path in datasets.DATA.glob(f"qe/{name}.train.jsonl.gz")]
    names = (str(path.relative_to(datasets.DATA)).removesuffix(".jsonl.gz") for path in paths)
    rows = [row for name in sorted(names) for row in datasets.rows(name)]
    corpora = [f"--corpus={path}" for path in datasets.corpora("en-de")]
    with tempfile.TemporaryDirectory() as folder:
        lines = (f"{json.dumps(row)}\n" for row in random.Random(0).sample(rows, ROWS))
        (labelled := Path(folder, "rows.jsonl")).write_text("".join(lines))
        for recipe in given.recipes:
            options = "--recipe", recipe, "--langs", "en-de", "-o", Path(folder, "model")
            print(f"{recipe}: {run([*REFREE, 'train', labelled, *options, *corpora])}", flush=True)


if __name__ == "__main__":
    main()
