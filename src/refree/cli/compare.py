"""`refree compare`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import option
from refree.cli.printing import (
    Report,
    paragraphs,
    print_result,
    table,
)
from refree.options import (
    ScoringOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data


@click.command("compare")
@option(
    "--system-column",
    "COL",
    "With INPUT: the column that names each row's system.",
    default="system",
)
@takes_data()
@options.scoring
@options.seed
@options.as_json
def command(
    data: "Data",
    model: str | None,
    system_column: str,
    seed: int,
    as_json: bool,
    **given: Unpack[ScoringOptions],
) -> None:
    """Rank systems by their mean score, with paired bootstrap significance."""
    result = refree.compare(data, model, system_column=system_column, seed=seed, **given)
    print_result(result, _describe, as_json)


def _describe(result: Report) -> str:
    systems = result["systems"]
    chances = {(p["better"], p["worse"]): p["p"] for p in result["pairs"]}
    names = [one["system"] for one in systems]
    rows = (
        [
            one["rank"],
            one["system"],
            one["score"],
            f"{one['low']:.4g} to {one['high']:.4g}",
            chances.get((one["system"], below)),
        ]
        for one, below in zip(systems, [*names[1:], None], strict=True)
    )
    return paragraphs(
        table(rows, ["rank", "system", "mean", "95% interval", "p against the next"]),
        f"On {result['n']:,} sources. A system's rank is 1 plus the number of systems that "
        "beat it with p < 0.05.",
    )
