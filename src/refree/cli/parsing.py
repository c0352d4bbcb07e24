"""Commands for refree's own parsers."""

from typing import Any

import click

import refree
from refree.cli import options
from refree.cli.options import option, show


@click.group()
def parser() -> None:
    """Train and run the unsupervised CCL parser or a plain PCFG."""


@parser.command()
@click.argument("name", metavar="{ccl,pcfg}", type=click.Choice(["ccl", "pcfg"]))
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@option("--output", "DIR", "The folder to save the parser in.", "-o", required=True)
@options.tokenised
@options.reading
def train(name: str, inputs: tuple[str, ...], output: str, **given: Any) -> None:
    """Learn a PCFG from bracketed trees, or CCL from text or a treebank's words."""
    from refree.model.folder import check_destination

    check_destination(output)
    trained = refree.train_parser(name, _files(inputs), **given)
    trained.save(output)
    show(f"Trained {name} on {len(trained.fingerprints):,} sentences.", False, str)


@parser.command()
@click.argument("folder", metavar="DIR")
@click.argument("sentences", metavar="INPUT")
@options.output
@options.tokenised
@options.reading
@options.threads
def run(folder: str, sentences: str, output: str | None, **given: Any) -> None:
    """Parse text or a treebank's words, into brackets or, with scores, JSONL or a table."""
    from refree._util.progress import bar
    from refree.formats.outputs import write_parses
    from refree.formats.streams import refuse_to_overwrite

    refuse_to_overwrite(output, [sentences])
    parses = refree.load_parser(folder).parse(sentences, **given)
    write_parses(bar("Parsing", parses, unit="sentences"), output)


def _files(names: tuple[str, ...]) -> str | list[str]:
    return list(names) if len(names) > 1 else names[0]


COMMANDS = (parser,)
