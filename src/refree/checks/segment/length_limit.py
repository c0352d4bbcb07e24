"""A target that is longer than its file allows."""

from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import NO_CAP, Check, Fault


def find(batch: Batch) -> Iterator[Fault]:
    for row, segment in enumerate(batch.segments):
        limit, length = segment.metadata.max_length, len(segment.target)
        if limit is not None and length > limit:
            message = f"the target has {length:,} characters, and its limit is {limit:,}"
            yield Fault(row, message, target=[(limit, length)], in_original=True)


CHECK = Check(
    flag="length-limit",
    severity="warning",
    ceiling=NO_CAP,
    message="the target is longer than its file allows",
    find=find,
    blames_target=False,
)
