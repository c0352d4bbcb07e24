"""The error grammars of an English side, from `--treebank` and `--post-edits`."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.inputs import Data, each_input
from refree.formats.reading import Reading
from refree.records import Segment, Side
from refree.resources.context import BuildContext
from refree.resources.error_grammars import ErrorGrammars
from refree.resources.resource import Resource
from refree.resources.treebank import TREEBANK_TREES, parses_of
from refree.syntax.trees import BRACKETS, Parses, kind_of

_ENGLISH = "en"
_MOST_POST_EDITS = 10_000
_LONGEST_POST_EDIT = 500


def _if_english(side: Side, context: BuildContext, trees: list[Segment]) -> list[Segment] | None:
    return trees if context.languages[side] == _ENGLISH else None


def _bracketed(context: BuildContext, trees: Sequence[Segment]) -> Parses:
    if kind_of(trees[0].parse or "") != BRACKETS:
        raise InputError("error grammars need a --treebank of bracketed trees, with Penn's tags.")
    return parses_of(trees, BRACKETS)


def _from_artificial_errors(context: BuildContext, treebank: Parses) -> ErrorGrammars:
    return ErrorGrammars.of_artificial_errors(treebank, context.seed)


def _from_post_edits(context: BuildContext, data: Data, treebank: Parses | None) -> ErrorGrammars:
    if treebank is None:
        raise InputError("--post-edits needs English targets and an English --treebank.")
    translations, post_edits = zip(*_read_post_edits(context, data), strict=True)
    return ErrorGrammars.of_post_edits(treebank, translations, post_edits)


def _read_post_edits(context: BuildContext, data: Data) -> list[list[str]]:
    """Return translations with their post-edits, except for rows that hold the task's own text."""
    reading = context.given.reading
    columns = reading.target_column, "post_edit"
    plain = Reading(encoding=reading.encoding)
    rows = [row for part in each_input(data) for row in plain.table(part, *columns)]
    held_out = np.zeros(len(rows), bool)
    for name in (reading.source_column, *columns):
        held_out |= context.is_held_out([row.text(name) if row.has(name) else "" for row in rows])
    if held_out.any():
        note(f"{held_out.sum():,} rows of --post-edits are left out: they hold the task's text.")
    pairs = []
    for index in np.flatnonzero(~held_out):
        pair = [rows[index].text(name) for name in columns]
        if all(0 < len(text.strip()) <= _LONGEST_POST_EDIT for text in pair):
            pairs.append(pair)
    if not pairs:
        raise InputError(
            "--post-edits has no row that can be used. Give rows other than the task's."
        )
    return pairs[:_MOST_POST_EDITS]


def _describe(grammars: ErrorGrammars) -> str:
    return f"three grammars, of up to {len(grammars.union.lefts):,} rules"


def _hint(side: Side, context: BuildContext) -> str | None:
    if _ENGLISH not in context.languages.values():
        return "Neither side is English, which error grammars need"
    if context.languages[side] == _ENGLISH:
        return "An English --treebank of brackets would add the error grammars"
    return None


def _declare(side: Side) -> list[Resource]:
    trees, parses = f"{side}-english-trees", f"{side}-english-parses"
    return [
        Resource(trees, partial(_if_english, side), built_from=(TREEBANK_TREES,)),
        Resource(parses, _bracketed, built_from=(trees,)),
        Resource(
            f"{side}-made-grammars",
            _from_artificial_errors,
            built_from=(parses,),
            stored_as=ErrorGrammars,
            describe=_describe,
            hint=partial(_hint, side),
        ),
    ]


RESOURCES = [
    *_declare("source"),
    *_declare("target"),
    Resource(
        "target-real-grammars",
        _from_post_edits,
        built_from=("--post-edits",),
        also_uses=("target-english-parses",),
        stored_as=ErrorGrammars,
        describe=_describe,
    ),
]
