"""`refree estimate`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.printing import (
    Report,
    print_result,
)
from refree.options import (
    ScoringOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data


@click.command("estimate")
@options.model
@options.as_json
@takes_data()
@options.parses
@options.threads
def command(
    data: "Data", model: str | None, as_json: bool, **given: Unpack[ScoringOptions]
) -> None:
    """Estimate the F1 or LAS of a whole file of parses."""
    print_result(refree.estimate(data, refree.load(model), **given), describe_total, as_json)


def describe_total(result: Report) -> str:
    failed = f", of which {result['failed']:,} failed to parse" if result["failed"] else ""
    return (
        f"Expected {result['measure']} of {result['sentences']:,} sentences{failed}: "
        f"{result['score']:.4f}, with 90% confidence {result['low']:.4f} to {result['high']:.4f}."
    )
