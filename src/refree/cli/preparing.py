"""Commands that prepare data: select, label, plan."""

from collections.abc import Iterator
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
@options.truth
@flag("--strict", "As EVALB: leave out failed parses, and those that disagree on punctuation.")
@flag("--summary", "For parses: print only the scores of the whole file.")
@options.as_json
@options.tokenised
@options.output
@options.segments
def label(summary: bool, as_json: bool, **given: Any) -> None:
    """Add each row's true score: HTER, bracketing F1 or LAS."""
    from refree.formats.outputs import write_rows
    from refree.formats.rows import Result
    from refree.workflows.label import judged_parses, label_rows
    from refree.workflows.summarise import Summary

    data, output, gold = take_input(given), given.pop("output"), given.pop("gold")
    judged, sums = judged_parses(data, gold, given, summary or as_json), Summary()
    if judged is None:
        rates = label_rows(data, gold, **given)
        # The second name tells `train` and `evaluate` that lower is better.
        write_rows(((row, {"label": rate, "hter": rate}) for row, rate in rates), output)
        return

    def results(with_rows: bool) -> Iterator[Result]:
        for block in judged:
            sums.add(block)
            yield from block.results() if with_rows else ()

    if output or not (summary or as_json):
        write_rows(results(with_rows=True), output)
    else:
        list(results(with_rows=False))
    if summary or as_json:
        show(sums.figures(), as_json, reports.summary)
    elif figures := sums.figures():
        click.echo(reports.summary(figures), err=True)


@click.command()
@options.segments
@options.labels_file
@options.parses
@options.translators
@options.quest_features
@options.recipe
@flag("--curve/--no-curve", "Whether to cross-validate a learning curve too.", default=True)
@options.as_json
def plan(as_json: bool, **given: Any) -> None:
    """Say how many labels place the mean score, and how many train a predictor."""
    show(refree.plan(take_input(given), **given), as_json, reports.plan)


COMMANDS = (select, label, plan)
