"""`refree info`."""

import click

import refree
from refree.cli import options
from refree.cli.options import flag
from refree.cli.printing import (
    Report,
    paragraphs,
    print_result,
    table,
)
from refree.cli.train import describe_training


@click.command("info")
@click.argument("model", required=False)
@flag("--columns", "List the model's features, each with its description.")
@options.as_json
def command(model: str | None, columns: bool, as_json: bool) -> None:
    """Describe a model or, with none, list this release's recipes, features and learners."""
    if columns:
        print_result(refree.load(model).columns, _two_columns, as_json)
    elif model is not None:
        print_result(refree.load(model).info(), _describe_model, as_json)
    else:
        from refree.model.recipes import catalogue

        print_result(catalogue(), _describe_catalogue, as_json)


def _two_columns(items: Report) -> str:
    return table(items.items())


def _describe_model(info: Report) -> str:
    facts = {
        "format version": info["format_version"],
        "languages": info["languages"] or "not stated",
        "families": ", ".join(info["families"]) or "none",
        "input columns": ", ".join(info["input_columns"]) or "none",
        **info["resources"],
        "checks that move scores": ", ".join(info["rules"]),
    }
    is_pretrained = "calibrated_pairs" in info["training"]
    training = _describe_pretraining(info) if is_pretrained else describe_training(info)
    return paragraphs(_two_columns(facts), training)


def _describe_pretraining(info: Report) -> str:
    report = info["training"]
    return (
        f"Pretrained on {report['rows']:,} examples. Scores run from 0 to 100; higher is better.\n"
        f"Intervals are calibrated for {', '.join(report['calibrated_pairs'])}.\n"
        f"Weights: {report['licence']}. Data: {report['data']}.\n"
        f"Languages: {' '.join(report['languages'])}."
    )


def _describe_catalogue(offer: Report) -> str:
    return paragraphs(
        f"refree {offer['version']}. Tasks: {', '.join(offer['tasks'])}. "
        f"Pretrained models: {', '.join(offer['pretrained'])}.",
        table(offer["recipes"].items(), ["recipe", ""]),
        table(offer["families"].items(), ["feature family", ""]),
        f"Learners: {', '.join(offer['learners'])}.",
    )
