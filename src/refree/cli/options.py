"""Options that several commands share. Their names are the keywords in `refree.options`."""

from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def option(
    name: str,
    metavar: str,
    help: str,
    *other_names: str,
    type: click.IntRange | click.FloatRange | type[float] | None = None,
    default: str | float | None = None,
    required: bool = False,
    multiple: bool = False,
) -> Decorator:
    # To Click, a default of None would satisfy a required option.
    settings: dict[str, Any] = {} if default is None else {"default": default, "show_default": True}
    return click.option(
        *other_names,
        name,
        metavar=metavar,
        help=help,
        type=type,
        required=required,
        multiple=multiple,
        **settings,
    )


def flag(name: str, help: str, *other_names: str, default: bool | None = False) -> Decorator:
    return click.option(name, *other_names, is_flag=True, default=default, help=help)


model = option(
    "--model", "MODEL", "base (the default), lite, large, or a folder from `train`.", "-m"
)
device = option("--device", "NAME", "cpu, or cuda with onnxruntime-gpu.", default="cpu")
output = option("--output", "FILE", "The file to write; standard output by default.", "-o")
as_json = flag("--json", "Print the result as one JSON object.", "as_json")
spans = flag("--spans", "Also mark the words, brackets or arcs that are probably wrong.")
threads = option(
    "--threads", "N", "The number of cores to use; by default all, up to 8.", type=click.IntRange(1)
)
seed = option(
    "--seed", "N", "The seed of every random choice.", type=click.IntRange(0, 2**30), default=0
)
langs = option("--langs", "en-de", "The source and target languages; detected by default.")
expected_langs = option(
    "--langs", "en-de", "The source and target languages. A target in any other is flagged."
)
swap = flag("--swap", "The corpus has the target in its first column.")
gold = together(
    option("--gold", "FILE", "A post-edit or a gold tree for each row, to compute labels from."),
    option("--gold-column", "COL", "The column that holds them, in --gold or else in the input."),
    option("--measure", "NAME", "For parses: f1, unlabelled-f1, leaf-ancestor, las or uas."),
    option("--prm", "FILE", "EVALB's parameter file; by default the settings of COLLINS.prm."),
)
tokenised = flag(
    "--tokenised/--untokenised",
    "Whether spaces already separate the tokens; judged from the text by default.",
    default=None,
)
parses = together(
    option("--second-parse", "FILE", "Another parser's tree for each sentence."),
    option("--parser-scores", "FILE", "The parser's own scores, one line for each sentence."),
    tokenised,
)
translators = together(
    option(
        "--translator",
        "KIND:X",
        "What translates the targets back: phrases, neural:MODEL, command:WORDS, column:COL or "
        "nbest:FILE.",
    ),
    option("--third", "LANG=KIND:X", "What translates the targets into a third language."),
    option(
        "--translator-timeout",
        "SECONDS",
        "How long a translator's command may take for one chunk of lines.",
        type=click.FloatRange(0, min_open=True),
        default=120,
    ),
    flag("--cache/--no-cache", "Whether translations are kept for later runs.", default=True),
)
glossary = option(
    "--glossary", "FILE", "A TBX file or a table of terms, to flag missing and forbidden terms."
)
ray = option("--ray", "ADDRESS", "Score on a Ray cluster: auto, local or the cluster's address.")
direction = flag(
    "--lower-is-better/--higher-is-better",
    "The direction of the labels. A column named hter or ter is lower-is-better by default.",
    default=None,
)
alternatives = flag(
    "--pool-alternatives",
    "Compare rows that have the same source with each other. This reads all rows first.",
)

reading = together(
    option("--source-column", "COL", "The column of sources.", default="source"),
    option("--target-column", "COL", "The column of targets.", default="target"),
    option(
        "--scol",
        "N",
        "In a TSV with no header: the column of sources, counted from 1.",
        type=click.IntRange(1),
    ),
    option(
        "--tcol", "N", "In a TSV with no header: the column of targets.", type=click.IntRange(1)
    ),
    option("--sheet", "NAME", "The sheet of a workbook; by default each one that has the columns."),
    option("--format", "NAME", "The input's format, such as tsv or xlf; by default its extension."),
    option("--encoding", "NAME", "The encoding of text that is not UTF-8 or UTF-16."),
    option("--source-lang", "LANG", "In an app's folder: the sources' language; by default en."),
)

recipe = together(
    option(
        "--task", "NAME", "translation, similarity or parse; by default what the input implies."
    ),
    option(
        "--recipe", "NAME", "A recipe that `refree info` lists, or a TOML file.", default="auto"
    ),
    option("--label", "COL", "The column of labels.", default="label"),
    option("--group", "COL", "Rows with the same value in this column stay in one fold."),
    option(
        "--corpus",
        "FILE",
        "Text to learn from: source TAB target, or one sentence on each line.",
        multiple=True,
    ),
    option(
        "--treebank",
        "FILE",
        "Trees to learn from, such as the parser's training set.",
        multiple=True,
    ),
    option(
        "--tagged", "LANG=FILE", "CoNLL-U to train a tagger on, or a .udpipe model.", multiple=True
    ),
    option("--post-edits", "FILE", "Other targets with their post_edit, for an error grammar."),
    langs,
    swap,
    seed,
    threads,
)

scoring = together(model, expected_langs, glossary, parses, translators, device, threads)
