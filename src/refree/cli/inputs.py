"""The ways to name a command's input: files, pairs of files or QuEst's features."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import click

import refree
from refree.cli import options
from refree.cli.options import option

if TYPE_CHECKING:
    from refree.formats.inputs import Data

_Rest = ParamSpec("_Rest")


def takes_data(
    *, several: bool = False, labels: bool = False, features: bool = False
) -> Callable[[Callable[Concatenate["Data", _Rest], None]], Callable[_Rest, None]]:
    """Add the options that name and describe the input, and give the command that input first.

    `several` allows more than one INPUT. `labels` and `features` add those two options.
    """
    added: list[options.Decorator] = [
        click.argument("inputs", metavar="[INPUT]", nargs=-1),
        option("--sources", "FILE", "In place of INPUT: the sources, by line or by key.", "-s"),
        option(
            "--translations",
            "FILE...",
            "With -s: the translations, in the same format.",
            "-t",
            multiple=True,
        ),
        options.reading,
    ]
    if labels:
        help = "With -s and -t, or with --features: one label on each line."
        added.append(option("--labels", "FILE", help, multiple=True))
    if features:
        added.append(option("--features", "FILE", "In place of INPUT: QuEst's file of features."))

    def decorate(command: Callable[Concatenate["Data", _Rest], None]) -> Callable[_Rest, None]:
        @wraps(command)
        def run(*arguments: _Rest.args, **keywords: _Rest.kwargs) -> None:
            command(_pop_data(keywords, several), *arguments, **keywords)

        return options.together(*added)(run)

    return decorate


def _pop_data(given: dict[str, Any], several: bool) -> "Data":
    from refree.formats.tables.quest import QuestFiles

    inputs, sources, translations = map(given.pop, ("inputs", "sources", "translations"))
    labels = given.pop("labels", ())
    features = given.pop("features", None)
    if features:
        if inputs or sources or translations or len(labels) > 1:
            raise click.UsageError("--features takes the place of INPUT, with one --labels file.")
        return QuestFiles(features, *labels, encoding=given["encoding"])
    if sources and translations:
        # In `-t a.txt b.txt`, the later files arrive as arguments.
        return refree.read_aligned(
            sources,
            [*translations, *inputs],
            labels,
            encoding=given["encoding"],
            format=given["format"],
            langs=given.get("langs"),
            source_lang=given["source_lang"],
        )
    if sources or translations or labels or not inputs:
        raise click.UsageError("give an INPUT file, or line-aligned files with both -s and -t.")
    if len(inputs) > 1 and not several:
        raise click.UsageError("give one INPUT file.")
    return list(inputs) if len(inputs) > 1 else inputs[0]
