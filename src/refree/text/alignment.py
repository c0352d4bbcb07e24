"""Align two sequences of sentences or paragraphs in order, as Gale and Church (1993) do.

This is the search alone. The caller supplies the evidence.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array

Place = int | Array
Merit = Callable[[Place, Place, Place, Place], Array]
"""The evidence that items translate each other. It takes a group's fields, which may be arrays."""

# How many items a step takes from the source and from the target.
_STEPS = np.array([(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (2, 3), (3, 2), (1, 4), (4, 1)])
_ROWS_AT_ONCE = 64
_ROUNDING = 1e-9


class Group(NamedTuple):
    """Items that translate each other, as ranges of their numbers. One side may be empty."""

    source_start: int
    source_end: int
    target_start: int
    target_end: int

    @property
    def is_one_sided(self) -> bool:
        return self.source_start == self.source_end or self.target_start == self.target_end

    def joined(self, later: "Group") -> "Group":
        return Group(self.source_start, later.source_end, self.target_start, later.target_end)

    def one_by_one(self) -> list["Group"]:
        """Split a run of unaligned items into single ones."""
        if not self.is_one_sided:
            return [self]
        top, bottom, left, right = self
        lost = [Group(start, end, left, left) for start, end in pairwise(range(top, bottom + 1))]
        added = [Group(top, top, start, end) for start, end in pairwise(range(left, right + 1))]
        return lost + added


class Costs(NamedTuple):
    """On the scale of the merits."""

    merge: float
    """For each item of a group beyond one on each side."""
    skip: float
    """For an item with no counterpart."""
    further_skip: float
    """For each one that directly follows it. At most `skip`."""


def align_in_stretches(
    sources: int, targets: int, align_from: Callable[[int, int], list[Group]]
) -> list[Group]:
    """Return groups in order, which hold every item of both sides once.

    `align_from` aligns a stretch that starts at a source and a target, and numbers its groups from
    there. Stretches of a bounded size keep time and memory linear.
    """
    groups: list[Group] = []
    row = column = 0
    while row < sources and column < targets:
        groups += (
            Group(top + row, bottom + row, left + column, right + column)
            for top, bottom, left, right in align_from(row, column)
        )
        row, column = groups[-1].source_end, groups[-1].target_end
    return groups + Group(row, sources, column, targets).one_by_one()


def settled(groups: list[Group], goes_on: tuple[bool, bool]) -> list[Group]:
    """Leave out a stretch's later groups, if they were chosen without what follows them."""
    return groups[: len(groups) // 2 + 1] if any(goes_on) else groups


def search(
    merit: Merit, sources: int, targets: int, costs: Costs, goes_on: tuple[bool, bool]
) -> list[Group]:
    """Return the groups of a stretch with the highest total merit, less their costs.

    `goes_on` says whether the source and the target continue past the stretch.
    """
    table = _Table(sources, targets, costs)
    left = np.arange(targets + 1) - _STEPS[:, 1:]
    merge_costs = costs.merge * (_STEPS.sum(axis=1, keepdims=True) - 2)
    for first in range(1, sources + 1, _ROWS_AT_ONCE):
        # (row, step, column): where a step that ends in that row and column begins.
        bottom = np.arange(first, min(first + _ROWS_AT_ONCE, sources + 1))[:, None, None]
        top = bottom - _STEPS[:, :1]
        is_outside = (top < 0) | (left < 0)
        top, inside_left = np.maximum(top, 0), np.maximum(left, 0)
        merits = merit(top, bottom, inside_left, table.columns) - merge_costs
        merits[is_outside] = -np.inf
        for offset, of_row in enumerate(merits):
            table.fill(first + offset, table.best[top[offset], inside_left] + of_row)

    # A side that goes on may run out first, wherever the other side has got to.
    ends = np.full(table.best.shape, -np.inf)
    ends[-1, -1] = table.best[-1, -1]
    if goes_on[0]:
        ends[-1] = table.best[-1]
    if goes_on[1]:
        ends[:, -1] = table.best[:, -1]
    return table.trace_back(*divmod(int(ends.argmax()), targets + 1))


class _Table:
    """The best total for each number of sources and targets, with gaps as in Gotoh (1982)."""

    def __init__(self, sources: int, targets: int, costs: Costs) -> None:
        shape = (sources + 1, targets + 1)
        self.columns = np.arange(targets + 1)
        self.best = np.zeros(shape)
        self.best[0, 1:] = -costs.skip - costs.further_skip * self.columns[:-1]
        self._costs = costs
        # A cell is reached by a step or by skipped sources, and then by any skipped targets.
        self._sources_taken = np.zeros(shape, np.int32)
        self._targets_taken = np.zeros(shape, np.int32)
        self._column_before_skips = np.zeros(shape, np.int32)
        # The best totals in the latest row that end in skipped sources, and how many those are.
        self._gap_totals = np.full(targets + 1, -np.inf)
        self._gap_lengths = np.zeros(targets + 1, np.int32)

    def fill(self, row: int, totals_by_step: Array) -> None:
        _, skip, further_skip = self._costs
        opened, extended = self.best[row - 1] - skip, self._gap_totals - further_skip
        self._gap_lengths = np.where(extended > opened, self._gap_lengths + 1, 1)
        self._gap_totals = np.maximum(opened, extended)

        stepped, steps = totals_by_step.max(axis=0), _STEPS[totals_by_step.argmax(axis=0)]
        is_gap = self._gap_totals > stepped
        self._sources_taken[row] = np.where(is_gap, self._gap_lengths, steps[:, 0])
        self._targets_taken[row] = np.where(is_gap, 0, steps[:, 1])
        reached = np.maximum(stepped, self._gap_totals)

        slope = further_skip * self.columns
        lifted = reached + slope
        highest = np.maximum.accumulate(lifted)
        starts = np.maximum.accumulate(np.where(lifted == highest, self.columns, 0))
        with_skips = highest - slope - (skip - further_skip)
        skips_targets = with_skips > reached + _ROUNDING
        self._column_before_skips[row] = np.where(skips_targets, starts, self.columns)
        self.best[row] = np.where(skips_targets, with_skips, reached)

    def trace_back(self, row: int, column: int) -> list[Group]:
        runs = []
        while row or column:
            right = int(self._column_before_skips[row, column])
            top = row - int(self._sources_taken[row, right])
            left = right - int(self._targets_taken[row, right])
            runs += [Group(row, row, right, column), Group(top, row, left, right)]
            row, column = top, left
        return [group for run in reversed(runs) for group in run.one_by_one()]


def running_total(values: Array | list[int]) -> Array:
    """Return totals that start at 0, so that the sum of any range is one subtraction."""
    return np.concatenate([[0.0], np.cumsum(values, dtype=float)])


class RectangleSums:
    """The sum of any rectangle of a matrix, in constant time."""

    def __init__(self, matrix: Array) -> None:
        self._totals = np.pad(matrix.cumsum(axis=0, dtype=float).cumsum(axis=1), (1, 0))

    def of(self, top: Place, bottom: Place, left: Place, right: Place) -> Array:
        totals = self._totals
        return totals[bottom, right] - totals[top, right] - totals[bottom, left] + totals[top, left]
