"""The thresholds of a new model that pass the same share of rows as those of an old one."""

import argparse

import numpy as np

import refree
from experiments.measures import Row, Trial, print_figures, rows_by_pair, seeded_sample
from experiments.right_and_wrong import human_rows
from training.sets import MISLABELLED_PAIR, is_for_settings

OLD_THRESHOLDS = (30, 40, 50, 60, 70, 80, 90)


def rated_rows(name: str, count: int) -> list[Row]:
    """Return so many rows of each pair. Rows that fitted a model's scale are left out."""
    found = []
    for pair, rows in rows_by_pair(name).items():
        if name != "mlqe-da":
            rows = [row for row in rows if not is_for_settings(row) and pair != MISLABELLED_PAIR]
        found += seeded_sample(rows, count)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", metavar="OLD", help="a model's name or folder")
    parser.add_argument("new", metavar="NEW")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    trials = [Trial(refree.load(name), given.threads) for name in (given.old, given.new)]
    texts = {
        "sentences by older MT": rated_rows("mlqe-da", 150),
        "chat by today's MT": rated_rows("chat24", 90),
        "paragraphs by today's MT": rated_rows("news25-esa", 36),
        **{f"human {kind}": human_rows(kind, 0.3) for kind in ("interface strings", "sentences")},
    }
    figures = {}
    for kind, rows in texts.items():
        old, new = (np.array([found.score for found in trial.score(rows)]) for trial in trials)
        figures[kind] = {
            str(limit): float(np.quantile(new, np.mean(old < limit))) for limit in OLD_THRESHOLDS
        }
    print_figures("old threshold", figures)


if __name__ == "__main__":
    main()
