"""A key of the source's file that the translation's file lacks."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import NO_CAP, Check, Fault, quoted


def find(batch: Batch) -> Iterator[Fault]:
    for row, segment in enumerate(batch.segments):
        if segment.metadata.key and segment.metadata.pairing_fault == "missing":
            yield Fault(row, f"{quoted([segment.metadata.key])} has no translation")


# A warning, because the app shows the source's text and most projects merge before they translate.
CHECK = Check(
    flag="missing-key",
    severity="warning",
    ceiling=NO_CAP,
    message="the translation's file lacks a key of the source's file",
    find=find,
    needs_text=False,
)
