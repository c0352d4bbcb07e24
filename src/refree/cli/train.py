"""`refree train`."""

from typing import TYPE_CHECKING, Unpack

import click

import refree
from refree.cli import options
from refree.cli.inputs import takes_data
from refree.cli.options import option
from refree.cli.printing import (
    Report,
    coverage,
    paragraphs,
    print_text,
    table,
)
from refree.options import (
    TrainingOptions,
)

if TYPE_CHECKING:
    from refree.formats.inputs import Data

_HEADLINE = ("pearson", "spearman", "mae", "rmse", "rae", "mraer")


@click.command("train")
@option("--output", "DIR", "The folder to save the model in.", "-o", required=True)
@takes_data(several=True, labels=True, features=True)
@options.gold
@option(
    "--parser",
    "NAME",
    "ccl, pcfg or a parser's folder, to parse INPUT, which then holds the gold trees.",
)
@options.parses
@options.direction
@options.recipe
@option(
    "--for",
    "FILE",
    "Unlabelled text that the model will score, to select corpus lines for.",
    "for_text",
)
@option("--source-lm", "ARPA", "A language model to use for the sources.")
@option("--target-lm", "ARPA", "A language model to use for the targets.")
@options.alternatives
@options.translators
def command(data: "Data", output: str, **given: Unpack[TrainingOptions]) -> None:
    """Learn to predict labels from one or more labelled files."""
    from refree.model.folder import check_destination

    check_destination(output)
    model = refree.train(data, **given)
    model.save(output)
    print_text(describe_training(model.info()))


def describe_training(info: Report) -> str:
    report = info["training"]
    members = " + ".join(
        f"{member['weight']:.2f} {member['learner']} ({member['dimensions']} dimensions)"
        for member in report["members"]
    )
    rows = [
        *((f"  {tried['learner']}", tried) for tried in report["candidates"]),
        ("chosen model", report["cross_validated"]),
        ("predicting the mean", report["predicting_the_mean"]),
        (f"chosen, on {report['calibration_rows']:,} held-out rows", report["held_out"]),
    ]
    scale = info["scale"]
    label = report.get("measure") or info["label"]
    direction = "lower" if scale["lower_is_better"] else "higher"
    return paragraphs(
        f"Recipe {info['recipe']} for {info['task']}, trained on {report['rows']:,} rows. "
        f"'{label}' runs from {scale['lowest']:g} to {scale['highest']:g}; "
        f"{direction} is better.",
        _describe_corpus(info),
        f"Cross-validated in {report['folds']} folds on {report['tuning_rows']:,} rows:",
        table(([name, *map(scores.get, _HEADLINE)] for name, scores in rows), ["", *_HEADLINE]),
        f"Chosen: {members}, from {report['informative_columns']} informative columns "
        f"of {report['columns']}.",
        table(
            ((top["name"], top["pearson"]) for top in report["top_features"]),
            ["top features", "pearson"],
        ),
    )


def _describe_corpus(info: Report) -> str:
    corpus = info["training"]["corpus"]
    lines = []
    if corpus is not None:
        found = coverage(corpus["bigram_coverage"], corpus["task_sentences_kept_out"])
        lines.append(f"Selected {corpus['interpretants']:,} interpretants{found}")
    if info["holds_corpus_text"]:
        held = "the words and frequent n-grams of its language models"
        if info["corpus_sentences"]:
            held = f"{info['corpus_sentences']:,} sentences as tokens that can be read back"
        lines.append(f"The model holds corpus text: {held}. Share it as you would that text.")
    else:
        lines.append("The model holds no corpus text.")
    if info["holds_training_terms"]:
        lines.append(
            "It holds hashes of the training rows' n-grams, from which text can be guessed."
        )
    return "\n".join(lines)
