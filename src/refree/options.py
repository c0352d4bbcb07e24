"""The keywords that the public functions share. Each is also an option of the command line.

A keyword that is left out, or is None, has its default.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from refree.formats.corpus import CorpusData
    from refree.formats.inputs import Data
    from refree.formats.streams import PathLike
    from refree.model.parser import Parser
    from refree.model.recipes import Recipe


class FileOptions(TypedDict, total=False):
    """How an input is read."""

    source_column: str | None
    """By default `source`."""
    target_column: str | None
    """By default `target`."""
    scol: int | None
    """The column of sources, counted from 1, in a TSV with no header."""
    tcol: int | None
    """The column of targets there."""
    sheet: str | None
    """The sheet of a workbook; by default each one that has the columns."""
    format: str | None
    """An extension such as `tsv`; by default the file's own."""
    encoding: str | None
    """Needed only for text that is not UTF-8 or UTF-16."""
    langs: str | None
    """The source and target languages, such as `en-de`."""
    source_lang: str | None
    """In an app's folder, the language whose files are the sources; by default English."""
    tokenised: bool | None
    """Whether spaces already separate the tokens; by default judged from the text."""


class InputOptions(FileOptions, total=False):
    """What a model may be given beside the input."""

    pool_alternatives: bool | None
    """Compare the rows that have the same source with each other. This reads all rows first."""
    second_parse: "Data | None"
    """Another parser's tree for each sentence."""
    parser_scores: "Data | None"
    """A line of the parser's own scores for each sentence."""
    translator: str | None
    """What translates each target back, such as `command:apertium spa-eng`."""
    third: str | None
    """What translates it into a third language, such as `ro=neural:google-t5/t5-small`."""
    translator_timeout: float | None
    """The seconds that a translator's command may take for one chunk of lines; by default 120."""
    cache: bool | None
    """Whether translations are kept for later runs; by default they are."""
    threads: int | None
    """The cores to use; by default all, up to 8."""


class CheckingOptions(InputOptions, total=False):
    """How segments are judged: the shared keywords of `check`."""

    glossary: "Data | None"
    """A TBX file or a table of terms."""
    device: str | None
    """`cpu`, the default, or `cuda`."""


class ScoringOptions(CheckingOptions, total=False):
    """How segments are scored."""

    spans: bool | None
    """Whether to mark the words, brackets or arcs that are probably wrong."""


class GoldOptions(TypedDict, total=False):
    """How true scores are computed from post-edits or gold trees."""

    gold_column: str | None
    """The column that holds them, in `gold` or else in the input."""
    measure: str | None
    """For parses: `f1`, `unlabelled-f1`, `leaf-ancestor`, `las` or `uas`."""
    prm: "PathLike | None"
    """EVALB's parameter file; by default the settings of COLLINS.prm."""


class LabelOptions(FileOptions, GoldOptions, total=False):
    """The keywords of `label` and `summarise`."""

    strict: bool | None
    """As EVALB does, leave out failed parses and those that disagree on punctuation."""


class EvaluationOptions(ScoringOptions, GoldOptions, total=False):
    """The shared keywords of `evaluate`."""


class RecipeOptions(InputOptions, total=False):
    """What a model is trained with: the keywords that `train` and `plan` share."""

    label: str | None
    """The column of labels; by default `label`."""
    task: str | None
    """`translation`, `similarity` or `parse`; by default `parse` for trees, else the recipe's."""
    recipe: "Recipe | PathLike | None"
    """A built-in recipe or a TOML file; by default `auto`."""
    group: str | None
    """A column whose rows stay in one fold, as rows with the same source always do."""
    corpus: "CorpusData | None"
    """A file or a list of files, or pairs or sentences in memory."""
    swap: bool | None
    """Whether the corpus has the target first."""
    treebank: "Data | None"
    """Trees to learn from: a parser's training set or, for error grammars, English trees."""
    tagged: "Mapping[str, PathLike] | Sequence[str] | None"
    """CoNLL-U or a UDPipe model, by language."""
    post_edits: "Data | None"
    """Other rows with a `target` and its `post_edit`, to learn an error grammar from."""
    seed: int | None
    """The seed of every random choice; by default 0."""


class TrainingOptions(RecipeOptions, GoldOptions, total=False):
    """The keywords of `train`."""

    gold: "Data | None"
    """A post-edit or a gold tree for each row, from which the label is computed."""
    lower_is_better: bool | None
    """By default true only if the label is, or repeats, a column named `hter` or `ter`."""
    for_text: "Data | None"
    """Unlabelled text that the model will score, to select interpretants for as well."""
    source_lm: "PathLike | None"
    """An ARPA file to use in place of the sources' forward language model."""
    target_lm: "PathLike | None"
    """The same for the targets."""
    parser: "Parser | PathLike | None"
    """`ccl`, `pcfg` or a trained parser, to parse the input, which then holds the gold trees."""
