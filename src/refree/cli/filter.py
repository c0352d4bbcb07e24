"""`refree filter`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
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


@click.command("filter")
@option("--min-score", "X", "Keep the rows that score at least this.", type=float)
@option(
    "--max-score",
    "X",
    "For a model where lower is better: keep those at or below this.",
    type=float,
)
@option("--max-risk", "X", "Keep the rows whose risk is at most this, from 0 to 1.", type=float)
@option("--keep", "SHARE", "Keep this share of all rows, those that score best.", type=float)
@option("--output", "FILE", "The file to write, or a folder for several inputs.", "-o")
@option("--rejected", "FILE", "The file to write the other rows to, with their reasons.")
@takes_data(several=True)
@options.scoring
@options.ray
def command(
    data: "Data",
    output: str | None,
    model: str | None,
    min_score: float | None,
    max_score: float | None,
    max_risk: float | None,
    keep: float | None,
    rejected: str | None,
    ray: str | None,
    **given: Unpack[ScoringOptions],
) -> None:
    """Keep the good rows of a corpus. With -o, a killed run resumes where it stopped."""
    result = refree.filter_corpus(
        data,
        output,
        model,
        min_score=min_score,
        max_score=max_score,
        max_risk=max_risk,
        keep=keep,
        rejected=rejected,
        ray=ray,
        **given,
    )
    if result.cutoff is not None:
        click.echo(f"The cutoff is {result.cutoff:g}.", err=True)
    counts = f"read {result.read} = kept {result.kept} + rejected {result.rejected.total()}"
    click.echo(f"{counts} ({by_reason(result.rejected)})" if result.rejected else counts, err=True)
