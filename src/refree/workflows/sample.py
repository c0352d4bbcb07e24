"""Draw random rows to label."""

import hashlib
import heapq
from collections.abc import Iterator
from typing import Any, Unpack

from refree._util.keywords import checked_keywords
from refree._util.progress import note
from refree.errors import InputError
from refree.formats.estimate_fields import BASIC_FIELDS, FIELDS, values_of
from refree.formats.inputs import Data
from refree.formats.outputs import write_rows
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.formats.scored import earlier_estimate, fields_in, is_lacking, read_scored
from refree.formats.streams import PathLike
from refree.options import FileOptions
from refree.tasks import DEFAULT_TASK, implied_task


@checked_keywords
def sample(
    data: Data, n: int, *, seed: int = 0, scored: bool = False, **options: Unpack[FileOptions]
) -> list[dict[str, Any]]:
    """Return the fields of `n` different segments, drawn with equal chances, in the input's order.

    Segments that cannot be scored are left out. A larger sample holds every smaller one. A sample
    of a scored file keeps its scores; with `scored`, `data` must be such a file.
    """
    rows = _draw(data, n, seed, scored, _reading_of(data, options))
    return [{**row.fields, **scores} for row, scores in _with_inner_scores(rows)]


def write_sample(
    data: Data, n: int, output: PathLike | None, seed: int, scored: bool, options: FileOptions
) -> None:
    """Write the sample with an empty column for its labels, unless it has that column."""
    reading = _reading_of(data, options)
    rows = _draw(data, n, seed, scored, reading)
    added = {} if rows and rows[0].has("label") else {"label": None}
    results = ((row, scores | added) for row, scores in _with_inner_scores(rows))
    write_rows(results, output, source=data, reading=reading)


def _with_inner_scores(rows: list[Row]) -> list[tuple[Row, dict[str, Any]]]:
    """Add the scores that a localisation file holds. A table's are among its fields already."""
    if any(row.has("score") for row in rows):
        return [(row, {}) for row in rows]
    estimates = [earlier_estimate(row, FIELDS) for row in rows]
    fields = fields_in(estimates)
    return [(row, values_of(one, fields)) for row, one in zip(rows, estimates, strict=True)]


def _reading_of(data: Data, options: FileOptions) -> Reading:
    return (implied_task(data, options) or DEFAULT_TASK).reading(options)


def _scorable(data: Data, reading: Reading) -> Iterator[Row]:
    """A table made of a localisation file has rows for its locked segments too."""
    for row, estimate in read_scored(data, reading, BASIC_FIELDS):
        if estimate.score is not None or is_lacking(estimate):
            yield row


def _draw(data: Data, n: int, seed: int, scored: bool, reading: Reading) -> list[Row]:
    if n < 1:
        raise InputError(f"cannot draw {n} rows. Ask for 1 or more.")
    rows = _scorable(data, reading) if scored else reading.rows(data)
    heap: list[tuple[bytes, int, Row]] = []
    tickets: set[bytes] = set()
    for place, row in enumerate(rows):
        if row.skip or reading.segment(row).too_long:
            continue
        # Repeats draw the same ticket, so they have one chance between them.
        text = f"{seed}\0{reading.repeat_key(row)}".encode(errors="surrogatepass")
        ticket = hashlib.blake2b(text, digest_size=16).digest()
        if ticket not in tickets:
            tickets.add(ticket)
            heapq.heappush(heap, (ticket, place, row))
            if len(heap) > n:
                tickets.remove(heapq.heappop(heap)[0])
    if len(heap) < n:
        note(f"The input has only {len(heap):,} different segments to draw.")
    return [row for _, _, row in sorted(heap, key=lambda drawn: drawn[1])]
