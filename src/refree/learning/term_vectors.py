"""Turn each segment's terms into a sparse tf-idf vector."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from refree._util.arrays import ratio
from refree._util.schema import Floats, Hashes, require
from refree._util.storage import stored
from refree.text.keytable import KeyTable
from refree.text.ragged import Ragged

_LEAST_ROWS = 2


@stored("term-vectors")
@dataclass(frozen=True)
class TermVectors:
    """Turns terms into rows of unit length, weighted by (1 + ln count) * idf."""

    keys: Hashes
    idf: Floats

    def validate(self) -> None:
        require(len(self.keys) == len(self.idf), "the terms do not fit their frequencies")

    @staticmethod
    def fit(terms: Ragged) -> "TermVectors":
        table = KeyTable()
        counts = _counts(terms.with_values(table.add(terms.values)), len(table))
        rows = np.bincount(counts.indices, minlength=len(table))
        kept = rows >= _LEAST_ROWS
        idf = 1 + np.log((1 + len(terms)) / (1 + rows[kept]))
        return TermVectors(table.keys()[kept], idf.astype(np.float32))

    def __call__(self, terms: Ragged) -> Any:
        ids = self._table.find(terms.values)
        vectors = _counts(terms.with_values(ids).where(ids >= 0), len(self.keys))
        weights = Ragged((1 + np.log(vectors.data)) * self.idf[vectors.indices], vectors.indptr)
        norms = np.sqrt(weights.sum(weights.values**2))
        vectors.data = ratio(weights.values, np.repeat(norms, weights.lengths))
        return vectors

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.keys)


def _counts(ids: Ragged, size: int) -> Any:
    from scipy.sparse import csr_matrix

    counts = csr_matrix(
        (np.ones(len(ids.values)), ids.values, ids.offsets), (len(ids), size), copy=True
    )
    counts.sum_duplicates()
    return counts
