"""Commands that prepare data: select, label, plan."""

from typing import Any

import click

import refree
from refree.cli import options, reports
from refree.cli.options import flag, option, show, take_input


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@option("--for", "INPUT", "The text to select for.", "for_text", required=True)
@option("--words", "N", "How many tokens to select.", type=click.IntRange(1), required=True)
@options.output
@option("--order", "N", "FDA5 n: the longest n-gram.", default=3)
@option("--idf", "X", "FDA5 i: the power of an n-gram's rarity.", default=1.0)
@option("--length", "X", "FDA5 l: the power of an n-gram's length.", default=1.0)
@option("--decay", "X", "FDA5 d: the value left after each use.", default=0.5)
@option("--polynomial-decay", "X", "FDA5 c: the power of 1 / (1 + uses).", default=0.0)
@option("--sentence-length", "X", "FDA5 s: the power of the length that divides.", default=1.0)
@option("--splits", "N", "ParFDA's parts; by default one per 200 MB.", type=click.IntRange(1))
@options.langs
@options.swap
@options.reading
@options.seed
@options.threads
def select(corpus: tuple[str, ...], output: str | None, **given: Any) -> None:
    """Select the corpus lines that are closest to a text, best first."""
    from refree.formats.streams import open_output, refuse_to_overwrite

    refuse_to_overwrite(output, [*corpus, given["for_text"]])
    with open_output(output) as stream:
        selected = refree.select(corpus, **given)
        stream.writelines(f"{line}\n" for line in selected.lines)
    click.echo(reports.selection(selected), err=True)


@click.command()
@options.gold
@option("--gold-column", "COL", "The column of post-edits, in --gold or else in the input.")
@flag(
    "--tokenised/--untokenised",
    "Whether spaces already separate tokens; judged from the first rows by default.",
    default=None,
)
@options.output
@options.segments
def label(**given: Any) -> None:
    """Add each row's true score: HTER against its post-edit."""
    from refree.formats import write_rows
    from refree.workflows.labelling import label_rows

    data, output = take_input(given), given.pop("output")
    # The second name tells `train` and `evaluate` that lower is better.
    results = ((row, {"label": rate, "hter": rate}) for row, rate in label_rows(data, **given))
    write_rows(results, output)


@click.command()
@options.segments
@options.labels_file
@options.recipe
@flag("--curve/--no-curve", "Whether to cross-validate a learning curve too.", default=True)
@options.as_json
def plan(as_json: bool, **given: Any) -> None:
    """Say how many labels place the mean score, and how many train a predictor."""
    show(refree.plan(take_input(given), **given), as_json, reports.plan)


COMMANDS = (select, label, plan)
