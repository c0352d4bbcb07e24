"""Commands that make a model and use it: train, score, estimate, evaluate, features."""

from collections.abc import Iterator
from typing import Any

import click

import refree
from refree.cli import options, reports
from refree.cli.options import flag, option, show, take_input


@click.command()
@option("--output", "DIR", "The folder to save the model in.", "-o", required=True)
@options.segments
@options.labels_file
@options.truth
@option("--parser", "NAME", "ccl, pcfg or a parser's folder: parse INPUT, which holds true trees.")
@options.parses
@options.direction
@options.recipe
@option("--for", "FILE", "Unlabelled text that the model will score, to select for.", "for_text")
@option("--source-lm", "ARPA", "A language model to use for the sources.")
@option("--target-lm", "ARPA", "A language model to use for the targets.")
@options.alternatives
def train(output: str, **given: Any) -> None:
    """Learn to predict labels from one or more labelled files."""
    from refree.model_folder import check_destination

    data = take_input(given, several=True)
    check_destination(output)
    model = refree.train(data, **given)
    model.save(output)
    show(model.info(), False, reports.training)


@click.command()
@options.model
@options.output
@options.segments
@options.alternatives
@options.expected_langs
@options.parses
@flag("--spans", "Also mark the doubtful words, brackets or arcs.")
@options.device
@options.threads
def score(model: str | None, **given: Any) -> None:
    """Add a score, its 90% interval and flags to every row."""
    from refree.formats import write_rows
    from refree.progress import bar
    from refree.workflows.estimating import Total

    data, output = take_input(given), given.pop("output")
    names = ["score", "low", "high", "flags", *["spans"] * given["spans"]]
    loaded = refree.load(model)
    total = Total(loaded)
    results = (
        (row, {name: getattr(found, name) for name in names})
        for row, found in total.watch(loaded.score_rows(data, **given))
    )
    write_rows(bar("Scoring", results, unit="rows"), output)
    if result := total.result():
        click.echo(reports.total(result), err=True)


@click.command()
@options.model
@options.as_json
@options.segments
@options.parses
@options.threads
def estimate(model: str | None, as_json: bool, **given: Any) -> None:
    """Say what F1 or LAS to expect of a whole file of parses."""
    show(refree.estimate(take_input(given), refree.load(model), **given), as_json, reports.total)


@click.command()
@options.model
@option("--predicted", "COL", "In place of a model: a column of predictions.")
@option("--label", "COL", "The column of labels; by default the one trained on.")
@options.truth
@options.parses
@options.direction
@options.as_json
@options.segments
@options.labels_file
@options.alternatives
@options.expected_langs
@options.device
@options.seed
@options.threads
def evaluate(as_json: bool, **given: Any) -> None:
    """Measure scores against labels, beside predicting the mean."""
    if given["labels"]:
        given["label"] = "label"
    show(refree.evaluate(take_input(given), **given), as_json, reports.evaluation)


@click.command()
@options.model
@options.output
@options.segments
@options.alternatives
@options.parses
@options.threads
def features(model: str | None, **given: Any) -> None:
    """Add a model's features to every row."""
    import orjson

    from refree.formats import Result, write_rows
    from refree.progress import bar

    data, output = take_input(given), given.pop("output")
    loaded = refree.load(model)

    def results() -> Iterator[Result]:
        for rows, matrix in loaded.feature_batches(data, **given):
            # By way of text, 32-bit values keep their short form: 0.1, not 0.10000000149.
            text = orjson.dumps(matrix, option=orjson.OPT_SERIALIZE_NUMPY)
            for row, values in zip(rows, orjson.loads(text), strict=True):
                yield row, dict(zip(loaded.columns, values, strict=True))

    write_rows(bar("Features", results(), unit="rows"), output)


@click.command()
@click.argument("model", required=False)
@option("--output", "DIR", "A folder to copy to the other machine; by default the cache.", "-o")
@options.device
def download(model: str | None, output: str | None, device: str) -> None:
    """Fetch and prepare what a model needs, so that it runs with no network."""
    show(refree.download(model, output, device=device), False, reports.download)


COMMANDS = (score, train, estimate, evaluate, features, download)
