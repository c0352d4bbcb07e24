"""Forge a saved model at random, with valid checksums, and use each forgery in a forked process.

    python -m tests.tampering MODEL_FOLDER ROWS.jsonl ROUNDS [FIRST_SEED]

A forgery must be refused with one of refree's errors, or give finite results. Anything else is
printed with its seed. The last line counts the outcomes.
"""

import copy
import hashlib
import io
import json
import logging
import math
import os
import random
import resource
import signal
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
from click.testing import CliRunner

import refree
from refree.cli import commands
from refree.neural import export
from refree.neural.runtime import WORDS
from tests.helpers import json_lines

CPU_SECONDS = 20
MORE_MEMORY = 1 << 30
OUTCOMES = ("used", "refused", "failed")

NUMBERS = [0, 1, -1, 2, 0.5, 1e-320, 2 * 10**9, -2 * 10**9, 10**400, 1e308, -1e308, math.nan]
OTHER_VALUES = [None, True, "", "x", "\ud800", "command", "parse", [], {}, ["x"], {"x": 1}, 3, 1.5]
DTYPES = ["i1", "i4", "i8", "u1", "u8", "f2", "f4", "f8", ">f4", "c8", "?", "U3"]


class Forgery:
    """A model's manifest and arrays, to change and then save with checksums that fit."""

    def __init__(self, folder):
        self.manifest = json.loads(Path(folder, "model.json").read_bytes())
        self.tree = self.manifest["model"]
        with np.load(Path(folder, self.manifest["arrays"])) as arrays:
            self.arrays = dict(arrays)

    def save(self, folder):
        stream = io.BytesIO()
        np.savez(stream, **self.arrays)
        return self.save_with(stream.getvalue(), folder)

    def save_with(self, npz, folder):
        """Save with these bytes as the file of arrays."""
        name = f"arrays-{hashlib.sha256(npz).hexdigest()[:16]}.npz"
        checksum = hashlib.sha256(json.dumps(self.tree).encode()).hexdigest()[:16]
        Path(folder, name).write_bytes(npz)
        manifest = self.manifest | {"arrays": name, "checksum": checksum}
        Path(folder, "model.json").write_text(json.dumps(manifest))
        return folder

    def change_at_random(self, draw):
        """Make one change, and describe it."""
        if draw.random() < 0.5:
            name = draw.choice(sorted(self.arrays))
            change = draw.choice([_other_shape, _other_dtype, *[_other_contents] * 3])
            self.arrays[name], how = change(self.arrays[name], draw)
            return f"{name}: {how}"
        places = list(_places(self.tree, "model"))
        path, parent, key = draw.choice(places)
        return f"{path}: {_change_value(parent, key, places, draw)}"


def _places(node, path):
    """Yield each value's path, container and key. Of a long list or mapping, only the first few."""
    keys = list(node) if isinstance(node, dict) else range(min(len(node), 3))
    for key in keys[:20]:
        yield f"{path}.{key}", node, key
        if isinstance(node[key], dict | list) and "$array" not in node[key]:
            yield from _places(node[key], f"{path}.{key}")


def _change_value(parent, key, places, draw):
    value, chance = parent[key], draw.random()
    if chance < 0.15:
        del parent[key]
        return "deleted"
    if chance < 0.5:
        # Another part of the same kind passes every check that looks at one part alone.
        alike = [place for place in places if _kind(place[1][place[2]]) == _kind(value)]
        path, other_parent, other_key = draw.choice(alike)
        parent[key] = copy.deepcopy(other_parent[other_key])
        return f"a copy of {path}"
    if chance < 0.6:
        path = draw.choice([path for path, one, at in places if isinstance(one[at], dict)])
        parent[key] = {"$same": path}
        return f"the same as {path}"
    parent[key] = draw.choice(NUMBERS if type(value) in (int, float) else OTHER_VALUES)
    return ascii(parent[key])[:20]


def _kind(value):
    if isinstance(value, dict):
        return value.get("$type", "$array" in value)
    return type(value)


def _other_shape(array, draw):
    shapes = {
        "empty": array[:0],
        "one row": array[:1],
        "half": array[: len(array) // 2],
        "one short": array[..., :-1],
        "doubled": np.concatenate([array, array]),
        "transposed": array.T,
        "with another axis": array[None],
        "a scalar": np.zeros((), array.dtype),
    }
    how = draw.choice(list(shapes))
    return shapes[how], how


def _other_dtype(array, draw):
    dtype = draw.choice(DTYPES)
    return array.astype(dtype), f"as {dtype}"


def _other_contents(array, draw):
    changed, generator = array.flatten(), np.random.default_rng(draw.getrandbits(32))
    if draw.random() < 0.25:
        return generator.permutation(changed).reshape(array.shape), "shuffled"
    if array.dtype.kind == "f":
        limits = np.finfo(array.dtype)
        values = [0, -1, np.nan, np.inf, -np.inf, limits.max, limits.min, limits.smallest_subnormal]
    else:
        limits = np.iinfo(array.dtype)
        values = [0, 1, max(limits.min, -1), limits.max, limits.min, array.max(initial=0)]
    value, count = draw.choice(values), draw.choice([1, changed.size // 10 + 1, changed.size])
    changed[generator.permutation(changed.size)[:count]] = value
    return changed.reshape(array.shape), f"{count} set to {value}"


def use(folder, rows, is_parser):
    """Do what a user can do with the model, and check that the results are numbers."""
    if is_parser:
        parses = refree.load_parser(folder).parse([row["source"] for row in rows], threads=1)
        json.dumps(list(parses), allow_nan=False)
        return
    model = refree.load(folder)
    json.dumps(model.info())
    CliRunner().invoke(commands, ["info", str(folder)], catch_exceptions=False)
    for estimate in model.score(rows, spans=model.marks_spans, threads=1):
        probabilities = [span.probability for span in estimate.spans or []]
        assert np.isfinite([estimate.score, estimate.low, estimate.high, *probabilities]).all()
    assert not np.isnan(model.features(rows, threads=1)).any()
    if model.total_error:
        json.dumps(refree.estimate(rows, model), allow_nan=False)
    if "target-lm" in model.extractor.resources:
        model.export_arpa(Path(folder, "exported.arpa"), order=2)


def reuse_the_public_files(model):
    """Spare each forged network the seconds that hashing and converting its encoder takes."""
    for network in model.extractor.runnables.values():
        words, encoder = network.prepare() / WORDS, network.shape.encoder
        fetched = {name: export.fetch(encoder, name) for name in encoder.checksums}
        export.fetch = lambda _, name, fetched=fetched: fetched[name]
        export.write_word_table = lambda path, _, words=words: path.symlink_to(words)
        return words.parent
    return None


def try_forgery(forgery, seed, rows, is_parser, folder):
    """Return the place in `OUTCOMES`. This runs in a fork."""
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + MORE_MEMORY,) * 2)
    change = forgery.change_at_random(random.Random(seed))
    Path(folder, "change").write_text(change)
    try:
        use(forgery.save(folder), rows, is_parser)
    except refree.RefreeError as error:
        if not isinstance(error.__cause__, MemoryError):
            return OUTCOMES.index("refused")
        problem = error
    except Exception as error:
        problem = error
    else:
        return OUTCOMES.index("used")
    place = traceback.extract_tb(problem.__traceback__)[-1]
    print(f"{seed} {change}: {problem!r:.150} at {place.filename}:{place.lineno}", flush=True)
    return OUTCOMES.index("failed")


def main(original, rows_file, rounds, first_seed=0):
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    rows, forgery = json_lines(Path(rows_file).read_text("utf-8"))[:3], Forgery(original)
    is_parser = forgery.tree["$type"] == "parser"
    with tempfile.TemporaryDirectory() as folder:
        # The forks inherit the kernels that this loads.
        use(forgery.save(folder), rows, is_parser)
    prepared = None if is_parser else reuse_the_public_files(refree.load(original))
    outcomes = Counter()
    for seed in range(int(first_seed), int(first_seed) + int(rounds)):
        with tempfile.TemporaryDirectory() as folder:
            if prepared:
                # Forged networks must not fill the user's cache.
                os.environ["REFREE_CACHE"] = folder
                for entry in prepared.parent.glob("[!.]*"):
                    Path(folder, entry.name).symlink_to(entry)
            if os.fork() == 0:
                try:
                    os._exit(try_forgery(forgery, seed, rows, is_parser, folder))
                finally:
                    traceback.print_exc()
                    os._exit(OUTCOMES.index("failed"))
            status = os.waitstatus_to_exitcode(os.wait()[1])
            if status < 0:
                change = Path(folder, "change").read_text()
                print(f"{seed} {change}: {signal.Signals(-status).name}", flush=True)
            outcomes["failed" if status < 0 else OUTCOMES[status]] += 1
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
