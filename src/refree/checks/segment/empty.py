"""A side with no visible text."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import WORST, Check, Fault, quoted


def find(batch: Batch) -> Iterator[Fault]:
    for row in batch.counts.empty_rows:
        segment = batch.segments[row]
        # A paragraph or a cue with no counterpart has no key to be named by.
        fault = None if segment.metadata.key else segment.metadata.pairing_fault
        if fault == "missing":
            yield Fault(row, f"the translation leaves out {quoted([segment.source])}")
        elif fault == "extra":
            yield Fault(row, f"the translation adds {quoted([segment.target])}")
        else:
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
