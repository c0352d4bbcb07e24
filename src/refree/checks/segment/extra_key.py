"""A key of the translation's file that the source's file lacks."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import NO_CAP, Check, Fault, quoted


def find(batch: Batch) -> Iterator[Fault]:
    for row, segment in enumerate(batch.segments):
        if segment.metadata.key and segment.metadata.pairing_fault == "extra":
            yield Fault(row, f"{quoted([segment.metadata.key])} is not in the source's file")


CHECK = Check(
    flag="extra-key",
    severity="warning",
    ceiling=NO_CAP,
    message="the translation's file has a key that the source's file lacks",
    find=find,
    needs_text=False,
)
