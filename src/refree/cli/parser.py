"""`refree parser`."""

from typing import Unpack

import click

import refree
from refree.cli import options
from refree.cli.options import option
from refree.cli.printing import (
    print_text,
)
from refree.options import (
    FileOptions,
)


@click.group("parser")
def command() -> None:
    """Train and run the unsupervised CCL parser or a plain PCFG."""


@command.command()
@click.argument("name", metavar="{ccl,pcfg}", type=click.Choice(["ccl", "pcfg"]))
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@option("--output", "DIR", "The folder to save the parser in.", "-o", required=True)
@options.tokenised
@options.reading
def train(name: str, inputs: tuple[str, ...], output: str, **given: Unpack[FileOptions]) -> None:
    """Learn a PCFG from bracketed trees, or CCL from text or a treebank's words."""
    from refree.model.folder import check_destination

    check_destination(output)
    parser = refree.train_parser(name, list(inputs) if len(inputs) > 1 else inputs[0], **given)
    parser.save(output)
    print_text(f"Trained {name} on {len(parser.fingerprints):,} sentences.")


@command.command()
@click.argument("folder", metavar="DIR")
@click.argument("sentences", metavar="INPUT")
@options.output
@options.tokenised
@options.reading
@options.threads
def run(
    folder: str,
    sentences: str,
    output: str | None,
    threads: int | None,
    **given: Unpack[FileOptions],
) -> None:
    """Parse text or a treebank's words. A table or JSONL as output also gets the scores."""
    from refree._util.progress import bar
    from refree.formats.outputs import write_parses

    parses = refree.load_parser(folder).parse(sentences, threads=threads, **given)
    write_parses(bar("Parsing", parses, unit="sentences"), output)
