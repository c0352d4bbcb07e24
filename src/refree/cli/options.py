"""Options that several commands share."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def together(*decorators: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def option(name: str, metavar: str, help: str, *short: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(*short, name, metavar=metavar, help=help, show_default=True, **more)


def flag(name: str, help: str, *more: str, default: bool | None = False) -> Callable[[Any], Any]:
    return click.option(name, *more, is_flag=True, default=default, help=help)


model = option("--model", "MODEL", "base (the default), lite, or a folder from `train`.", "-m")
device = option("--device", "NAME", "cpu, or cuda with onnxruntime-gpu.", default="cpu")
output = option("--output", "FILE", "Where to write; standard output by default.", "-o")
as_json = flag("--json", "Print one JSON object.", "as_json")
threads = option("--threads", "N", "Cores to use; by default all, up to 8.", type=click.IntRange(1))
seed = option(
    "--seed", "N", "Seed of every random choice.", type=click.IntRange(0, 2**30), default=0
)
langs = option("--langs", "en-de", "The two languages; detected by default.")
expected_langs = option(
    "--langs", "en-de", "The two languages, so that a target in another is flagged."
)
swap = flag("--swap", "The corpus has the target first.")
gold = option("--gold", "FILE", "A post-edit or a true tree for each row, to compute labels from.")
gold_column = option("--gold-column", "COL", "Their column, in --gold or else in the input.")
truth = together(
    gold,
    gold_column,
    option("--measure", "NAME", "For parses: f1, unlabelled-f1, leaf-ancestor, las or uas."),
    option("--prm", "FILE", "EVALB's parameters; by default those of COLLINS.prm."),
)
tokenised = flag(
    "--tokenised/--untokenised",
    "Whether spaces already separate tokens; judged from the text by default.",
    default=None,
)
parses = together(
    option("--second-parse", "FILE", "Another parser's tree for each sentence."),
    option("--parser-scores", "FILE", "A line with the parser's own scores for each sentence."),
    tokenised,
)
translators = together(
    option(
        "--translator",
        "KIND:X",
        "Translates targets back: phrases, neural:MODEL, command:WORDS, column:COL or nbest:FILE.",
    ),
    option("--third", "LANG=KIND:X", "Translates them into a third language."),
    option(
        "--translator-timeout",
        "SECONDS",
        "For a command's chunk of lines.",
        type=click.FloatRange(0, min_open=True),
        default=120,
    ),
    flag("--cache/--no-cache", "Whether translations are kept for later runs.", default=True),
)
glossary = option(
    "--glossary", "FILE", "TBX or a table of terms, to flag missing and forbidden ones."
)
ray = option("--ray", "ADDRESS", "Score on a Ray cluster: auto, local or its address.")
quest_features = option("--features", "FILE", "In place of INPUT: QuEst's file of features.")
direction = flag(
    "--lower-is-better/--higher-is-better",
    "The labels' direction. Columns named hter or ter are lower-is-better by default.",
    default=None,
)
labels_file = option(
    "--labels", "FILE", "With -s and -t, or --features: one label a line.", multiple=True
)

reading = together(
    option("--source-column", "COL", "The column of sources.", default="source"),
    option("--target-column", "COL", "The column of targets.", default="target"),
    option(
        "--scol",
        "N",
        "In a TSV with no header: the sources' column, from 1.",
        type=click.IntRange(1),
    ),
    option("--tcol", "N", "The targets' column there.", type=click.IntRange(1)),
    option("--sheet", "NAME", "Of a workbook; by default each one that has the columns."),
    option("--format", "NAME", "An extension, such as tsv or xlf; by default the input's own."),
    option("--encoding", "NAME", "Needed only for text that is not UTF-8 or UTF-16."),
)

segments = together(
    click.argument("inputs", metavar="[INPUT]", nargs=-1),
    option("--sources", "FILE", "In place of INPUT: one source a line.", "-s"),
    option("--translations", "FILE...", "With -s: one translation a line.", "-t", multiple=True),
    reading,
)

alternatives = flag(
    "--pool-alternatives", "Rows with the same source are compared; this reads all rows first."
)

recipe = together(
    option(
        "--task", "NAME", "translation, similarity or parse; by default what the input implies."
    ),
    option("--recipe", "NAME", "One that `refree info` lists, or a TOML file.", default="auto"),
    option("--label", "COL", "The column of labels.", default="label"),
    option("--group", "COL", "Rows with the same value here stay in one fold."),
    option("--corpus", "FILE", "Source TAB target, or one sentence a line.", multiple=True),
    option("--treebank", "FILE", "Trees to learn from, such as the parser's own.", multiple=True),
    option(
        "--tagged", "LANG=FILE", "CoNLL-U to train a tagger on, or a .udpipe model.", multiple=True
    ),
    option("--post-edits", "FILE", "Other targets with their post_edit, for an error grammar."),
    langs,
    swap,
    seed,
    threads,
)


scoring = together(model, segments, expected_langs, glossary, parses, translators, device, threads)


def take_input(options: dict[str, Any], *, several: bool = False) -> Any:
    """Remove the input's options, and return the file, files or line-aligned rows they name."""
    from refree.formats.lines import read_aligned
    from refree.formats.streams import refuse_to_overwrite
    from refree.formats.tables.quest import QuestFiles

    inputs, sources, translations = map(options.pop, ("inputs", "sources", "translations"))
    labels, features = options.pop("labels", ()), options.pop("features", None)
    named = [*inputs, sources, *translations, *labels]
    named += [
        features,
        *map(options.get, ("gold", "prm", "second_parse", "parser_scores", "glossary", "labelled")),
    ]
    named += [
        (options.get(name) or "").partition("nbest:")[2] or None for name in ("translator", "third")
    ]
    for name in ("output", "labels_to"):
        refuse_to_overwrite(options.get(name), named)
    if features:
        if inputs or sources or translations or len(labels) > 1:
            raise click.UsageError("--features takes the place of INPUT, with one --labels file.")
        return QuestFiles(features, *labels, encoding=options["encoding"])
    if sources and translations:
        # In `-t a.txt b.txt`, the later files arrive as arguments.
        return read_aligned(sources, [*translations, *inputs], labels, encoding=options["encoding"])
    if sources or translations or labels or not inputs:
        raise click.UsageError("give an INPUT file, or line-aligned files with both -s and -t.")
    if len(inputs) > 1 and not several:
        raise click.UsageError("give one INPUT file.")
    return list(inputs) if len(inputs) > 1 else inputs[0]


def write_lines(lines: Iterable[str], path: str | None) -> None:
    from refree.formats.streams import open_output

    with open_output(path) as stream:
        stream.writelines(lines)


def show(result: Any, as_json: bool, describe: Callable[[Any], str]) -> None:
    from refree.formats.streams import open_output

    with open_output(None) as stream:
        stream.write((json.dumps(result) if as_json else describe(result)) + "\n")
