"""The leaf-ancestor measure (Sampson and Babarczy 2003), in the form that CoreNLP computes."""

import numpy as np

from refree._util.arrays import Array, kernel
from refree.syntax.trees.brackets import Trees


def leaf_ancestor(trees: Trees, gold: Trees) -> Array:
    """Return each sentence's mean, over its words, of 1 - edits / (sum of the lineages' lengths).

    A lineage is the labels above a word's tag, and one root. Trees of unequal length score 0.
    """
    sides = (
        (side.name_keys[side.labels.values], side.nodes.parents, side.tags.offsets)
        for side in (trees, gold)
    )
    return _means(*sides)


@kernel
def _lineage(labels: Array, parents: Array, word: int) -> list[int]:
    found = [labels[0] for _ in range(0)]
    node = parents[len(labels) + word]
    while node < len(labels):
        found.append(labels[node])
        node = parents[node]
    return found


@kernel
def _edits(one: list[int], other: list[int]) -> int:
    costs = np.arange(len(other) + 1)
    for label in one:
        diagonal = costs[0]
        costs[0] += 1
        for at in range(len(other)):
            best = min(diagonal + (label != other[at]), costs[at] + 1, costs[at + 1] + 1)
            diagonal, costs[at + 1] = costs[at + 1], best
    return costs[-1]


@kernel
def _means(own: tuple[Array, Array, Array], gold: tuple[Array, Array, Array]) -> Array:
    labels, parents, offsets = own
    gold_labels, gold_parents, gold_offsets = gold
    means = np.zeros(len(offsets) - 1)
    for row in range(len(means)):
        size = offsets[row + 1] - offsets[row]
        if size == gold_offsets[row + 1] - gold_offsets[row]:
            total = 0.0
            for word in range(size):
                one = _lineage(labels, parents, offsets[row] + word)
                other = _lineage(gold_labels, gold_parents, gold_offsets[row] + word)
                total += 1 - _edits(one, other) / (len(one) + len(other) + 2)
            means[row] = total / size if size else 1
    return means
