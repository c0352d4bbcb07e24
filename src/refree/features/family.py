"""What a feature family is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from refree._util.arrays import Array
from refree.features.batch import LINKS, Batch, SideOrLinks
from refree.records import SIDES, SOURCE, Side
from refree.resources.links import CCL

_UNITS = {"1gram": (1,), "2gram": (2,), "3gram": (3,), "1&2gram": (1, 2)}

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
    reads: tuple[str, ...] = (SOURCE,)
    """The inputs of a segment that it needs. With none, it works on whatever `Batch.sides` has."""
    also_uses: tuple[str, ...] = ()
    """Resources that it uses if they are present."""


@dataclass(frozen=True)
class Family:
    """Computes columns for a batch of segments. A row's values depend on that row alone."""

    summary: str
    parts: tuple[Part, ...]
    needs_alternatives: bool = False
    adds_inputs: tuple[str, ...] = ()
    """Inputs that other families' parts may read when a recipe for parses has this family."""
    estimate_column: str | None = None
    """A column that estimates the score by itself. The `prior` learners start from it."""
    version: int = 1
    """Raised whenever values change, so that no model is scored on features it never saw."""


def for_both_sides(compute: Callable[[Batch], Iterable[Column]], *needs: str) -> Part:
    return Part(compute, needs, SIDES)


def for_each_side(
    compute: Callable[[Batch, Side], Iterable[Column]], *kinds: str, paired: bool = False
) -> tuple[Part, ...]:
    """Make a part for each side, which needs that side's resources of the given kinds.

    A `paired` part also reads the other side's text.
    """
    return tuple(_part(compute, side, kinds, SIDES if paired else (side,)) for side in SIDES)


def for_one_side(
    side: Side, compute: Callable[[Batch, Side], Iterable[Column]], *kinds: str
) -> Part:
    return _part(compute, side, kinds, (side,))


def for_each_side_and_links(
    compute: Callable[[Batch, SideOrLinks], Iterable[Column]], *kinds: str
) -> tuple[Part, ...]:
    """Make a part for each side's words, and one for the source's common cover links."""
    links = _part(compute, LINKS, kinds, (LINKS,))
    return (*for_each_side(compute, *kinds), replace(links, needs=(*links.needs, CCL)))


def ngram_units(side: SideOrLinks) -> dict[str, tuple[int, ...]]:
    """Return the n-gram orders that make up each unit."""
    return {"link": (1,)} if side == LINKS else _UNITS


def _part(
    compute: Callable[[Batch, Any], Iterable[Column]],
    side: SideOrLinks,
    kinds: Iterable[str],
    reads: tuple[str, ...],
) -> Part:
    def columns(batch: Batch) -> Iterable[Column]:
        for name, description, values in compute(batch, side):
            # Links belong to the source.
            yield Column(f"{side}.{name}", description.replace("links's", "source's"), values)

    return Part(columns, tuple(f"{side}-{kind}" for kind in kinds), reads)


def mean_of_first(values: Array, count: int) -> Array:
    """Average values of shape (sentence, neighbour) over the nearest `count`."""
    return values[:, :count].mean(axis=1)
