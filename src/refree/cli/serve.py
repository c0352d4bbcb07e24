"""`refree serve`."""

from typing import Unpack

import click

import refree
from refree.cli import options
from refree.cli.options import option
from refree.options import (
    ScoringOptions,
)


@click.command("serve")
@options.model
@option(
    "--host",
    "ADDRESS",
    "The address to listen on. Any but loopback needs a token.",
    default="127.0.0.1",
)
@option(
    "--port",
    "N",
    "The port to listen on; 0 takes a free one.",
    type=click.IntRange(0, 65535),
    default=8000,
)
@click.option(
    "--token",
    metavar="TEXT",
    envvar="REFREE_TOKEN",
    help="A token that clients must send. Prefer the variable REFREE_TOKEN.",
)
@options.expected_langs
@options.glossary
@options.translators
@options.device
@options.threads
def command(
    model: str | None, host: str, port: int, token: str | None, **given: Unpack[ScoringOptions]
) -> None:
    """Score over HTTP, with a JSON API and a page to paste a pair into."""
    refree.serve(model, host=host, port=port, token=token, **given)
