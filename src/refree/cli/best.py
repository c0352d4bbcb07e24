"""`refree best`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import flag, option
from refree.options import ScoringOptions

if TYPE_CHECKING:
    from refree.formats.inputs import Data


@click.command("best")
@option("--group", "COL", "The column that one source's candidates share; by default the source.")
@flag("--all", "Write every candidate with its rank, best first.", "every_row")
@takes_data()
@options.scoring
@options.output
@options.spans
def command(
    data: "Data",
    model: str | None,
    group: str | None,
    every_row: bool,
    output: str | None,
    **given: Unpack[ScoringOptions],
) -> None:
    """Choose the best of several candidate translations of each source."""
    from refree.model.scoring import Scorer
    from refree.workflows.best import write_best

    write_best(Scorer.of(refree.load(model), given), data, group, output, every_row)
