"""Whether triage keeps its promise, over repeated draws of labels from the MLQE dev sets."""

import argparse

import numpy as np

import refree
from experiments.measures import print_figures, rows_by_pair, score_rows, seeded_sample
from refree.metrics.risk import loosest_threshold
from refree.workflows.triage import merit_of

LABELS, SPLITS, GOOD, RISKS = 500, 1000, 70, (0.1, 0.2)


def outcomes(merits: np.ndarray, is_bad: np.ndarray, risk: float) -> dict[str, float]:
    """The job is the whole set, and the labels are a sample of it, as `refree sample` draws."""
    draw, usable, found = np.random.default_rng(0), np.isfinite(merits), []
    for _ in range(SPLITS):
        is_labelled = draw.permutation(len(merits)) < LABELS
        own = is_labelled & usable
        passed = loosest_threshold(merits[usable], merits[own], is_bad[own], risk)
        accepted = merits >= (passed.threshold if passed else np.inf)
        rest = accepted & ~is_labelled
        broken = [is_bad[rows].sum() > risk * rows.sum() for rows in (accepted, rest)]
        found.append([rest.sum() / (~is_labelled).sum(), passed is None, *broken])
    names = ("accepted", "no threshold", "broken on the job", "broken on its unlabelled half")
    return {"bad": is_bad.mean(), **dict(zip(names, np.mean(found, axis=0), strict=True))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="base")
    parser.add_argument("--rows", type=int, help=f"a seeded sample of each pair; over {LABELS}")
    given = parser.parse_args()
    model, scored = refree.load(given.model), {}
    for pair, rows in rows_by_pair("mlqe-da").items():
        rows = seeded_sample(rows, given.rows) if given.rows else rows
        merits = [merit_of(found, 1) for found in score_rows(model, rows, threads=None)]
        scored[pair] = np.array(merits), np.array([row["label"] < GOOD for row in rows])
    for risk in RISKS:
        by_pair = {pair: outcomes(*own, risk) for pair, own in scored.items()}
        names = next(iter(by_pair.values()))
        figures = {name: {pair: own[name] for pair, own in by_pair.items()} for name in names}
        print_figures(f"good {GOOD}, risk {risk}", figures)


if __name__ == "__main__":
    main()
