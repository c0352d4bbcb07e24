"""Compute the true scores of parses from gold trees."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, tee, zip_longest
from math import isnan
from typing import Any

import numpy as np

from refree._util.arrays import Array, ratio
from refree.errors import InputError
from refree.formats.inputs import Data, is_path
from refree.formats.rows import Result, Row
from refree.formats.treebanks.evalb import Parameters, read_parameters
from refree.formats.treebanks.parses import ParseReading, other_text, segment_of, tree_in
from refree.formats.treebanks.penn import BLOCK_TREES, Block, TreeFile
from refree.metrics import brackets
from refree.metrics.attachment import Attachment, OtherTextError, attachments
from refree.metrics.gold import Gold
from refree.metrics.leaf_ancestor import leaf_ancestor
from refree.syntax.trees import ARCS, BRACKETS, kind_of
from refree.syntax.trees.conllu import Sentence, read_sentence
from refree.syntax.trees.notation import read_trees
from refree.text.ragged import Ragged, offsets_of

MEASURES = {BRACKETS: ("f1", "unlabelled-f1", "leaf-ancestor"), ARCS: ("las", "uas")}
"""The first of each is the default."""
_FIELDS = ("label", "matched_units", "gold_units", "parsed_units")


@dataclass(frozen=True)
class ParseScores:
    """The true scores of a block of parses."""

    measure: str
    rows: Callable[[], list[Row]]
    labels: Array
    """From 0 to 1; NaN for a sentence that is left out."""
    counts: tuple[Array, Array, Array]
    """Matched, gold and predicted brackets or arcs."""
    right: Callable[[], Ragged]
    """For each bracket of the bare tree, or each arc: 1, 0, or -1 if it does not count."""
    totals: Callable[[], dict[str, Counter[str]]]
    """Sums for each part of the summary."""

    def values(self) -> list[float | None]:
        return [None if isnan(label) else label for label in self.labels.tolist()]

    def results(self) -> Iterator[Result]:
        columns = (self.labels.round(6), *self.counts)
        for row, label, *counts in zip(self.rows(), *map(np.ndarray.tolist, columns), strict=True):
            values = [None] * 4 if isnan(label) else [label, *counts]
            yield row, dict(zip(_FIELDS, values, strict=True))


def score_parses(data: Data, gold: Gold, reading: ParseReading) -> Iterator[ParseScores]:
    """Compare each parse with its gold tree, a block at a time."""
    if not gold.is_given:
        raise InputError("no gold trees. Give them with --gold FILE or --gold-column COLUMN.")
    rules = read_parameters(gold.prm) if gold.prm else Parameters()
    rows = _opened(data, replace(reading, needs_trees=True))
    if gold.data is None:
        rows, copies = tee(rows)
        others = ParseReading().rows(
            replace(row, segment=tree_in(row, str(gold.column))) for row in copies
        )
    else:
        column = gold.column or ParseReading.target_column
        others = _opened(gold.data, ParseReading(target_column=column, encoding=reading.encoding))
    (kind, rows), (gold_kind, others) = _kind(rows), _kind(others)
    if kind and gold_kind and kind != gold_kind:
        raise InputError(
            f"the parses have {kind} and the gold trees {gold_kind}. Give both in one notation."
        )
    kind = kind or gold_kind or BRACKETS
    usual = "unlabelled-f1" if kind == BRACKETS and not rules.labelled else MEASURES[kind][0]
    measure = gold.measure or usual
    if measure not in MEASURES[kind]:
        raise InputError(
            f"there is no measure '{measure}' for {kind}. Choose from {', '.join(MEASURES[kind])}."
        )
    if kind == BRACKETS:
        rules = replace(rules, labelled=measure != "unlabelled-f1")
        return _score_brackets(_blocks(rows), _blocks(others), measure, rules, gold.strict)
    if gold.prm or gold.strict:
        raise InputError("--prm and --strict are for bracketed trees. Leave them out.")
    return _score_arcs(rows, others, measure)


def with_labels(blocks: Iterable[ParseScores], name: str) -> Iterator[Row]:
    """Yield the rows that have a label, with it in a column."""
    for block in blocks:
        for row, value in zip(block.rows(), block.labels.tolist(), strict=True):
            if not isnan(value):
                yield replace(row, fields={**row.fields, name: value})


def _opened(data: Data, reading: ParseReading) -> Iterator[Row]:
    """Leave a lone file of brackets as it is, so that it can be read in blocks."""
    if is_path(data) and reading.second_parse is None and reading.parser_scores is None:
        rows = reading.table(data, reading.target_column)
        return rows if isinstance(rows, TreeFile) else reading.rows(rows)
    return reading.rows(data)


def _kind(rows: Iterator[Row]) -> tuple[str | None, Iterator[Row]]:
    if isinstance(rows, TreeFile):
        return BRACKETS, rows
    early = list(islice(rows, BLOCK_TREES))
    kinds = {kind_of(tree): row for row in early if (tree := segment_of(row).parse)}
    return next(iter(kinds), None), chain(early, rows)


def _blocks(rows: Iterator[Row]) -> Iterator[Block]:
    if isinstance(rows, TreeFile):
        yield from rows.blocks()
        return
    while block := list(islice(rows, BLOCK_TREES)):
        yield Block(read_trees(segment_of(row).parse or "" for row in block), block.copy)


def _score_brackets(
    parses: Iterator[Block], gold: Iterator[Block], measure: str, rules: Parameters, strict: bool
) -> Iterator[ParseScores]:
    for blocks in zip_longest(parses, gold, fillvalue=Block(read_trees([]), list)):
        own, other = blocks
        count = min(len(own.notation), len(other.notation))
        trees, gold_trees = (block.notation.first(count) for block in blocks)
        found = brackets.compare(trees, gold_trees, rules, strict=strict)
        for row in np.flatnonzero(found.statuses == brackets.OTHER_TEXT)[:1]:
            raise other_text(own.rows()[row], other.rows()[row])
        if len(own.notation) != len(other.notation):
            raise _uneven(*(next(iter(block.rows()[count:]), None) for block in blocks))
        labels = found.f1()
        if measure == "leaf-ancestor":
            labels = leaf_ancestor(found.trees, found.gold) * ~found.failed
        labels[found.statuses != brackets.VALID] = np.nan
        right = partial(_right_brackets, own, found)
        totals = partial(_bracket_totals, found, labels, measure, rules.cutoff)
        yield ParseScores(measure, own.rows, labels, found.counts, right, totals)


def _uneven(row: Row | None, gold: Row | None) -> InputError:
    extra, lacking = (row, "gold tree") if row else (gold, "parse")
    assert extra is not None
    return InputError(
        f"{extra.place}: uneven counts: this sentence has no {lacking}. Give the same sentences in "
        "the same order; a failed parse is (())."
    )


def _right_brackets(block: Block, found: brackets.Comparison) -> Ragged:
    right = np.full(len(found.kept), -1, np.int8)
    right[found.kept] = found.right
    bare, kept = block.notation.trees.bare()
    return bare.labels.with_values(right[kept])


def _bracket_totals(
    found: brackets.Comparison, labels: Array, measure: str, cutoff: int
) -> dict[str, Counter[str]]:
    (matched, gold, predicted), crossing = found.counts, found.crossing()
    valid = found.statuses == brackets.VALID
    if_valid = {
        "valid": valid,
        "matched": matched,
        "gold": gold,
        "predicted": predicted,
        "complete_match": (matched == gold) & (matched == predicted) & ~found.failed,
        "average_crossing": crossing,
        "no_crossing": (crossing == 0) & ~found.failed,
        "two_or_less_crossing": (crossing <= 2) & ~found.failed,
        "words": found.gold.tags.lengths,
        "right_tags": found.right_tags(),
        **({"leaf_ancestor": labels} if measure == "leaf-ancestor" else {}),
    }
    columns = {
        "sentences": np.ones_like(valid),
        "failed": found.failed,
        "errors": found.statuses == brackets.ERROR,
        "skipped": found.statuses == brackets.SKIPPED,
        **{name: np.where(valid, values, 0) for name, values in if_valid.items()},
    }
    parts = {"all": slice(None), f"len<={cutoff}": found.lengths <= cutoff}
    return {
        part: Counter({name: values[rows].sum().item() for name, values in columns.items()})
        for part, rows in parts.items()
    }


def _score_arcs(parses: Iterator[Row], gold: Iterator[Row], measure: str) -> Iterator[ParseScores]:
    def sentences(rows: Iterator[Row]) -> Iterator[tuple[Row, Sentence]]:
        for row in rows:
            # A sentence with no heads still has its tokens.
            is_whole = row.origin.format == "conllu"
            yield (
                row,
                read_sentence(row.text("target") if is_whole else segment_of(row).parse or ""),
            )

    def true_ones() -> Iterator[tuple[Row, Sentence]]:
        for row, sentence in sentences(gold):
            if sentence.forms and not sentence.heads:
                raise InputError(f"{row.place}: this gold tree has no heads. Give it them.")
            yield row, sentence

    compared = attachments(sentences(parses), true_ones())
    try:
        while block := list(islice(compared, BLOCK_TREES)):
            yield _arc_scores([row for row, _ in block], [found for _, found in block], measure)
    except OtherTextError as error:
        raise (other_text if all(error.args) else _uneven)(*error.args) from error


def _arc_scores(rows: list[Row], found: list[Attachment], measure: str) -> ParseScores:
    offsets = offsets_of(np.array([len(own.heads) for own in found]))
    right: dict[str, Any] = {
        "uas": [mark for own in found for mark in own.heads],
        "las": [mark for own in found for mark in own.arcs],
    }
    marks, gold = Ragged(np.array(right[measure], np.int8), offsets), [f.gold_words for f in found]
    counts = marks.sum(marks.values).astype(np.int64), np.array(gold), marks.lengths
    is_blank = counts[1] + counts[2] == 0
    failed = np.array([not segment_of(row).parse for row in rows]) & ~is_blank
    sums = Counter(sentences=len(rows), failed=int(failed.sum()), gold=sum(gold))
    sums.update(predicted=len(marks.values), uas=sum(right["uas"]), las=sum(right["las"]))
    labels = np.where(is_blank, np.nan, ratio(2 * counts[0], counts[1] + counts[2]))
    parsed = marks.where(np.repeat(~failed, marks.lengths))
    return ParseScores(measure, rows.copy, labels, counts, lambda: parsed, lambda: {"all": sums})
