"""`refree arpa`."""

import click

import refree
from refree.cli import options
from refree.cli.options import flag, option
from refree.records import Side


@click.command("arpa")
@click.argument("model")
@click.option(
    "--side",
    type=click.Choice(["source", "target"]),
    default="target",
    show_default=True,
    help="The side whose language model to write.",
)
@option(
    "--order",
    "N",
    "The longest n-gram; by default the model's highest order.",
    type=click.IntRange(1),
)
@flag("--backward", "Write the language model of reversed text.")
@options.output
def command(model: str, side: Side, order: int | None, backward: bool, output: str | None) -> None:
    """Write one of a model's language models as an ARPA file."""
    refree.load(model).export_arpa(output, side, order=order, backward=backward)
