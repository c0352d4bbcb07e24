"""The statistics of a tree's shape that Biçici and Way (2014) call TreeF."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from refree._util.arrays import Array, ratio
from refree.syntax.trees.brackets import Trees
from refree.text.ragged import Ragged


@dataclass(frozen=True)
class Shapes:
    """Tags count as brackets, and so does one wrapper around each tree, which these must lack."""

    trees: Trees

    @cached_property
    def branchings(self) -> tuple[Ragged, Array]:
        """The brackets under each child of each node with several, and that node's sentence.

        Nodes are in the order in which they open, the wrappers' coming first.
        """
        trees, nodes = self.trees, self.trees.nodes
        count = len(trees.starts)
        # Brackets come in the order of their first words, and a bracket's own come right after it.
        inner = np.searchsorted(trees.first_words, trees.last_words, "right") - np.arange(count)
        sizes = np.append(inner + trees.ends - trees.starts, np.ones(len(trees.tags.values), int))
        order = np.roll(np.arange(len(nodes.children)), len(trees))
        order = order[nodes.children.lengths[order] > 1]
        children = nodes.children.take(order)
        rows = np.append(nodes.rows[:count], np.arange(len(trees)))[order]
        return children.with_values(sizes[children.values]), rows

    def statistics(self) -> dict[str, Array]:
        """Return numB, depthB, avg depthB, R/L and avg R/L; 0 for a failed parse."""
        trees, (sizes, rows) = self.trees, self.branchings
        parsed = trees.tags.lengths > 0
        brackets = trees.labels.lengths + trees.tags.lengths + parsed
        depths = trees.tags.max(trees.nodes.depths[len(trees.starts) :]) + parsed
        on_left = sizes.place_in_row() < np.repeat(sizes.lengths // 2, sizes.lengths)
        leanings = ratio(sizes.sum(sizes.values * ~on_left), sizes.sum(sizes.values * on_left))
        top = np.zeros(len(trees))
        branching, firsts = np.unique(rows, return_index=True)
        top[branching] = leanings[firsts]
        totals, counts = (np.bincount(rows, weights, len(trees)) for weights in (leanings, None))
        return {
            "numB": brackets,
            "depthB": depths,
            "avg_depthB": ratio(depths, brackets),
            "R/L": top,
            "avg_R/L": ratio(totals, counts),
        }

    def structures(self) -> list[str]:
        """Name each of the `branchings` by its children's sizes, such as "7,15"."""
        sizes = self.branchings[0]
        values, bounds = list(map(str, sizes.values.tolist())), sizes.offsets.tolist()
        return [",".join(values[a:b]) for a, b in pairwise(bounds)]
