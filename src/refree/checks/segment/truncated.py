"""Targets far too short for their source."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import FAILURE, Check, Fault
from refree.checks.shared.length_ratios import odd_lengths


def find(batch: Batch) -> Iterator[Fault]:
    for row, ratio, ceiling in batch.once(odd_lengths):
        if ratio < 1:
            yield Fault(
                row, f"the target is about {ratio:.0%} as long as the source", ceiling=ceiling
            )


CHECK = Check(
    flag="truncated",
    severity="error",
    ceiling=FAILURE,
    message="the target is much shorter than the source",
    find=find,
    needs_review=False,
)
