"""`refree check`."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import refree
from refree._util.printable import printable
from refree.cli import options
from refree.cli.options import flag, option
from refree.errors import RefreeError

if TYPE_CHECKING:
    from refree.workflows.check.results import CheckResult

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@click.command("check")
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@option("--sources", "FILE", "In place of INPUT: the file of sources.", "-s")
@option("--translations", "FILE...", "With -s: the files that translate it.", "-t", multiple=True)
@option("--max-risk", "X", "Fail if the risk of a major error is above X, from 0 to 1.", type=float)
@option("--min-score", "X", "Fail if a score is below X.", type=float)
@option("--max-score", "X", "The same for a model whose lower scores are better.", type=float)
@flag("--rules-only", "Run no model, even if the settings have a threshold.")
@option("--since", "REF", "Check only what changed after this commit, branch or tag of git.")
@option("--baseline", "FILE", "Accept the findings that this file holds.")
@flag("--update-baseline", "Write all current findings into the baseline.")
@click.option(
    "--to",
    type=click.Choice(["text", "json", "github", "sarif"]),
    help="The form of the output; by default text, or the extension of -o.",
)
@options.output
@option("--config", "FILE", "The settings; by default the nearest refree.toml or pyproject.toml.")
@options.reading
@options.scoring
@options.alternatives
@click.pass_context
def command(context: click.Context, /, **_: object) -> None:
    """Report errors in translations, and exit with 1 if there are any.

    Only the rules run, with no download, unless a threshold is set.
    """
    # An option's default must not hide the settings' value.
    given: dict[str, Any] = {
        name: value
        for name, value in context.params.items()
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT
    }
    inputs = list(given.pop("inputs", ()))
    if "translations" in given:
        # In `-t a.json b.json`, the later files arrive as arguments.
        given["translations"] = [*given["translations"], *inputs]
    elif inputs:
        given["data"] = [*inputs]
    given.setdefault("output", "-")

    with _printable_messages(), _few_collections():
        result = refree.check(**given)
    for fault in result.unreadable:
        click.echo(printable(f"refree: {fault.message}"), err=True)
    click.echo(_summary(result), err=True)
    context.exit(result.exit_status)


@contextmanager
def _printable_messages() -> Iterator[None]:
    """Notes and errors name files, and they land in the same log as the findings."""
    log = logging.getLogger("refree")
    log.addFilter(_make_printable)
    try:
        yield
    except RefreeError as error:
        raise type(error)(printable(str(error))) from error
    finally:
        log.removeFilter(_make_printable)


@contextmanager
def _few_collections() -> Iterator[None]:
    """A job's objects live until its end, and searching them for garbage takes a sixth of a run."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _make_printable(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(record.getMessage()), None
    return True


def _summary(result: "CheckResult") -> str:
    checked = f"{_counted(result.segments, 'segment')} in {_counted(result.files, 'file')}"
    found = f"{_counted(result.errors, 'error')}, {_counted(result.warnings, 'warning')}"
    others = {
        "in the baseline": result.accepted,
        "silenced": result.silenced,
        "unreadable": len(result.unreadable),
    }
    more = "".join(f"; {count:,} {kind}" for kind, count in others.items() if count)
    return f"Checked {checked}: {found}{more}."


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
