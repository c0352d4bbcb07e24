"""Commands for whole jobs: sample, triage, report, filter, compare, serve."""

from typing import Any

import click

import refree
from refree.cli import options, reports
from refree.cli.options import flag, option, show, take_input


@click.command()
@click.option("-n", metavar="N", type=click.IntRange(1), required=True, help="How many to draw.")
@options.output
@options.segments
@options.seed
def sample(**given: Any) -> None:
    """Draw random segments, with an empty column for their labels."""
    from refree.formats.outputs import write_rows
    from refree.workflows.sample import sample_rows

    data, output = take_input(given), given.pop("output")
    rows = sample_rows(data, **given)
    results = ((row, {} if rows[0].has("label") else {"label": None}) for row in rows)
    write_rows(results, output, source=data, options=given)


@click.command()
@option("--labelled", "FILE", "A random sample with its labels.", required=True)
@option("--good", "X", "The worst label that needs no review.", type=float, required=True)
@option("--risk", "SHARE", "The most of the accepted that may be worse.", type=float, required=True)
@option("--label", "COL", "The column of labels.", default="label")
@options.direction
@options.scoring
@options.output
@flag("--spans", "Also mark the doubtful words, brackets or arcs.")
@flag("--json", "Print the summary as one JSON object, and the rows only with -o.", "as_json")
def triage(model: str | None, as_json: bool, **given: Any) -> None:
    """Accept the segments that need no review, at a risk that labels support."""
    from refree.workflows.score_file import write_scored

    data, output, loaded = take_input(given), given.pop("output"), refree.load(model)
    summary = {}

    def results() -> Any:
        found = refree.triage(data, model=loaded, **given)
        summary.update(found.summary)
        yield from found.results()

    if output or not as_json:
        write_scored(results(), data, output, loaded, given)
    else:
        next(results(), None)
    if as_json:
        show(summary, True, str)
    else:
        click.echo(reports.triage(summary), err=True)


@click.command()
@option("--output", "FILE", "The page to write.", "-o", required=True)
@option("--label", "COL", "True scores to compare with; by default the column trained on, if any.")
@flag("--scored", "INPUT is the output of `score` with this model; do not score it again.")
@options.scoring
def report(**given: Any) -> None:
    """Write one HTML page with the scores, the flags and the worst segments first."""
    refree.write_report(take_input(given), **given)


@click.command("filter")
@option("--min-score", "X", "Keep rows that score at least this.", type=float)
@option("--max-score", "X", "For a model where lower is better.", type=float)
@option("--keep", "SHARE", "Keep this share of all rows, the best.", type=float)
@option("--output", "FILE", "Where to write, or a folder for several inputs.", "-o")
@option("--rejected", "FILE", "Where to write the other rows, with their reasons.")
@options.scoring
@options.ray
def filter_corpus(**given: Any) -> None:
    """Keep the good rows of a corpus. A killed run with -o goes on where it stopped."""
    click.echo(
        reports.filtered(refree.filter_corpus(take_input(given, several=True), **given)), err=True
    )


@click.command()
@option("--system-column", "COL", "With INPUT: the column of systems.", default="system")
@options.scoring
@options.seed
@options.as_json
def compare(as_json: bool, **given: Any) -> None:
    """Rank systems by their mean score, with paired bootstrap significance."""
    show(refree.compare(take_input(given), **given), as_json, reports.comparison)


@click.command()
@options.model
@option("--host", "ADDRESS", "Any but loopback needs a token.", default="127.0.0.1")
@option("--port", "N", "0 takes a free one.", type=click.IntRange(0, 65535), default=8000)
@option("--token", "TEXT", "Clients must send it. Prefer REFREE_TOKEN.", envvar="REFREE_TOKEN")
@options.expected_langs
@options.glossary
@options.translators
@options.device
@options.threads
def serve(**given: Any) -> None:
    """Score over HTTP, with a JSON API and a page to paste a pair into."""
    refree.serve(**given)


COMMANDS = (sample, triage, report, filter_corpus, compare, serve)
