"""Change each array and number of a saved model in turn, and print what then kills or hangs a run.

    python -m tests.tampering tests/data/format-3 [EVERY]

A stranger can forge the checksums, so they are passed by. Each run is a fork, with capped memory.
"""

import json
import logging
import os
import resource
import signal
import sys
from collections import Counter
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np

import refree
from refree._util.storage import unpack
from refree.model.parser import Parser
from tests.helpers import json_lines

LARGE, SECONDS, BYTES = 2_000_000_000, 5, 12 << 30


def changed_arrays(array):
    yield "cut", array[: len(array) // 2] if array.ndim else array
    if array.ndim > 1:
        yield "narrow", array[:, :1].copy()
    if array.dtype.kind == "i":
        most = min(LARGE, np.iinfo(array.dtype).max)
        yield "large", np.where(array > 0, most, array).astype(array.dtype)
        yield "negative", np.where(array > 0, -most, array).astype(array.dtype)
    if array.dtype.kind == "f":
        yield "nan", np.full_like(array, np.nan)
        yield "infinite", np.full_like(array, np.inf)
    if array.dtype.kind in "iu":
        yield "zero", np.zeros_like(array)


def places_of_integers(tree, place=()):
    if type(tree) is int:
        yield place
    elif isinstance(tree, dict | list):
        for key in tree if isinstance(tree, dict) else range(min(len(tree), 6)):
            if key != "training":
                yield from places_of_integers(tree[key], (*place, key))


def tamperings(tree, arrays):
    for name, array in arrays.items():
        for how, changed in changed_arrays(array):
            yield f"{name} {how}", tree, arrays | {name: changed}
    for place in places_of_integers(tree):
        for value in (LARGE, -LARGE):
            changed = json.loads(json.dumps(tree))
            reduce(getitem, place[:-1], changed)[place[-1]] = value
            yield f"{'.'.join(map(str, place))} {value}", changed, arrays


def use(tree, arrays, rows):
    model = unpack(tree, arrays)
    if isinstance(model, Parser):
        return list(model.parse([row["source"] for row in rows], threads=1))
    return list(model.score(rows, threads=1))


def main(folder, every=1):
    logging.disable(logging.WARNING)
    rows = json_lines(Path(f"{folder.removesuffix('-parser')}.jsonl").read_text("utf-8"))[:3]
    manifest = json.loads(Path(folder, "model.json").read_bytes())
    tree, arrays = manifest["model"], dict(np.load(Path(folder, manifest["arrays"])))
    refree.load_parser(folder) if folder.endswith("parser") else refree.load(folder)
    use(tree, arrays, rows)
    ends = Counter()
    for name, *changed in list(tamperings(tree, arrays))[:: int(every)]:
        if not os.fork():
            try:
                os.close(2)
                signal.alarm(SECONDS)
                resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
                use(*changed, rows)
                os._exit(0)
            finally:
                os._exit(1)
        end = os.waitstatus_to_exitcode(os.wait()[1])
        ends["scored" if not end else "raised" if end > 0 else "died"] += 1
        if end < 0:
            print(name, signal.Signals(-end).name, flush=True)
    print(json.dumps(ends))


if __name__ == "__main__":
    main(*sys.argv[1:])
