"""The networks from which training starts: those of the first release.

`python -m training` at that commit rebuilds them from the public encoders.
"""

import io
import subprocess
import tarfile
from pathlib import Path

import numpy as np

import refree
from refree._util.arrays import Array
from refree.neural.network import Network
from training.plans import HEADS

COMMIT = "59ca042"
_FOLDER = "src/refree/pretrained"
# A new output starts as the old one that is most like it, or else at 0.
_STARTS_AS = {"risk": "changed", "omitted": "bad"}


def extract(folder: Path) -> None:
    """Copy the first-stage models out of the repository's history."""
    command = ["git", "archive", f"{COMMIT}:{_FOLDER}"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, check=False)
    if done.returncode:
        raise SystemExit(
            f"cannot read the first-stage models from commit {COMMIT}: {done.stderr.decode()}"
            f"Use a clone with its whole history, or put that commit's {_FOLDER} at {folder}."
        )
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")


def network(folder: Path, name: str) -> Network:
    if not (folder / name).exists():
        extract(folder)
    return refree.load(folder / name).extractor.network


def averaged(first: Network, trained: dict[str, Array], share: float) -> dict[str, Array]:
    """Return the trained weights, moved back towards the first stage's by a share of the way."""
    weights = dict(trained)
    for name, start in with_new_heads(first).items():
        if not name.endswith(".ranges"):
            mean = share * start.astype(np.float32) + (1 - share) * trained[name].astype(np.float32)
            weights[name] = mean.astype(np.float16)
    return weights


def with_new_heads(first: Network) -> dict[str, Array]:
    """Return its weights, with a row in the last layers for each output of `HEADS`."""
    weights = dict(first.weights)
    for layer, old, new in (
        ("sentence", list(first.heads.sentence), list(HEADS.sentence)),
        ("subwords", first.heads.subword_names, HEADS.subword_names),
    ):
        for name in (f"{layer}.weight", f"{layer}.bias"):
            rows = dict(zip(old, weights[name], strict=True))
            zeros = np.zeros_like(weights[name][0])
            weights[name] = np.array([rows.get(_STARTS_AS.get(one, one), zeros) for one in new])
    return weights
