"""Commands that look inside a model: info, arpa."""

from typing import Any

import click

import refree
from refree.cli import options, reports
from refree.cli.options import flag, option, show


@click.command()
@click.argument("model", required=False)
@flag("--columns", "List the model's features, each with its description.")
@options.as_json
def info(model: str | None, columns: bool, as_json: bool) -> None:
    """Say what a model holds or, with none, what this release offers."""
    if model is None and not columns:
        from refree.model.recipes import catalogue

        show(catalogue(), as_json, reports.catalogue)
    elif columns:
        show(refree.load(model).columns, as_json, reports.two_columns)
    else:
        show(refree.load(model).info(), as_json, reports.model)


@click.command()
@click.argument("model")
@click.option(
    "--side", type=click.Choice(["source", "target"]), default="target", show_default=True
)
@option("--order", "N", "By default the highest.", type=click.IntRange(1))
@flag("--backward", "The model of reversed text.")
@options.output
def arpa(model: str, output: str | None, **given: Any) -> None:
    """Write one of a model's language models as an ARPA file."""
    refree.load(model).export_arpa(output, **given)


COMMANDS = (info, arpa)
