"""The command line: parse arguments, call the library, print."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module

import click

from refree._util.version import __version__
from refree.errors import RefreeError

# Each module has one command, and imports the library only when that runs.
_MODULES = (
    "arpa",
    "best",
    "cache",
    "check",
    "compare",
    "download",
    "estimate",
    "evaluate",
    "features",
    "filter",
    "info",
    "label",
    "parser",
    "plan",
    "report",
    "sample",
    "score",
    "select",
    "serve",
    "train",
    "triage",
)

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="refree")
@click.pass_context
def commands(context: click.Context) -> None:
    """Predict how good a translation or a parse is, without a reference."""
    from refree.formats.file_guard import descriptor_of, guarding_files, record_output
    from refree.formats.temporary import clear_scratch_folders

    context.with_resource(guarding_files())
    if (descriptor := descriptor_of(sys.stdout)) is not None:
        record_output(descriptor, "standard output")
    clear_scratch_folders()


for _name in _MODULES:
    commands.add_command(import_module(f"{__name__}.{_name}").command)


def main() -> None:
    """Run a command. A user's mistake prints one message and exits with 2.

    So does a disk that fills under a library, such as Numba with its compiled code.
    """
    # Exiting by exception lets partial files and temporary copies of text be removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    # At Python's default of 700, collecting garbage takes a tenth of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # This skips the last collection, whose only effect is to delay the exit.
    atexit.register(gc.freeze)
    try:
        commands(prog_name="refree")
    except (RefreeError, OSError) as error:
        click.echo(f"refree: {error}", err=True)
        # Whatever standard output could not take must not fail a second time on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
