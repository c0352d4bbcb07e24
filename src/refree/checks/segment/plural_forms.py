"""A plural whose forms are not those of its language."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import NO_CAP, WORST, Check, Fault, quoted


def find(batch: Batch) -> Iterator[Fault]:
    for row, segment in enumerate(batch.segments):
        fault, plural = segment.metadata.pairing_fault, segment.metadata.plural
        if not (fault and plural):
            continue
        key = quoted([segment.metadata.key])
        if fault == "unused-form":
            message = f"{key} is never shown: the language has no form `{plural.category}`"
            yield Fault(row, message, ceiling=NO_CAP)
        elif fault == "missing-form":
            message = f"{key} is missing: the language needs the form `{plural.category}`"
            yield Fault(row, message, ceiling=NO_CAP)
        elif fault == "no-form":
            yield Fault(row, f"{key} is missing, so some numbers have no text at all")


CHECK = Check(
    flag="plural-forms",
    severity="error",
    ceiling=WORST,
    message="a plural lacks a form that its language needs, or has one that it never uses",
    find=find,
    needs_text=False,
)
