"""Look at the start of a stream, in bounded memory."""

from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

_SAMPLE_CHARACTERS = 5_000_000


def sample_of(items: Iterator[T], size_of: Callable[[T], int], most: int = 5000) -> list[T]:
    """Take the next `most` items, or fewer if they are very long."""
    sample, size = [], 0
    for item in items:
        sample.append(item)
        size += size_of(item)
        if len(sample) == most or size > _SAMPLE_CHARACTERS:
            break
    return sample
