"""Random indexing (Sahlgren 2005): words of two languages in one space, from aligned sentences."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from refree._util.arrays import Array, ratio
from refree._util.storage import stored
from refree.records import SIDES
from refree.resources.context import BuildContext
from refree.resources.index import Index
from refree.resources.interpretants import ALIGNED
from refree.resources.resource import Resource
from refree.text.ngrams import mixed_keys
from refree.text.ragged import Ragged

DIMENSIONS, NON_ZEROS = 1000, 10


def segment_vectors(count: int) -> Any:
    """Return a sparse row for each segment. Hashes give the same ones in every release."""
    from scipy.sparse import csr_array

    numbers = np.arange(count * NON_ZEROS, dtype=np.uint64)
    hashes = mixed_keys(numbers, numbers).reshape(count, NON_ZEROS) >> np.uint64(16)
    width = DIMENSIONS // NON_ZEROS
    # One place in each stretch of the vector keeps the places apart.
    places = (hashes % np.uint64(width)).astype(np.int32) + width * np.arange(NON_ZEROS)
    signs = np.where(hashes.argsort(axis=1, kind="stable") % 2, 1.0, -1.0)
    parts = signs.ravel(), places.ravel(), NON_ZEROS * np.arange(count + 1)
    return csr_array(parts, shape=(count, DIMENSIONS))


@stored("word-vectors")
@dataclass(frozen=True)
class WordVectors:
    """A word's vector is the sum of those of the segments that hold it, at length 1."""

    index: Index

    def centroids(self, sentences: Ragged) -> Array:
        """Return the sum of each sentence's vectors. Unknown words add nothing."""
        words = self.index.table.find_words(sentences)
        return (self._matrix(words.where(words.values >= 0)) @ self._vectors).toarray()

    @cached_property
    def _vectors(self) -> Any:
        holders = self._matrix(self.index.ngrams.types(1)).T.tocsr()
        sums = holders @ segment_vectors(len(self.index))
        lengths = np.sqrt(sums.multiply(sums).sum(axis=1))
        return sums.multiply(ratio(1, lengths)[:, None]).tocsr()

    def _matrix(self, words: Ragged) -> Any:
        from scipy.sparse import csr_array

        parts = np.ones(len(words.values)), words.values, words.offsets
        return csr_array(parts, shape=(len(words), len(self.index.word_keys)))


def _build(context: BuildContext, aligned: bool, index: Index) -> WordVectors:
    return WordVectors(index)


RESOURCES = [
    Resource(
        f"{side}-word-vectors",
        _build,
        built_from=(ALIGNED, f"{side}-index"),
        stored_as=WordVectors,
        describe=lambda vectors: "random indexing of the interpretants",
        sentences=lambda vectors: vectors.index,
    )
    for side in SIDES
]
