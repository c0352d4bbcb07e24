"""`refree label`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import flag
from refree.cli.printing import (
    Report,
    print_result,
)
from refree.options import (
    LabelOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data


@click.command("label")
@options.gold
@flag("--strict", "As EVALB does, leave out failed parses and those that disagree on punctuation.")
@flag("--summary", "For parses: print only the scores of the whole file.")
@options.as_json
@options.tokenised
@options.output
@takes_data()
def command(
    data: "Data",
    gold: str | None,
    output: str | None,
    summary: bool,
    as_json: bool,
    **given: Unpack[LabelOptions],
) -> None:
    """Add each row's true score: HTER, bracketing F1 or LAS."""
    from refree.workflows.label import write_labels

    needs_summary = summary or as_json
    if needs_summary and not output:
        figures = refree.summarise(data, gold, **given)
    else:
        figures = write_labels(data, gold, output, given, needs_summary=needs_summary)
    if needs_summary:
        print_result(figures, _describe, as_json)
    elif figures:
        click.echo(_describe(figures), err=True)


def _describe(parts: Mapping[str, Report]) -> str:
    from tabulate import tabulate

    def cell(name: str, value: float) -> str:
        if isinstance(value, int):
            return f"{value:,}"
        return f"{value:.2f}" if name == "average_crossing" else f"{value:.2%}"

    names = next(iter(parts.values()), {})
    rows = ([n.replace("_", " "), *(cell(n, part[n]) for part in parts.values())] for n in names)
    alignment = ["left", *("right" for _ in parts)]
    return tabulate(rows, ["", *parts], colalign=alignment, disable_numparse=True)
