"""Rows of different lengths in one flat array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array, kernel, ratio
from refree._util.schema import Int64s, within
from refree._util.storage import stored

# Longer pairs are compared in proportional pieces, so that time grows in step with length.
_PIECE_TOKENS = 200


def offsets_of(lengths: Array) -> Array:
    """Return where each row starts, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


@stored("ragged")
@dataclass(frozen=True)
class Ragged:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`. Empty rows reduce to 0."""

    values: Array
    offsets: Int64s

    def __post_init__(self) -> None:
        # Kernels do not check bounds, and these arrays may come from a file.
        if (
            self.offsets[0] != 0
            or self.offsets[-1] != len(self.values)
            or (self.offsets[1:] < self.offsets[:-1]).any()
        ):
            raise ValueError("row offsets do not fit their values")

    def holds_ids(self, size: int) -> bool:
        """Tell whether the values are ids below `size`, as kernels take them."""
        return (
            self.values.dtype == np.int32 and self.values.ndim == 1 and within(self.values, 0, size)
        )

    @staticmethod
    def join(parts: "Sequence[Ragged]") -> "Ragged":
        lengths = np.concatenate([part.lengths for part in parts])
        return Ragged(np.concatenate([part.values for part in parts]), offsets_of(lengths))

    @staticmethod
    def side_by_side(parts: "Sequence[Ragged]") -> "Ragged":
        """Join the parts' first rows into one, their second rows into the next, and so on."""
        count = len(parts)
        rows = len(parts[0])
        joined = Ragged.join(parts).take(np.arange(count * rows).reshape(count, rows).T.ravel())
        return Ragged(joined.values, joined.offsets[::count].copy())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def row_of_each_value(self) -> Array:
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def place_in_row(self) -> Array:
        return np.arange(len(self.values)) - np.repeat(self.offsets[:-1], self.lengths)

    def with_values(self, values: Array) -> "Ragged":
        return Ragged(values, self.offsets)

    def where(self, keep: Array) -> "Ragged":
        """Keep the values where a mask is true, each in its row."""
        return Ragged(self.values[keep], offsets_of(keep)[self.offsets])

    def take(self, rows: Array) -> "Ragged":
        """Return the given rows; -1 gives an empty one."""
        places, offsets = self.places_of(rows)
        return Ragged(self.values[places], offsets)

    def places_of(self, rows: Array) -> tuple[Array, Array]:
        """Return where the values of the given rows lie, and those rows' new offsets."""
        lengths = np.maximum(self.offsets[rows + 1] - self.offsets[rows], 0)
        offsets = offsets_of(lengths)
        shifts = np.repeat(self.offsets[rows] - offsets[:-1], lengths)
        return np.arange(offsets[-1]) + shifts, offsets

    def inverted(self, size: int) -> "Ragged":
        """Return, for each id below `size`, the row of each of its occurrences, in order."""
        return Ragged(*_inverted(self.values, self.offsets, size))

    def reversed(self) -> "Ragged":
        """Reverse each row."""
        mirrors = np.repeat(self.offsets[:-1] + self.offsets[1:] - 1, self.lengths)
        return self.with_values(self.values[mirrors - np.arange(len(self.values))])

    def padded(self, first: object = None, last: object = None) -> "Ragged":
        """Put a value before each row, or after it, or both."""
        offsets = offsets_of(self.lengths + (first is not None) + (last is not None))
        values = np.empty(offsets[-1], self.values.dtype)
        inside = np.ones(offsets[-1], bool)
        for places, value in ((offsets[:-1], first), (offsets[1:] - 1, last)):
            if value is not None:
                values[places], inside[places] = value, False
        values[inside] = self.values
        return Ragged(values, offsets)

    def shifted(self, first: object) -> Array:
        """Return the value before each one in its row, and `first` at a row's start."""
        values = np.roll(self.values, 1)
        values[self.offsets[:-1][self.lengths > 0]] = first
        return values

    def sum(self, values: Array) -> Array:
        """Add up `values`, which has one entry for each of this array's, row by row."""
        return self._reduce(np.add, values)

    def mean(self, values: Array) -> Array:
        return ratio(self.sum(values), self.lengths)

    def min(self, values: Array) -> Array:
        return self._reduce(np.minimum, values)

    def max(self, values: Array) -> Array:
        return self._reduce(np.maximum, values)

    def _reduce(self, operation: np.ufunc, values: Array) -> Array:
        result = np.zeros(len(self))
        filled = self.lengths > 0
        result[filled] = operation.reduceat(values, self.offsets[:-1][filled], dtype=np.float64)
        return result


def in_pieces(one: Ragged, other: Ragged) -> tuple[Ragged, Ragged, Array]:
    """Cut long pairs into equally many pieces a side; also return each pair's first piece."""
    counts = 1 + np.maximum(one.lengths, other.lengths) // _PIECE_TOKENS
    pieces = Ragged(np.repeat(counts, counts), offsets_of(counts))
    rows, places = pieces.row_of_each_value(), pieces.place_in_row()

    def cut(side: Ragged) -> Ragged:
        starts = side.offsets[rows] + side.lengths[rows] * places // pieces.values
        return Ragged(side.values, np.append(starts, len(side.values)))

    return cut(one), cut(other), pieces.offsets[:-1]


@kernel
def _inverted(ids: Array, offsets: Array, size: int) -> tuple[Array, Array]:
    ends = np.zeros(size + 2, np.int64)
    for value in ids:
        ends[value + 2] += 1
    for value in range(size):
        ends[value + 2] += ends[value + 1]
    rows = np.empty(len(ids), np.int32)
    for row in range(len(offsets) - 1):
        for value in ids[offsets[row] : offsets[row + 1]]:
            rows[ends[value + 1]] = row
            ends[value + 1] += 1
    return rows, ends[:-1]
