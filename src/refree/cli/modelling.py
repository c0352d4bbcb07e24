"""Commands that make a model and use it: train, score, estimate, evaluate, features."""

from collections.abc import Iterator
from typing import Any

import click

import refree
from refree.cli import options, reports
from refree.cli.options import flag, option, show, take_input, write_lines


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
@options.translators
@options.quest_features
def train(output: str, **given: Any) -> None:
    """Learn to predict labels from one or more labelled files."""
    from refree.model.folder import check_destination

    data = take_input(given, several=True)
    check_destination(output)
    model = refree.train(data, **given)
    model.save(output)
    show(model.info(), False, reports.training)


@click.command()
@options.scoring
@options.output
@flag("--spans", "Also mark the doubtful words, brackets or arcs.")
@options.alternatives
@options.quest_features
@click.option(
    "--to",
    type=click.Choice(["review", "wmt"]),
    help="Write a new Excel review list even of a workbook, or a WMT submission.",
)
@option("--method", "NAME", "The submission's name.", default="refree")
@options.ray
def score(model: str | None, to: str | None, method: str, **given: Any) -> None:
    """Add a score, its 90% interval and flags to every segment of a file or a folder."""
    data, output = take_input(given), given.pop("output")
    if to == "wmt":
        write_lines(_submission(refree.load(model), data, method, given), output)
    elif closing := reports.counts(
        refree.score_file(data, output, model, review_list=bool(to), **given)
    ):
        click.echo(closing, err=True)


def _submission(model: "refree.Model", data: Any, method: str, given: Any) -> Iterator[str]:
    """The format has no empty score, so a row that is too long gets the worst."""
    from refree.formats.tables.quest import submission_lines
    from refree.model.cluster import scored_rows

    found = [one.score for _, one in scored_rows(model, data, **given)]
    scores = [model.scale.worst if score is None else score for score in found]
    yield from submission_lines(scores, method, model.scale.lower_is_better)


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
@options.translators
@options.quest_features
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
@options.translators
@click.option("--to", type=click.Choice(["quest"]), help="Write only the numbers, for QuEst.")
@option("--labels-to", "FILE", "With --to quest: where to write the rows' labels.")
@option("--label", "COL", "Their column; by default the one trained on.")
@options.threads
def features(model: str | None, to: str | None, label: str | None, **given: Any) -> None:
    """Add a model's features to every row."""
    import orjson

    from refree._util.progress import bar
    from refree.formats.outputs import write_rows
    from refree.formats.rows import Result
    from refree.formats.tables import quest

    data, output = take_input(given), given.pop("output")
    loaded, labels_to, labels = refree.load(model), given.pop("labels_to"), list[float]()
    if labels_to and not to:
        raise click.UsageError("--labels-to goes with --to quest.")

    def lines() -> Iterator[str]:
        for rows, matrix in loaded.feature_batches(data, **given):
            labels.extend(row.number(label or loaded.label) for row in rows if labels_to)
            yield from quest.feature_lines(matrix)
        if labels_to:
            write_lines(quest.label_lines(labels), labels_to)

    def results() -> Iterator[Result]:
        for rows, matrix in loaded.feature_batches(data, **given):
            # By way of text, 32-bit values keep their short form: 0.1, not 0.10000000149.
            text = orjson.dumps(matrix, option=orjson.OPT_SERIALIZE_NUMPY)
            for row, values in zip(rows, orjson.loads(text), strict=True):
                yield row, dict(zip(loaded.columns, values, strict=True))

    if to:
        write_lines(bar("Features", lines(), unit="rows"), output)
    else:
        write_rows(bar("Features", results(), unit="rows"), output, source=data)


@click.command()
@click.argument("model", required=False)
@option("--output", "DIR", "A folder to copy to the other machine; by default the cache.", "-o")
@options.device
def download(model: str | None, output: str | None, device: str) -> None:
    """Fetch and prepare what a model needs, so that it runs with no network."""
    show(refree.download(model, output, device=device), False, reports.download)


@click.command()
@flag("--clear", "Delete them.")
def cache(clear: bool) -> None:
    """Say where translations of your text are kept."""
    from refree.translators.memory import cached_bytes, clear_translations, memory_folder

    size = f"{(clear_translations if clear else cached_bytes)() / 1e6:,.1f} MB of translations"
    show(f"{'Deleted ' * clear}{size} in {memory_folder()}.", False, str)


COMMANDS = (score, train, estimate, evaluate, features, download, cache)
