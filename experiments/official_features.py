"""SVR on WMT12's own 17 baseline features, whose published test MAE is 0.69."""

from dataclasses import replace
from typing import Any

import refree
from experiments import datasets
from refree.model.recipes import load_recipe

COLUMNS = tuple(f"official_{number}" for number in range(1, 18))


def with_columns(split: str) -> list[dict[str, Any]]:
    rows = datasets.rows(f"qe/wmt12/en-es.{split}")
    return [row | dict(zip(COLUMNS, row["baseline17"], strict=True)) for row in rows]


def run() -> dict[str, Any]:
    recipe = replace(load_recipe("quest17"), families=(), columns=COLUMNS)
    return refree.evaluate(with_columns("test"), refree.train(with_columns("train"), recipe=recipe))


if __name__ == "__main__":
    result = run()
    low, high = result["intervals"]["mae"]
    print(f"MAE {result['mae']:.3f} ({low:.3f} to {high:.3f}), RMSE {result['rmse']:.3f}")
    print(f"predicting the mean: MAE {result['baseline']['mae']:.3f}")
