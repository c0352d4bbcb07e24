"""Terms of the target that the glossary forbids."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import NO_CAP, Check, Fault, quoted


def find(batch: Batch) -> Iterator[Fault]:
    for row, use in batch.terms.items():
        for phrase, ranges in use.forbidden:
            message = f"the glossary forbids {quoted([phrase.text])}"
            yield Fault(row, message, target=ranges, in_original=True)


CHECK = Check(
    flag="forbidden-term",
    severity="error",
    ceiling=NO_CAP,
    message="the target has a term that the glossary forbids",
    find=find,
    needs_text=False,
)
