"""`refree select`."""

from typing import Unpack

import click

import refree
from refree.cli import options
from refree.cli.options import option
from refree.cli.printing import (
    coverage,
)
from refree.options import (
    FileOptions,
)


@click.command("select")
@click.argument("corpus", nargs=-1, required=True)
@option("--for", "INPUT", "The text that the selection should cover.", "for_text", required=True)
@option("--words", "N", "How many tokens to select.", type=click.IntRange(1), required=True)
@options.output
@option("--order", "N", "FDA5's n: the longest n-gram.", default=3)
@option("--idf", "X", "FDA5's i: the exponent of an n-gram's inverse frequency.", default=1.0)
@option("--length", "X", "FDA5's l: the exponent of an n-gram's length.", default=1.0)
@option(
    "--decay",
    "X",
    "FDA5's d: the share of its value that an n-gram keeps after each use.",
    default=0.5,
)
@option("--polynomial-decay", "X", "FDA5's c: the exponent of 1 / (1 + uses).", default=0.0)
@option(
    "--sentence-length",
    "X",
    "FDA5's s: the exponent of the sentence length that divides a score.",
    default=1.0,
)
@option(
    "--splits",
    "N",
    "The number of parts for ParFDA; by default one for each 200 MB.",
    type=click.IntRange(1),
)
@options.langs
@options.swap
@options.reading
@options.seed
@options.threads
def command(
    corpus: tuple[str, ...],
    for_text: str,
    words: int,
    output: str | None,
    order: int,
    idf: float,
    length: float,
    decay: float,
    polynomial_decay: float,
    sentence_length: float,
    splits: int | None,
    swap: bool,
    seed: int,
    threads: int | None,
    **given: Unpack[FileOptions],
) -> None:
    """Select the corpus lines that are closest to a text, best first."""
    from refree.formats.writing import open_output

    with open_output(output) as stream:
        selected = refree.select(
            corpus,
            for_text,
            words=words,
            swap=swap,
            splits=splits,
            seed=seed,
            threads=threads,
            order=order,
            idf=idf,
            length=length,
            decay=decay,
            polynomial_decay=polynomial_decay,
            sentence_length=sentence_length,
            **given,
        )
        stream.writelines(f"{line}\n" for line in selected.lines)
    covered = coverage(selected.coverage, selected.kept_out)
    click.echo(
        f"Selected {len(selected.lines):,} lines, {selected.words:,} words{covered}", err=True
    )
