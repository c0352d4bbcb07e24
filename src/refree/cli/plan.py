"""`refree plan`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import flag
from refree.cli.printing import (
    Report,
    paragraphs,
    print_result,
    table,
)
from refree.options import (
    RecipeOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data


@click.command("plan")
@takes_data(labels=True, features=True)
@options.parses
@options.translators
@options.recipe
@flag("--curve/--no-curve", "Whether to cross-validate a learning curve too.", default=True)
@options.as_json
def command(data: "Data", curve: bool, as_json: bool, **given: Unpack[RecipeOptions]) -> None:
    """Estimate how many labels are needed to know the mean score, and to train a model."""
    print_result(refree.plan(data, curve=curve, **given), _describe, as_json)


def _describe(result: Report) -> str:
    levels = ((f"{row['rae']:.0%}", row["half_width"], row["labels"]) for row in result["table"])
    return paragraphs(
        f"{result['n']:,} labels with standard deviation {result['deviation']:.4f} place the mean "
        f"score at {result['mean']:.4f} ± {result['half_width']:.4f}, with 95% confidence.",
        table(levels, ["RAE", "mean within ±", "labels"]),
        result["note"],
        result["learning_curve"] and _describe_curve(result["learning_curve"]),
    )


def _describe_curve(curve: Report) -> str:
    rows = [(p["labels"], p["mae"], p["pearson"], "") for p in curve["points"]]
    rows += [(p["labels"], p["mae"], None, "extrapolated") for p in curve["forecast"]]
    needed, most = curve["labels_needed"], curve["points"][-1]["labels"]
    if needed is None:
        answer = "No size beats predicting the mean: add labels, or a --corpus."
    elif needed == most:
        answer = f"A predictor needs more than {most:,} labels: the curve is still falling."
    else:
        answer = (
            f"A predictor needs about {needed:,} labels for 90% of the gain that {most:,} give."
        )
    return paragraphs(
        f"Learning curve of {curve['learner']}, cross-validated; predicting the mean has MAE "
        f"{curve['mae_of_predicting_the_mean']:.4f}:",
        table(rows, ["labels", "mae", "pearson", ""]),
        answer,
    )
