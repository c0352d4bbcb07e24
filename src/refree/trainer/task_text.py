"""Read the text that a selection is made for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from refree.errors import InputError
from refree.formats.corpus import Corpus
from refree.formats.inputs import each_input
from refree.formats.reading import Reading
from refree.formats.treebanks.parses import ALREADY_READ, ParseReading, segment_of
from refree.records import Side
from refree.trainer.labelled_rows import references_of


def read_task_text(data: Any, reading: Reading) -> tuple[dict[Side, list[str]], list[str]]:
    """Return the sources and any targets, and any references. Bare lines are sources."""
    rows = [row for part in each_input(data) for row in reading.table(part, reading.source_column)]
    if isinstance(reading, ParseReading):
        plain = replace(reading, needs_trees=False, **ALREADY_READ)
        rows = [
            replace(row, fields={reading.source_column: segment_of(row).source})
            for row in plain.rows(rows)
        ]
    sources = [row.text(reading.source_column) for row in rows]
    if not any(map(str.strip, sources)):
        raise InputError("--for holds no text. Give the sentences that will be scored.")
    targets = [row.text(reading.target_column) for row in rows if row.has(reading.target_column)]
    return {"source": sources, "target": targets}, references_of(rows)


def open_corpora(corpus: Any, swap: bool, encoding: str | None) -> list[Corpus]:
    """Open a corpus or a list of them."""
    if corpus is None or (isinstance(corpus, Sequence) and not corpus):
        return []
    return [Corpus(part, swap=swap, encoding=encoding) for part in each_input(corpus)]
