"""Compute the true scores of translations, as HTER, from their post-edits."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from refree._util.progress import bar, note
from refree.errors import InputError
from refree.formats.inputs import Data, each_input, is_path, read_rows
from refree.formats.reading import Reading
from refree.formats.rows import Opening, Result, Row, beside
from refree.formats.streams import name_of
from refree.metrics.edit_rate import MAX_WORDS, hter
from refree.metrics.gold import Gold
from refree.text.tokens import looks_tokenised

HTER, POST_EDIT = "hter", "post_edit"

_ROWS_TO_JUDGE_TOKENISATION = 200


@dataclass(frozen=True)
class EditRate:
    """The true score of one translation; None if it is too long to compare."""

    row: Row
    post_edit: str
    rate: float | None

    def values(self) -> list[float | None]:
        return [self.rate]

    def results(self) -> Iterator[Result]:
        # The second name tells `train` and `evaluate` that lower is better.
        yield self.row, {"label": self.rate, HTER: self.rate}

    def totals(self) -> dict[str, Counter[str]]:
        return {}


def edit_rates(rows: Iterator[Row], gold: Gold, reading: Reading) -> Iterator[EditRate]:
    """Compare each row's target with its post-edit."""
    if not gold.is_given:
        raise InputError("no post-edits. Give them with --gold FILE or --gold-column COLUMN.")
    pairs = _with_post_edits(rows, gold, reading.encoding)
    early = list(islice(pairs, _ROWS_TO_JUDGE_TOKENISATION))
    tokenised = gold.tokenised
    if tokenised is None:
        tokenised = looks_tokenised([row.text(reading.target_column) for row, _ in early])
        tokenised &= looks_tokenised([post_edit for _, post_edit in early])
    for row, post_edit in bar("HTER", chain(early, pairs), unit="rows"):
        rate = hter(row.text(reading.target_column), post_edit, tokenised=tokenised)
        if rate is None:
            note(f"{row.place} gets no label: it has over {MAX_WORDS:,} tokens.")
        yield EditRate(row, post_edit, rate)


def with_edit_rates(data: Data, gold: Gold, reading: Reading) -> Iterator[Row]:
    """Yield the rows that can be labelled, with the columns `post_edit` and `hter` set."""
    rows = (row for part in each_input(data) for row in reading.rows(part))
    for found in edit_rates(rows, gold, reading):
        if found.rate is not None:
            added = {POST_EDIT: found.post_edit, HTER: found.rate}
            yield replace(found.row, fields={**found.row.fields, **added})


def _with_post_edits(
    rows: Iterator[Row], gold: Gold, encoding: str | None
) -> Iterator[tuple[Row, str]]:
    column = gold.column or POST_EDIT
    if gold.data is None:
        return ((row, row.text(column)) for row in rows)
    gold_rows = read_rows(gold.data, [column], Opening(encoding=encoding))
    post_edits = (row.text(column) for row in gold_rows)
    where = name_of(gold.data) if is_path(gold.data) else "the gold data"
    return beside(rows, post_edits, where, "Give one post-edit for each row, in the same order.")
