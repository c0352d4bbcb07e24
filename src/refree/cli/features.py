"""`refree features`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import option
from refree.options import (
    ScoringOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data


@click.command("features")
@options.model
@options.output
@takes_data()
@options.alternatives
@options.parses
@options.translators
@click.option("--to", type=click.Choice(["quest"]), help="Write only the numbers, as QuEst does.")
@option("--labels-to", "FILE", "With --to quest: the file to write the rows' labels to.")
@option("--label", "COL", "The column of labels; by default the one that the model was trained on.")
@options.threads
def command(
    data: "Data",
    model: str | None,
    output: str | None,
    to: str | None,
    labels_to: str | None,
    label: str | None,
    **given: Unpack[ScoringOptions],
) -> None:
    """Add a model's features to every row."""
    from refree.model.scoring import Scorer
    from refree.workflows.features import write_features, write_quest_features

    if labels_to and not to:
        raise click.UsageError("--labels-to goes with --to quest.")
    scorer = Scorer.of(refree.load(model), given)
    if to:
        write_quest_features(scorer, data, output, labels_to, label)
    else:
        write_features(scorer, data, output)
