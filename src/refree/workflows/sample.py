"""Draw random rows to label."""

import hashlib
import heapq
from typing import Any, Unpack

from refree._util.keywords import checked_keywords
from refree._util.progress import note
from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.outputs import write_rows
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.formats.streams import PathLike
from refree.options import FileOptions
from refree.tasks import DEFAULT_TASK, implied_task


@checked_keywords
def sample(
    data: Data, n: int, *, seed: int = 0, **options: Unpack[FileOptions]
) -> list[dict[str, Any]]:
    """Return the fields of `n` different segments, drawn with equal chances, in the input's order.

    Segments that cannot be scored are left out. A larger sample holds every smaller one.
    """
    return [dict(row.fields) for row in _draw(data, n, seed, _reading_of(data, options))]


def write_sample(
    data: Data, n: int, output: PathLike | None, seed: int, options: FileOptions
) -> None:
    """Write the sample with an empty column for its labels, unless it has that column."""
    reading = _reading_of(data, options)
    rows = _draw(data, n, seed, reading)
    added = {} if rows and rows[0].has("label") else {"label": None}
    write_rows(((row, added) for row in rows), output, source=data, reading=reading)


def _reading_of(data: Data, options: FileOptions) -> Reading:
    return (implied_task(data, options) or DEFAULT_TASK).reading(options)


def _draw(data: Data, n: int, seed: int, reading: Reading) -> list[Row]:
    if n < 1:
        raise InputError(f"cannot draw {n} rows. Ask for 1 or more.")
    heap: list[tuple[bytes, int, Row]] = []
    tickets: set[bytes] = set()
    for place, row in enumerate(reading.rows(data)):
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
