"""`refree report`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import flag, option
from refree.options import (
    ScoringOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data


@click.command("report")
@option("--output", "FILE", "The HTML page to write.", "-o", required=True)
@option("--label", "COL", "True scores to compare with; by default the column trained on, if any.")
@flag("--scored", "INPUT is the output of `score` with this model; do not score it again.")
@takes_data()
@options.scoring
def command(
    data: "Data",
    output: str,
    model: str | None,
    label: str | None,
    scored: bool,
    **given: Unpack[ScoringOptions],
) -> None:
    """Write one HTML page with the scores and flags, the worst segments first."""
    refree.write_report(data, output, model, label=label, scored=scored, **given)
