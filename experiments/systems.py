"""How far `compare` agrees with the expert ranking of the systems in bio-mqm."""

import argparse
from collections import defaultdict
from statistics import fmean

import numpy as np

import refree
from experiments.measures import Row, print_figures, rows_by_pair, seeded_sample
from refree.workflows.compare import SIGNIFICANCE, ranking

# One system of a pair was rated on few sources, which would leave few for all.
LEAST_COVERAGE = 0.5


def shared_rows(rows: list[Row], most: int | None) -> dict[str, list[Row]]:
    """Return each system's rows for the sources that every system has, in one order."""
    by_system: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        by_system[row["system"]].setdefault(row["source"], row)
    least = LEAST_COVERAGE * max(map(len, by_system.values()))
    by_system = {system: own for system, own in by_system.items() if len(own) >= least}
    sources = sorted(set.intersection(*map(set, by_system.values())))
    sources = seeded_sample(sources, most) if most else sources
    return {system: [own[source] for source in sources] for system, own in by_system.items()}


def agreement(
    model: "refree.Model", rows: list[Row], sources: int | None
) -> list[tuple[bool, bool, bool]]:
    """For two systems: whether the order agrees, and whether experts and refree are sure of it."""
    shared = shared_rows(rows, sources)
    labels = np.array([[row["label"] for row in own] for own in shared.values()])
    found = refree.compare([row for own in shared.values() for row in own], model)["pairs"]
    ours = {frozenset((one["better"], one["worse"])): one for one in found}
    pairs = [
        (one, ours[frozenset((one["better"], one["worse"]))])
        for one in ranking(list(shared), labels, lower_is_better=True)["pairs"]
        if one["difference"]
    ]
    return [
        (human["better"] == own["better"], human["p"] < SIGNIFICANCE, own["p"] < SIGNIFICANCE)
        for human, own in pairs
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--rows", type=int, help="a seeded sample of each system's rows")
    given = parser.parse_args()
    for name in given.models:
        model = refree.load(name)
        found = {
            pair: agreement(model, rows, given.rows)
            for pair, rows in rows_by_pair("bio-mqm").items()
        }
        found["all"] = [one for own in found.values() for one in own]
        figures = {}
        for title, place in (("every pair", None), ("experts sure", 1), ("refree sure", 2)):
            kept = {
                pair: [one[0] for one in own if place is None or one[place]]
                for pair, own in found.items()
            }
            figures[title] = {pair: fmean(own or [np.nan]) for pair, own in kept.items()}
            figures[title]["pairs"] = len(kept["all"])
        print_figures(name, figures)


if __name__ == "__main__":
    main()
