"""What a user's own labels add to `base`, on language pairs that it was not trained on."""

import argparse
import random

from tabulate import tabulate

import refree
from experiments import datasets
from experiments.measures import seeded_sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", nargs="+", default=["en-hi", "en-ta", "en-te"])
    parser.add_argument("--labels", nargs="+", type=int, default=[500, 7000], help="at most")
    parser.add_argument("--rows", type=int, help="a seeded sample of each dev split")
    given = parser.parse_args()
    for pair in given.pairs:
        training, dev = (datasets.rows(f"qe/wmt23-da/{pair}.{split}") for split in ("train", "dev"))
        dev = seeded_sample(dev, given.rows) if given.rows else dev
        random.Random(0).shuffle(training)
        models = {"base": refree.load("base")}
        for count in given.labels:
            models[f"auto, {len(training[:count]):,} labels"] = refree.train(training[:count])
        table = []
        for name, model in models.items():
            result = refree.evaluate(dev, model)
            table.append(
                {pair: name, **{key: result[key] for key in ("spearman", "mae", "coverage")}}
            )
        print(tabulate(table, "keys", floatfmt=".3f"), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
