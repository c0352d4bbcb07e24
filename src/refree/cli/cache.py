"""`refree cache`."""

import click

from refree.cli.options import flag
from refree.cli.printing import (
    print_text,
)


@click.command("cache")
@flag("--clear", "Delete the cached translations.")
def command(clear: bool) -> None:
    """Show where translations of your text are cached, and their size."""
    from refree.translators.memory import cached_bytes, clear_translations, memory_folder

    size = clear_translations() if clear else cached_bytes()
    contents = f"{size / 1e6:,.1f} MB of translations in {memory_folder()}."
    print_text(f"Deleted {contents}" if clear else contents)
