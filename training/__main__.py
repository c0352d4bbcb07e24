"""Rebuild the pretrained models. Run it again after any stop, and it goes on from where it was."""

import argparse
from pathlib import Path

import numpy as np

from refree.model.folder import PRETRAINED_FOLDER
from refree.workflows.triage import TRAINED_ON
from training.plans import PLANS, SCORINGS
from training.rebuild import Rebuild


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds qe/ and multiway/")
    parser.add_argument("--only", nargs="+", choices=SCORINGS, default=list(SCORINGS))
    parser.add_argument("--work", type=Path, help="for checkpoints; by default build/training")
    parser.add_argument("--output", type=Path, help="by default the package's own folder")
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--share", type=float, default=1, help="of the steps, for a trial run")
    given = parser.parse_args()
    if given.share != 1 and not (given.work and given.output):
        parser.error("give a trial its own --work and --output, or it would pass for the real one")
    work = given.work or Path("build/training")
    work.mkdir(parents=True, exist_ok=True)
    output = given.output or PRETRAINED_FOLDER
    rebuild = Rebuild(given.data, work, given.device)
    for name in given.only:
        trained = "base" if name == "large" else name
        model = rebuild.model(trained, PLANS[trained].shortened(given.share), SCORINGS[trained])
        if name == "large":
            model = rebuild.large(model, SCORINGS[name])
        model.save(output / name)
    np.save(output / TRAINED_ON, rebuild.trained_on())


if __name__ == "__main__":
    main()
