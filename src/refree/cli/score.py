"""`refree score`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.estimate import describe_total
from refree.cli.inputs import takes_data
from refree.cli.options import option
from refree.cli.printing import (
    by_reason,
)
from refree.options import (
    ScoringOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data


@click.command("score")
@takes_data(features=True)
@options.scoring
@options.output
@options.spans
@options.alternatives
@click.option(
    "--to",
    type=click.Choice(["review", "wmt"]),
    help="Write a new Excel review list, even from a workbook, or a WMT submission.",
)
@option("--method", "NAME", "With --to wmt: the name of the submission.", default="refree")
@options.ray
def command(
    data: "Data",
    output: str | None,
    model: str | None,
    to: str | None,
    method: str,
    ray: str | None,
    **given: Unpack[ScoringOptions],
) -> None:
    """Add a score, its 90% interval and flags to every segment of a file or a folder."""
    from refree.model.scoring import Scorer
    from refree.workflows.score_file import write_submission

    if to == "wmt":
        write_submission(Scorer.of(refree.load(model), given, ray), data, output, method)
        return
    counts = refree.score_file(data, output, model, review_list=to == "review", ray=ray, **given)
    if counts.skipped:
        skipped = by_reason(counts.skipped)
        click.echo(f"Scored {counts.scored:,}; left without a score: {skipped}.", err=True)
    if counts.total:
        click.echo(describe_total(counts.total), err=True)
