"""`refree sample`."""

from typing import TYPE_CHECKING, Unpack

import click

from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import flag, option
from refree.options import (
    FileOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data


@click.command("sample")
@option("-n", "N", "How many segments to draw.", type=click.IntRange(1), required=True)
@flag("--scored", "INPUT is the output of `score`; leave out the rows that it could not score.")
@options.output
@takes_data()
@options.seed
def command(
    data: "Data", n: int, output: str | None, seed: int, scored: bool, **given: Unpack[FileOptions]
) -> None:
    """Draw random segments, with an empty column for their labels."""
    from refree.workflows.sample import write_sample

    write_sample(data, n, output, seed, scored, given)
