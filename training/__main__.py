"""Rebuild `base` and `lite`. Run it again after any stop, and it goes on from where it was."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from refree.model.folder import PRETRAINED_FOLDER
from refree.workflows.triage import TRAINED_ON
from training.plans import PLANS
from training.rebuild import Rebuild


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds qe/ and parallel/")
    parser.add_argument("--work", type=Path, help="for checkpoints; by default build/training")
    parser.add_argument("--output", type=Path, help="by default the package's own folder")
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--share", type=float, default=1, help="of the passes, for a trial run")
    parser.add_argument("--without", nargs="+", default=(), metavar="LANGUAGE", help="to leave out")
    given = parser.parse_args()
    is_trial = given.share != 1 or given.without
    if is_trial and not (given.work and given.output):
        parser.error("give a trial its own --work and --output, or it would pass for the real one")
    work = given.work or Path("build/training")
    work.mkdir(parents=True, exist_ok=True)
    output = given.output or PRETRAINED_FOLDER
    rebuild = Rebuild(given.data, work, given.device)
    for name, plan in PLANS.items():
        model = rebuild.model(
            name, replace(plan.shortened(given.share), without=tuple(given.without))
        )
        model.save(output / name)
    np.save(output / TRAINED_ON, rebuild.labelled_prints())


if __name__ == "__main__":
    main()
