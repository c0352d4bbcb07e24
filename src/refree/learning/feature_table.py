"""The features of some segments, as learners receive them."""

from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree.text.ragged import Ragged


@dataclass(frozen=True)
class FeatureTable:
    """A row of named columns for each segment and, if a learner reads them, its terms."""

    matrix: Array
    terms: Ragged | None = None
    """Keys of the words and word pairs in each segment: far too many kinds to be columns."""
    prior: int | None = None
    """The column that holds a pretrained model's score, if one does."""

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, mask: Array) -> "FeatureTable":
        rows = np.flatnonzero(mask) if mask.dtype == bool else mask
        return FeatureTable(
            self.matrix[rows], None if self.terms is None else self.terms.take(rows), self.prior
        )
