"""Accuracy of pretrained models on the dev sets, given no language codes."""

import argparse
from collections.abc import Callable
from functools import partial

import refree
from experiments import rated_sets, right_and_wrong
from experiments.measures import Figures, Trial, print_figures

PARTS: dict[str, Callable[[Trial], Figures]] = {
    "fluent-errors": right_and_wrong.fluent_figures,
    "human": right_and_wrong.human_figures,
    "interface": right_and_wrong.interface_figures,
    **{name: partial(rated_sets.sentence_figures, name) for name in rated_sets.RATED_SETS},
    "mlqe-pe": rated_sets.word_figures,
    "mlqe-critical": rated_sets.critical_figures,
    **{n: partial(rated_sets.span_figures, n) for n in ("expert-mqm-spans", "bio-mqm-spans")},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL", help="a name or a folder")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--share", type=float, default=1, help="below 1, scores seeded samples of each set"
    )
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    for name in given.models:
        trial = Trial(refree.load(name), given.threads, given.share)
        for part in given.only:
            print_figures(f"{name}, {part}", PARTS[part](trial))


if __name__ == "__main__":
    main()
