"""`refree download`."""

import click

import refree
from refree.cli import options
from refree.cli.options import option
from refree.cli.printing import (
    print_text,
)


@click.command("download")
@click.argument("model", required=False)
@option("--output", "DIR", "A folder to copy to the other machine; by default the cache.", "-o")
@options.device
def command(model: str | None, output: str | None, device: str) -> None:
    """Fetch and prepare what a model needs, so that it runs with no network."""
    folder = refree.download(model, output, device=device)
    print_text(
        f"Ready in {folder}. To score with no network on another machine, copy that folder there "
        "and set REFREE_CACHE to it."
    )
