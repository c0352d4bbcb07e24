"""What a feature family is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from refree.arrays import Array
from refree.features.batch import Batch
from refree.segment import SIDES, Side

UNITS = {"1gram": (1,), "2gram": (2,), "3gram": (3,), "1&2gram": (1, 2)}
"""The n-gram orders that make up each unit."""

NEIGHBOURHOODS = (1, 2, 3, 5, 10)
"""The numbers of nearest interpretants that a sentence is compared with."""


class Column(NamedTuple):
    """One feature of a batch. Its name gets the family's as a prefix."""

    name: str
    description: str
    values: Array
    """Finite numbers, or NaN where a row lacks the input that the feature is made from."""


@dataclass(frozen=True)
class Part:
    """Columns that need the same resources, and are left out without them."""

    compute: Callable[[Batch], Iterable[Column]]
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Family:
    """A batch of segments goes in; columns come out, each row's depending on that row alone."""

    summary: str
    parts: tuple[Part, ...]
    needs_alternatives: bool = False
    version: int = 1
    """Raised whenever values change, so that no model is scored on features it never saw."""


def for_each_side(
    compute: Callable[[Batch, Side], Iterable[Column]], *kinds: str
) -> tuple[Part, ...]:
    """Make a part for each side, which needs that side's resources of the given kinds."""

    def columns(side: Side, batch: Batch) -> Iterable[Column]:
        for name, description, values in compute(batch, side):
            yield Column(f"{side}.{name}", description, values)

    return tuple(
        Part(partial(columns, side), tuple(f"{side}-{kind}" for kind in kinds)) for side in SIDES
    )


def mean_of_first(values: Array, count: int) -> Array:
    """Average values of shape (sentence, neighbour) over the nearest `count`."""
    return values[:, :count].mean(axis=1)
