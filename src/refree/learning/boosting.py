"""Gradient-boosted trees: LightGBM fits them, and a kernel scores them without it."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from refree._util.arrays import Array, kernel
from refree._util.progress import note
from refree._util.schema import ArraySpec, Int32s, damaged_model, require, within
from refree._util.storage import stored
from refree.learning.search import Axis

_TREES = 300
_LEAF = -1


@stored("trees")
@dataclass(frozen=True)
class Trees:
    """Nodes in one list. A node's children are `children[node]` and the one after it."""

    roots: Int32s
    columns: Int32s
    children: Int32s
    values: Annotated[Array, ArraySpec(("float64", "int64"))]
    """A split's threshold, or a leaf's output."""

    def validate(self) -> None:
        size = len(self.values)
        require(len(self.columns) == len(self.children) == size, "the trees' arrays differ in size")
        # Children come after their parent, so every walk ends.
        goes_forward = (self.children > np.arange(size)) & (self.children < size - 1)
        require(
            ((self.columns == _LEAF) | goes_forward).all() and within(self.roots, 0, size),
            "the trees' nodes do not fit each other",
        )

    def accepts(self, columns: int) -> bool:
        return within(self.columns, _LEAF, columns)

    def predict(self, matrix: Array) -> Array:
        if not self.accepts(matrix.shape[1]):
            raise damaged_model("its trees read columns that the features lack")
        return _predict(self.roots, self.columns, self.children, self.values, matrix)


def boosting_axes(rows: int, ridge_error: float) -> dict[str, Axis]:
    return {
        "rate": Axis((0.015, 0.03, 0.06), 2, 1e-3, 0.5),
        "leaves": Axis((8, 16, 32), 2, 2, 256, whole=True),
        "leaf_rows": Axis((min(20, rows / 20),), 3, 1, max(1, rows // 8), whole=True),
    }


def fit_boosting(
    matrix: Array, labels: Array, seed: int = 0, *, rate: float, leaves: float, leaf_rows: float
) -> Trees:
    settings = {
        "learning_rate": rate,
        "num_leaves": int(leaves),
        "min_data_in_leaf": int(leaf_rows),
        # Random thresholds and few columns a tree suit noisy labels, and are fast.
        "extra_trees": True,
        "feature_fraction": min(1.0, 3 / np.sqrt(matrix.shape[1])),
    }
    mean = labels.mean()
    deviation = labels.std() or 1
    trees = grow_trees(matrix, (labels - mean) / deviation, _TREES, seed, settings)
    outputs = trees.values * deviation + mean / len(trees.roots)
    return replace(trees, values=np.where(trees.columns == _LEAF, outputs, trees.values))


def can_boost() -> bool:
    try:
        import lightgbm  # noqa: F401
    except OSError:
        note("Boosting is left out: LightGBM needs OpenMP (libgomp1, or libomp on macOS).")
        return False
    return True


def grow_trees(
    matrix: Array, labels: Array, count: int, seed: int, settings: dict[str, Any]
) -> Trees:
    """The settings are LightGBM's."""
    import lightgbm

    common = {"max_bin": 63, "num_threads": 1, "deterministic": True, "force_col_wise": True}
    settings = common | {"seed": seed, "verbosity": -1} | settings
    booster = lightgbm.train(settings, lightgbm.Dataset(matrix, labels), count)
    nodes: list[dict[str, Any]] = [t["tree_structure"] for t in booster.dump_model()["tree_info"]]
    trees = len(nodes)
    columns = []
    children = []
    values = []
    for node in nodes:
        columns.append(node.get("split_feature", _LEAF))
        children.append(len(nodes))
        if "threshold" in node:
            values.append(node["threshold"])
            nodes += node["left_child"], node["right_child"]
        else:
            values.append(node["leaf_value"])
    roots = np.arange(trees, dtype=np.int32)
    return Trees(roots, np.array(columns, np.int32), np.array(children, np.int32), np.array(values))


@kernel
def _predict(roots: Array, columns: Array, children: Array, values: Array, matrix: Array) -> Array:
    sums = np.zeros(len(matrix))
    for row in range(len(matrix)):
        for node in roots:
            while columns[node] != _LEAF:
                node = children[node] + (matrix[row, columns[node]] > values[node])
            sums[row] += values[node]
    return sums
