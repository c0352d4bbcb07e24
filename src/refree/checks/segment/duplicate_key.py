"""A key that one file defines twice."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import NO_CAP, WORST, Check, Fault, quoted


def find(batch: Batch) -> Iterator[Fault]:
    for row, segment in enumerate(batch.segments):
        fault = segment.metadata.pairing_fault
        if fault in ("duplicate", "repeated"):
            twice = f"{quoted([segment.metadata.key])} is defined twice"
            if fault == "duplicate":
                yield Fault(row, f"{twice}, and this text is never shown")
            else:
                yield Fault(row, f"{twice}, with the same text", ceiling=NO_CAP)


CHECK = Check(
    flag="duplicate-key",
    severity="error",
    ceiling=WORST,
    message="a file defines a key twice",
    find=find,
    needs_text=False,
)
