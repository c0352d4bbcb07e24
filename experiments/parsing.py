"""How well parsers' scores are predicted, in five contiguous folds of each dev set.

Failed parses are left out, since their score is known. Turkish needs `ufal.udpipe`.
"""

import argparse
import logging
from collections import defaultdict
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score
from tabulate import tabulate

import refree
from experiments.checkpoints import kept
from experiments.parses import Output, Rows
from refree.features.parse_batch import ParseBatch
from refree.formats.treebanks.parses import ParseReading
from refree.metrics.gold import Gold
from refree.metrics.parse_scores import score_parses
from refree.metrics.regression import mae, pearson
from refree.model.scoring import Scorer
from refree.workflows.estimate import Total

SETS = {
    "gum-cj": Output("gum", "bllip"),
    "masc-cj": Output("masc", "bllip", trained_on="gum"),
    "gum-stanford": Output("gum", "stanford"),
    "craft-stanford": Output("craft", "stanford"),
    "ewt-udpipe": Output("en_ewt", "udpipe"),
    "japanese-pcfg": Output("keyaki", "pcfg"),
    "icelandic-pcfg": Output("icepahc", "pcfg"),
    "turkish-udpipe": Output("tr_imst", "udpipe"),
}
ACROSS = "gum-to-masc-cj"
FOLDS = 5
_LEAST_GENRE_ROWS = 50


def run(train: Rows, test: Rows, recipe: str, treebank: Path) -> dict[str, Any]:
    """Train and score. The test rows' gold trees serve only to judge the result."""
    model = refree.train(train, gold_column="gold", recipe=recipe, treebank=treebank)
    has_units = "units" in model.extractor.families
    unlabelled = [{name: row[name] for name in row.keys() - {"gold"}} for row in test]
    scored = list(model.score_rows(unlabelled, spans=has_units))
    blocks = list(score_parses(test, Gold(column="gold"), ParseReading()))
    labels = [label for block in blocks for label in block.labels.tolist()]
    by_genre = defaultdict(list)
    for place, row in enumerate(test):
        by_genre[row.get("genre", "all")].append(place)
    totals = {}
    for genre, places in by_genre.items():
        total = Total(model)
        list(total.watch(scored[place] for place in places))
        true = refree.summarise([test[place] for place in places], gold_column="gold")["all"]
        totals[genre] = total.result() | {"true": true.get("f1", true.get("las"))}
    units = []
    if has_units:
        right = np.concatenate([block.right().values for block in blocks])
        reading, extractor = Scorer.of(model, {}).reading, model.extractor
        segments = [reading.segment(row, extractor.numbers) for row, _ in scored]
        found = ParseBatch(
            segments, extractor.resources, extractor.inputs
        ).unit_probabilities.values
        units = np.column_stack([right, found])[right >= 0].round(3).tolist()
    sentences = [
        (label, found.score, found.low, found.high)
        for label, (_, found) in zip(labels, scored, strict=True)
        if "failed-parse" not in found.flags
    ]
    return {"sentences": sentences, "totals": totals, "units": units}


def runs_of(name: str, recipe: str, work: Path) -> list[dict[str, Any]]:
    if name == ACROSS:
        output, test = SETS["gum-cj"], SETS["masc-cj"].rows(work)
        splits = [(output.rows(work), test)]
    else:
        output = SETS[name]
        rows = output.rows(work)
        cuts = [len(rows) * fold // FOLDS for fold in range(FOLDS + 1)]
        splits = [(rows[:a] + rows[b:], rows[a:b]) for a, b in pairwise(cuts)]
    return [
        kept(work, f"{name}-{recipe}-{fold}", partial(run, *split, recipe, output.treebank))
        for fold, split in enumerate(splits)
    ]


def figures(runs: list[dict[str, Any]]) -> dict[str, float]:
    labels, scores, low, high = np.concatenate([one["sentences"] for one in runs]).T
    found = {
        "mean": labels.mean(),
        "pearson": pearson(scores, labels),
        "mae": mae(scores, labels),
        "inside": ((low <= labels + 1e-6) & (labels - 1e-6 <= high)).mean(),
    }
    if runs[0]["units"]:
        right, probabilities = np.concatenate([one["units"] for one in runs]).T
        wrong, flagged = right == 0, probabilities < 0.5
        found["unit auc"] = roc_auc_score(right, probabilities)
        found |= {"span precision": wrong[flagged].mean(), "span recall": flagged[wrong].mean()}
    return found


def genres(runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A genre that several folds share is judged on its largest part."""
    parts = sorted(
        (t["sentences"], g, i) for i, one in enumerate(runs) for g, t in one["totals"].items()
    )
    largest = {
        genre: runs[i]["totals"][genre] for size, genre, i in parts if size >= _LEAST_GENRE_ROWS
    }
    return [
        {
            "genre": genre,
            **{name: total[name] for name in ("sentences", "true", "score", "low", "high")},
        }
        for genre, total in sorted(largest.items())
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=[*SETS, ACROSS], default=[ACROSS, *SETS])
    parser.add_argument("--recipes", nargs="+", default=["auto", "rtm-text"])
    parser.add_argument("--work", type=Path, default=Path("build/parsing"))
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    for recipe in given.recipes:
        for name in given.sets:
            runs = runs_of(name, recipe, given.work)
            found = ", ".join(f"{key} {value:.3f}" for key, value in figures(runs).items())
            print(f"{name}, {recipe}: {found}", flush=True)
            if recipe == "auto" and len(table := genres(runs)) > 1:
                errors = [abs(row["true"] - row["score"]) for row in table]
                inside = sum(row["low"] <= row["true"] <= row["high"] for row in table)
                print(tabulate(table, "keys", floatfmt=".3f"))
                print(f"mean error {np.mean(errors):.3f}, largest {max(errors):.3f}, ", end="")
                print(f"inside {inside} of {len(table)}\n", flush=True)


if __name__ == "__main__":
    main()
