"""Draw random rows to label."""

import hashlib
import heapq
from typing import Any

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.formats.treebanks.parses import ParseReading, holds_trees


def sample(data: Data, n: int, *, seed: int = 0, **reading: Any) -> list[dict[str, Any]]:
    """Return the fields of `n` different segments, drawn with equal chances, in the input's order.

    Segments that cannot be scored are passed over. A larger sample holds every smaller one.
    """
    return [dict(row.fields) for row in sample_rows(data, n, seed=seed, **reading)]


def sample_rows(data: Data, n: int, *, seed: int = 0, **reading: Any) -> list[Row]:
    if n < 1:
        raise InputError(f"cannot draw {n} rows. Ask for 1 or more.")
    how = Reading(**reading)
    how = ParseReading(**reading) if holds_trees(data, how) else how
    heap, held = list[tuple[bytes, int, Row]](), set[bytes]()
    for place, row in enumerate(how.rows(data)):
        if row.skip or how.segment(row).too_long:
            continue
        # Repeats draw the same ticket, so they have one chance between them.
        text = f"{seed}\0{pair_key(row, how)}".encode(errors="surrogatepass")
        if (ticket := hashlib.blake2b(text, digest_size=16).digest()) not in held:
            held.add(ticket)
            heapq.heappush(heap, (ticket, place, row))
            if len(heap) > n:
                held.remove(heapq.heappop(heap)[0])
    if len(heap) < n:
        note(f"The input has only {len(heap):,} different segments to draw.")
    return [row for _, _, row in sorted(heap, key=lambda drawn: drawn[1])]


def pair_key(row: Row, reading: Reading) -> str:
    """Return what repeats share. A spreadsheet may have changed the spaces."""
    return "\0".join(" ".join(row.text(column).split()) for column in reading.text_columns)
