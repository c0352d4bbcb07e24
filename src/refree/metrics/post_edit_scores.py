"""Compute the true scores of translations, as HTER, from their post-edits."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from refree._util.progress import bar, note
from refree.errors import InputError
from refree.formats.inputs import Data, each_input, is_path, read_rows
from refree.formats.reading import Reading
from refree.formats.rows import Opening, Row, beside
from refree.formats.streams import name_of
from refree.metrics.edit_rate import MAX_WORDS, hter
from refree.text.tokens import looks_tokenised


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
