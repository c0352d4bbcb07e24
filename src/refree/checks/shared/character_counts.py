"""Count a batch's characters with NumPy, to find the few rows that a rule must read closely."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refree.checks.shared.scripts import DIGIT, INVISIBLE, KINDS, WEIGHTS, kinds_of
from refree.text.characters import code_points

GRAM = 4

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LOW_HALF = np.uint64(0xFFFFFFFF)


class CharacterCounts:
    """Counts for each text. Row n has its source at text 2n and its target at text 2n + 1."""

    def __init__(self, texts: Sequence[str]) -> None:
        lowered = [text.lower() for text in texts]
        points = code_points("".join(lowered))
        kinds = kinds_of(points)
        owners = np.repeat(np.arange(len(lowered)), list(map(len, lowered)))
        counts = np.bincount(owners * KINDS + kinds, minlength=len(lowered) * KINDS)
        self.weights = counts.reshape(-1, KINDS) * WEIGHTS
        """Texts by kinds of character, in English letters."""
        self.lengths = self.weights.sum(axis=1)
        self.empty_rows = frozenset((np.flatnonzero(self.lengths == 0) // 2).tolist())
        """Those with a side that has no visible character."""
        self.letters = self.weights[:, :DIGIT]
        visible = kinds != INVISIBLE
        self.points = points[visible]
        """The visible characters of all texts, in lower case."""
        self.owners = owners[visible]
        self.starts = np.searchsorted(self.owners, np.arange(len(lowered) + 1))

    def rows_with(self, kind: int) -> list[int]:
        """Return the rows that have a character of this kind on either side."""
        return np.flatnonzero(self.weights[:, kind].reshape(-1, 2).any(axis=1)).tolist()

    @cached_property
    def repeats(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Where a `GRAM` of characters occurs again within a row, and where it last occurred."""
        starts = np.flatnonzero(self.owners[: 1 - GRAM] == self.owners[GRAM - 1 :])
        count = max(len(self.points) - GRAM + 1, 0)
        hashes = np.zeros(count, np.uint64)
        for offset in range(GRAM):
            hashes += self.points[offset : offset + count]
            hashes *= _MIXER
        # With its place in the low half of each key, a plain sort lines up the occurrences.
        keys = np.sort(hashes[starts] & ~_LOW_HALF | starts.astype(np.uint64))
        places = (keys & _LOW_HALF).astype(np.intp)
        rows = self.owners[places] >> 1
        again = ((keys[1:] ^ keys[:-1]) <= _LOW_HALF) & (rows[1:] == rows[:-1])
        later, earlier = places[1:][again], places[:-1][again]
        order = np.argsort(later)
        return later[order], earlier[order]
