"""A side with no visible text."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import WORST, Check, Fault


def find(batch: Batch) -> Iterator[Fault]:
    for row in batch.counts.empty_rows:
        side = "target" if batch.counts.lengths[2 * row] else "source"
        yield Fault(row, f"the {side} has no visible text")


CHECK = Check(
    flag="empty",
    severity="error",
    ceiling=WORST,
    message="the source or the target has no visible text",
    find=find,
    needs_text=False,
    can_be_overruled=False,
)
