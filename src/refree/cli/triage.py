"""`refree triage`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import flag, option
from refree.cli.printing import (
    Report,
    print_result,
)
from refree.options import (
    ScoringOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data
    from refree.workflows.triage import Ranking


@click.command("triage")
@option("--labelled", "FILE", "A random sample of the job, with its labels.", required=True)
@option("--good", "X", "The worst label that needs no review.", type=float, required=True)
@option(
    "--risk",
    "SHARE",
    "The largest share of accepted segments that may be worse than --good.",
    type=float,
    required=True,
)
@option("--label", "COL", "The column of labels.", default="label")
@option(
    "--by",
    "FIELD",
    "What ranks the segments: score or risk.",
    default="score",
)
@flag("--scored", "INPUT is the output of `score` with this model; do not score it again.")
@options.direction
@takes_data()
@options.scoring
@options.output
@options.spans
@flag(
    "--json",
    "Print the summary as one JSON object. The rows are then written only with -o.",
    "as_json",
)
def command(
    data: "Data",
    labelled: str,
    model: str | None,
    good: float,
    risk: float,
    label: str,
    by: "Ranking",
    scored: bool,
    lower_is_better: bool | None,
    output: str | None,
    as_json: bool,
    **given: Unpack[ScoringOptions],
) -> None:
    """Accept the segments that need no review, at a risk that a labelled sample supports."""
    from refree.model.scoring import Scorer
    from refree.workflows.triage import Promise, run_triage, write_triage

    promise = Promise(good, risk, label, lower_is_better, by)
    scorer = Scorer.of(refree.load(model), given)
    if as_json and not output:
        summary = run_triage(scorer, data, labelled, promise, scored).summary
    else:
        summary = write_triage(scorer, data, labelled, promise, output, scored)
    if as_json:
        print_result(summary, _describe, as_json)
    else:
        click.echo(_describe(summary), err=True)


def _describe(found: Report) -> str:
    promise = (
        f"at most {found['risk']:.0%} of the accepted segments are worse than {found['good']:g}"
    )
    aside = {"that the model was trained on": found["trained_on"], "repeats": found["repeats"]}
    labels = (
        f"{found['labels']:,} labels count, of which {found['bad_labels']:,} are worse"
        + "".join(f"; {count:,} {what} do not" for what, count in aside.items() if count)
    )
    if found["threshold"] is None:
        return (
            f"The labels cannot support the promise that {promise}, so none is accepted. {labels}. "
            f"It takes at least {found['labels_needed']} good ones among the best scores. Label "
            "more rows, or allow a higher --risk."
        )
    reach = "up to the risk {:g}" if found["by"] == "risk" else "from the score {:g} on"
    return (
        f"Accepted {found['accepted']:,} of {found['segments']:,} segments, "
        f"{reach.format(found['threshold'])}. "
        f"That saves the review of {found['accepted_words']:,} of "
        f"{found['words']:,} source words "
        f"({found['accepted_words'] / max(found['words'], 1):.0%}).\n"
        f"With 90% confidence, {promise}. {labels}. {found['labels_accepted']:,} would be "
        f"accepted, {found['bad_labels_accepted']:,} of them worse."
    )
