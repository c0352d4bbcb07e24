"""What `base`'s design loses on a language that it was not trained on. Needs PyTorch.

Two shortened runs each leave out three languages, from every set and corpus. So each MLQE pair but
en-de is seen by one run and unseen by the other, at the same cost.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

from experiments import datasets
from experiments.pretrained import print_figures, score_rows, sentence_figures, with_mean
from training.plans import PLANS
from training.rebuild import Rebuild

FOLDS = (("et", "si", "zh"), ("ne", "ro", "ru"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--share", type=float, default=0.15, help="of the passes")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    rebuild = Rebuild(datasets.DATA, given.work, "cpu")
    found: dict[str, dict[str, float]] = {"seen": {}, "unseen": {}}
    for languages in FOLDS:
        plan = replace(PLANS["base"].shortened(given.share), without=languages)
        model = rebuild.model(f"{given.share}-without-{'-'.join(languages)}", plan)
        figures = sentence_figures("mlqe-da", partial(score_rows, model, threads=None))["pearson"]
        for pair in figures.keys() - {"mean", "en-de"}:
            is_left_out = set(pair.split("-")) & set(languages)
            found["unseen" if is_left_out else "seen"][pair] = figures[pair]
    print_figures("Pearson", {k: with_mean(dict(sorted(own.items()))) for k, own in found.items()})


if __name__ == "__main__":
    main()
