"""`refree evaluate`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import option
from refree.cli.printing import (
    Report,
    paragraphs,
    print_result,
    table,
)
from refree.options import (
    EvaluationOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data

_METRICS = ("pearson", "spearman", "kendall", "mae", "rmse", "rae", "maer", "mraer", "delta_avg")


@click.command("evaluate")
@options.model
@option("--predicted", "COL", "In place of a model: a column of predictions.")
@option("--label", "COL", "The column of labels; by default the one that the model was trained on.")
@options.gold
@options.parses
@options.direction
@options.as_json
@takes_data(labels=True, features=True)
@options.alternatives
@options.expected_langs
@options.translators
@options.device
@options.seed
@options.threads
def command(
    data: "Data",
    model: str | None,
    predicted: str | None,
    label: str | None,
    gold: str | None,
    lower_is_better: bool | None,
    seed: int,
    as_json: bool,
    **given: Unpack[EvaluationOptions],
) -> None:
    """Measure how well scores agree with labels, compared with predicting the mean."""
    if click.get_current_context().params["labels"]:
        label = "label"
    result = refree.evaluate(
        data,
        model,
        predicted=predicted,
        label=label,
        gold=gold,
        lower_is_better=lower_is_better,
        seed=seed,
        **given,
    )
    print_result(result, _describe, as_json)


def _describe(result: Report) -> str:
    def interval(name: str) -> str | None:
        ends = result["intervals"][name]
        return ends and f"{ends[0]:.4f} to {ends[1]:.4f}"

    baseline = result["baseline"]
    covered = result["coverage"]
    rows = ((name, result[name], interval(name), baseline[name]) for name in _METRICS)
    return paragraphs(
        table(
            rows,
            [f"{result['n']:,} rows", "", "95% interval", f"predicting {baseline['predicts']}"],
        ),
        None if covered is None else f"The 90% intervals hold {covered:.1%} of the labels.",
    )
