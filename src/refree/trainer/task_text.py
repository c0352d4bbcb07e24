"""Read the text that a selection is made for, and open the corpora to select from."""

from collections.abc import Sequence

from refree.errors import InputError
from refree.formats.corpus import Corpus, CorpusData
from refree.formats.inputs import Data, each_input
from refree.formats.reading import Reading
from refree.records import Side
from refree.tasks.labelled_rows import references_of


def read_task_text(data: Data, reading: Reading) -> tuple[dict[Side, list[str]], list[str]]:
    """Return the sources and any targets, and any references. Bare lines are sources."""
    rows = [row for part in each_input(data) for row in reading.table(part, reading.source_column)]
    rows = reading.as_plain_text(rows)
    sources = [row.text(reading.source_column) for row in rows]
    if not any(map(str.strip, sources)):
        raise InputError("--for holds no text. Give the sentences that will be scored.")
    targets = [row.text(reading.target_column) for row in rows if row.has(reading.target_column)]
    return {"source": sources, "target": targets}, references_of(rows)


def open_corpora(corpus: CorpusData | None, swap: bool, encoding: str | None) -> list[Corpus]:
    """Open a corpus or a list of them."""
    if corpus is None or (isinstance(corpus, Sequence) and not corpus):
        return []
    return [Corpus(part, swap=swap, encoding=encoding) for part in each_input(corpus)]
