"""Prune `lite` further, teach it back from itself, and see what its speed costs. Needs PyTorch."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import refree
from benchmarks.timing import seconds
from experiments.datasets import DATA
from experiments.pretrained import rows_by_pair, score_rows, sentence_figures
from training.plans import PLANS
from training.rebuild import Rebuild

PASSES = {
    "mlqe": 2,
    "critical": 0.3,
    "edited": 0.04,
    "mqm": 0.1,
    "made-good": 0.07,
    "made-critical": 0.1,
    "made-clumsy": 0.04,
    "made-failure": 0.15,
}
PLAN = replace(
    PLANS["lite"],
    passes=PASSES,
    rate=2e-4,
    encoder_rate=1e-4,
    kept_units=None,
    teacher="lite",
    taught_kinds=tuple(PASSES),
    teacher_weight=3,
    seed=1,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=float, default=0.45, help="the share of the layers' work")
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    steps, name = Rebuild(DATA, given.work, "cpu"), f"pruned-{given.keep}"
    steps.models["lite"] = refree.load("lite")
    steps.model(name, replace(PLAN, kept_share=given.keep)).save(given.work / name)
    rows = [row for own in rows_by_pair("mlqe-da").values() for row in own[:300]]
    for name, model in steps.models.items():
        score = partial(score_rows, model, threads=1)
        pearson = sentence_figures("mlqe-da", score)["pearson"]["mean"]
        rate = len(rows) / seconds(partial(score, rows), 1)
        print(f"{name}: Pearson {pearson:.4f} on MLQE dev, {rate:.0f} pairs a second")


if __name__ == "__main__":
    main()
