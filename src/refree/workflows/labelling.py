"""Compute true scores from references: HTER from post-edits, or a parse's from gold trees."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from math import isnan
from typing import Any

from refree.errors import InputError
from refree.formats.fields import Reading
from refree.formats.inputs import Data, each_input, is_path, read_rows
from refree.formats.parses import ParseReading, holds_trees
from refree.formats.rows import Opening, Row, beside
from refree.formats.streams import name_of
from refree.metrics.edit_rate import MAX_WORDS, hter
from refree.progress import bar, note
from refree.text.tokens import looks_tokenised
from refree.workflows.judging import Judged, judge


def label(data: Data, gold: Data | None = None, **options: Any) -> Iterator[float | None]:
    """Yield each row's true score, from 0 to 1; see `label_rows` and, for parses, `judge`."""
    judged = judged_parses(data, gold, options)
    if judged is None:
        return (rate for _, rate in label_rows(data, gold, **options))
    return (None if isnan(value) else value for block in judged for value in block.labels.tolist())


def judged_parses(
    data: Data, gold: Data | None, options: dict[str, Any], is_sure: bool = False
) -> Iterator[Judged] | None:
    """Judge the input if it holds parses. If not, take the options for those out of `options`."""
    rules = {name: options.pop(name, None) for name in ("measure", "prm", "strict")}
    rest = {name: options[name] for name in options.keys() - {"gold_column", "tokenised"}}
    reading = ParseReading(**rest)
    if (
        is_sure
        or any(rules.values())
        or holds_trees(data, reading)
        or holds_trees(gold, ParseReading())
    ):
        return judge(data, gold, reading, gold_column=options.get("gold_column"), **rules)
    return None


def label_rows(
    data: Data,
    gold: Data | None = None,
    *,
    gold_column: str | None = None,
    tokenised: bool | None = None,
    **reading: Any,
) -> Iterator[tuple[Row, float | None]]:
    """Yield each row with its HTER, or None if it is too long to compare.

    `gold` has a post-edit for each row: lines, or a table with `gold_column`. With no `gold`, that
    column is the input's own. By default the first rows decide whether text is tokenised already.
    """
    how = Reading(**reading)
    if gold is None and gold_column is None:
        raise InputError("no post-edits. Give them with --gold FILE or --gold-column COLUMN.")
    rows = how.table(data, how.target_column)
    pairs = _with_post_edits(rows, gold, gold_column, how.encoding)
    early = list(islice(pairs, 200))
    if tokenised is None:
        tokenised = looks_tokenised([row.text(how.target_column) for row, _ in early])
        tokenised &= looks_tokenised([post_edit for _, post_edit in early])
    for row, post_edit in bar("HTER", chain(early, pairs), unit="rows"):
        rate = hter(row.text(how.target_column), post_edit, tokenised=tokenised)
        if rate is None:
            note(f"{row.place} gets no label: it has over {MAX_WORDS:,} tokens.")
        yield row, rate


def with_edit_rates(
    data: Data, gold: Data | None, reading: Reading, gold_column: str | None = None
) -> Iterator[Row]:
    """Yield the rows that can be labelled, with the columns `post_edit` and `hter` set."""
    rows = (row for part in each_input(data) for row in reading.rows(part))
    edited = (
        replace(row, fields={**row.fields, "post_edit": post_edit})
        for row, post_edit in _with_post_edits(rows, gold, gold_column, reading.encoding)
    )
    for row, rate in label_rows(
        edited, gold_column="post_edit", target_column=reading.target_column
    ):
        if rate is not None:
            yield replace(row, fields={**row.fields, "hter": rate})


def _with_post_edits(
    rows: Iterator[Row], gold: Data | None, column: str | None, encoding: str | None
) -> Iterator[tuple[Row, str]]:
    name = column or "post_edit"
    if gold is None:
        return ((row, row.text(name)) for row in rows)
    post_edits = (row.text(name) for row in read_rows(gold, [name], Opening(encoding=encoding)))
    where = name_of(gold) if is_path(gold) else "the gold data"
    return beside(rows, post_edits, where, "Give one post-edit for each row, in the same order.")
