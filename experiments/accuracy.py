"""Accuracy and interval coverage of the built-in recipes, on text that no model has seen.

Nothing is selected for the evaluated rows. Each set gets every parallel corpus of its pair, and
English similarity gets the English side of the English-German ones.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np
from tabulate import tabulate

import refree
from experiments import datasets


class Setup(NamedTuple):
    stem: str
    split: str
    corpus: str
    options: dict[str, Any]


SETS = {
    "wmt12": Setup("qe/wmt12/en-es", "test", "en-es", {"langs": "en-es"}),
    "wmt19-en-de": Setup("qe/wmt19-hter/en-de", "dev", "en-de", {"langs": "en-de"}),
    "wmt19-en-ru": Setup("qe/wmt19-hter/en-ru", "dev", "en-ru", {"langs": "en-ru"}),
    "stsb-en": Setup("sts/stsb-en", "dev", "en-de", {"task": "similarity"}),
    "stsb-en-de": Setup("sts/stsb-en-de", "dev", "en-de", {"task": "similarity"}),
    "mlqe-ro-en": Setup("qe/mlqe-da/ro-en", "dev", "en-ro", {"swap": True}),
    "mlqe-en-zh": Setup("qe/mlqe-da/en-zh", "dev", "en-zh", {}),
}


def run(name: str, recipe: str, use_corpus: bool) -> dict[str, Any]:
    setup = SETS[name]
    corpus = datasets.corpora(setup.corpus) if use_corpus else None
    training = datasets.rows(f"{setup.stem}.train")
    model = refree.train(training, recipe=recipe, corpus=corpus, **setup.options)
    rows = datasets.rows(f"{setup.stem}.{setup.split}")
    result = refree.evaluate(rows, model)
    estimates = list(model.score(rows))
    errors = np.abs(
        [found.score - row["label"] for found, row in zip(estimates, rows, strict=True)]
    )
    thirds = np.array_split(errors[np.argsort([found.high - found.low for found in estimates])], 3)
    return {
        "set": name,
        "recipe": recipe,
        "pearson": result["pearson"],
        "95%": "{:.3f} to {:.3f}".format(*result["intervals"]["pearson"]),
        "mae": result["mae"],
        "mae of the mean": result["baseline"]["mae"],
        "coverage": result["coverage"],
        "mae, narrowest third": thirds[0].mean(),
        "widest third": thirds[2].mean(),
        "cross-validated pearson": model.training["cross_validated"]["pearson"],
        "learners": " + ".join(member["learner"] for member in model.training["members"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--recipes", nargs="+", default=["quest17", "rtm", "auto"])
    parser.add_argument("--no-corpus", action="store_true")
    given = parser.parse_args()
    for name in given.sets:
        results = [run(name, recipe, not given.no_corpus) for recipe in given.recipes]
        print(tabulate(results, "keys", floatfmt=".3f"), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
