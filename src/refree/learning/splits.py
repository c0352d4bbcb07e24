"""Divide rows so that related ones always stay together."""

from collections.abc import Hashable, Sequence

import numpy as np

from refree._util.arrays import Array

_CALIBRATION_SHARE = 0.2
_MOST_CALIBRATION_ROWS = 1500
# A 90% conformal interval needs nine.
LEAST_CALIBRATION_ROWS = 9


def link_groups(*keys: Sequence[Hashable]) -> Array:
    """Number rows so that two which share any key, directly or through others, are one group."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = len(keys[0])
    firsts = []
    for column in keys:
        first_with: dict[Hashable, int] = {}
        firsts += [first_with.setdefault(key, row) for row, key in enumerate(column)]
    links = np.ones(len(firsts), bool), (np.tile(np.arange(rows), len(keys)), firsts)
    return connected_components(coo_array(links, shape=(rows, rows)), directed=False)[1]


def shuffled_groups(groups: Array, seed: int) -> Array:
    """Renumber groups from 0 in a random order."""
    numbers = np.unique(groups, return_inverse=True)[1]
    return np.random.default_rng(seed).permutation(numbers.max() + 1)[numbers]


def assign_folds(groups: Array, folds: int, seed: int) -> Array:
    """Give each row a fold, each group going to the one that is smallest so far."""
    groups = shuffled_groups(groups, seed)
    sizes = np.bincount(groups)
    fold_of_group = np.empty(len(sizes), np.int64)
    filled = [0] * min(folds, len(sizes))
    for group in np.argsort(-sizes, kind="stable"):
        fold = filled.index(min(filled))
        fold_of_group[group] = fold
        filled[fold] += sizes[group]
    return fold_of_group[groups]


def sample_groups(groups: Array, rows: int, seed: int) -> Array:
    """Return about `rows` rows, taken group by group. Samples of growing size are nested."""
    return np.sort(np.argsort(shuffled_groups(groups, seed), kind="stable")[:rows])


def sample_for_folds(groups: Array, rows: int, folds: int, seed: int) -> Array:
    """Do what `sample_groups` does, but return every row if the sample could not fill the folds."""
    sample = sample_groups(groups, rows, seed)
    return sample if len(np.unique(groups[sample])) >= folds else np.arange(len(groups))


def calibration_rows(groups: Array, seed: int) -> Array:
    """Return a mask of whole groups, about a fifth of the rows, to keep out of all tuning."""
    groups = shuffled_groups(groups, seed)
    sizes = np.bincount(groups)
    wanted = np.clip(
        len(groups) * _CALIBRATION_SHARE, LEAST_CALIBRATION_ROWS, _MOST_CALIBRATION_ROWS
    )
    # Two groups must remain for cross-validation. Oversized groups are taken last.
    order = np.argsort(sizes > wanted, kind="stable")
    order = order[~np.isin(order, np.argsort(sizes, kind="stable")[-2:])]
    taken = order[np.cumsum(sizes[order]) - sizes[order] < wanted]
    return np.isin(groups, taken)
