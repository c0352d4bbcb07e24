"""avgD20: the mean relative entropy from a sentence to its 20 nearest interpretants."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import Array, kernel
from refree.features.batch import Batch
from refree.features.family import Column, Family, for_each_side
from refree.records import Side

_OWN_SHARE = 0.9


def _columns(batch: Batch, side: Side) -> Iterator[Column]:
    index = batch.index(side)
    words = batch.ngrams(side).words
    # Dense ids for unseen words keep the kernel's tables as small as the vocabulary.
    known = len(index.word_keys)
    ids = np.where(words.values < known, words.values, words.values - (len(index.table) - known))
    counts = np.append(index.counts[:known], np.full(len(ids), 0.5))
    interpretants = index.ngrams.words
    yield Column(
        "avgD20",
        f"mean KL divergence in bits from the {side}'s words to each of its 20 nearest",
        _mean_divergence(
            (ids, words.offsets),
            (interpretants.values, interpretants.offsets),
            batch.neighbours(side),
            counts * ((1 - _OWN_SHARE) / index.words),
        ),
    )


@kernel
def _mean_divergence(
    sentences: tuple[Array, Array], others: tuple[Array, Array], neighbours: Array, shared: Array
) -> Array:
    """Words in neither sentence have the same probability in both, and add nothing."""
    words, offsets = sentences
    other_words, other_offsets = others
    means = np.zeros(len(neighbours))
    own, other = np.zeros(len(shared)), np.zeros(len(shared))
    for row in range(len(neighbours)):
        sentence = words[offsets[row] : offsets[row + 1]]
        for word in sentence:
            own[word] += _OWN_SHARE / len(sentence)
        # The divergence from the interpretants' share alone, which each neighbour then lowers.
        alone = 0.0
        for word in sentence:
            p = own[word] + shared[word]
            alone += p * np.log2(p / shared[word]) * _OWN_SHARE / (len(sentence) * own[word])
        for neighbour in neighbours[row]:
            means[row] += alone / neighbours.shape[1]
            if neighbour >= 0:
                nearby = other_words[other_offsets[neighbour] : other_offsets[neighbour + 1]]
                for word in nearby:
                    other[word] += _OWN_SHARE / len(nearby)
                for word in nearby:
                    gain = (own[word] + shared[word]) * np.log2(1 + other[word] / shared[word])
                    means[row] -= gain / neighbours.shape[1]
                    other[word] = 0
        for word in sentence:
            own[word] = 0
    return means


FAMILY = Family("relative entropy to retrieved sentences", for_each_side(_columns, "index"))
