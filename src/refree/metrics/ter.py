"""Count TER's edits (Snover et al. 2006).

The limits and preferences are tercom's, so the counts equal sacreBLEU's, which takes far longer.
"""

import math

import numpy as np

from refree._util.arrays import Array, kernel

_LONGEST_SHIFT = 10
_FARTHEST_SHIFT = 50
_BEAM = 25
_MOST_TRIES = 1000
_FAR = 1 << 20


@kernel
def _distance(words: Array, reference: Array, costs: Array, known: int) -> int:
    """Fill the table near its diagonal, from the row after `known`, and return its last cell."""
    slope = len(reference) / len(words)
    beam = math.ceil(slope / 2 + _BEAM) if slope / 2 > _BEAM else _BEAM
    for row in range(known + 1, len(words) + 1):
        middle = int(row * slope)
        end = len(reference) + 1 if row == len(words) else min(middle + beam, len(reference) + 1)
        costs[row, 0] = row if middle <= beam else _FAR
        for column in range(max(middle - beam, 1), end):
            across = costs[row - 1, column - 1] + (words[row - 1] != reference[column - 1])
            costs[row, column] = min(across, costs[row - 1, column] + 1, costs[row, column - 1] + 1)
    return costs[-1, -1]


@kernel
def _trace(words: Array, reference: Array, costs: Array) -> tuple[Array, Array, Array]:
    """Return how many words go with each prefix of the reference, and each side's errors."""
    places = np.zeros(len(reference) + 1, np.int64)
    wrong, missing = np.ones(len(words), np.bool_), np.ones(len(reference), np.bool_)
    row, column = len(words), len(reference)
    while column:
        places[column] = row
        differs = row > 0 and words[row - 1] != reference[column - 1]
        if row and costs[row, column] == costs[row - 1, column - 1] + differs:
            row, column = row - 1, column - 1
            wrong[row] = missing[column] = differs
        elif row and costs[row, column] == costs[row - 1, column] + 1:
            row -= 1
        else:
            column -= 1
    return places, wrong, missing


@kernel
def _shifted(words: Array, start: int, length: int, to: int) -> Array:
    rest = np.concatenate((words[:start], words[start + length :]))
    if to > start + length:
        to -= length
    return np.concatenate((rest[:to], words[start : start + length], rest[to:]))


@kernel
def _edits(words: Array, reference: Array) -> int:
    """Greedily make the shift that lowers the edit distance most, until none does."""
    costs = np.full((len(words) + 1, len(reference) + 1), _FAR, np.int32)
    costs[0] = np.arange(len(reference) + 1)
    trial = costs.copy()
    shifts = 0
    tries = 0
    while True:
        distance = _distance(words, reference, costs, 0)
        places, wrong, missing = _trace(words, reference, costs)
        best = (0, 0, 0, 0)
        for start in range(len(words)):
            low = start - _FARTHEST_SHIFT
            high = start + _FARTHEST_SHIFT + 1
            for other in range(max(low, 0), min(high, len(reference))):
                is_wrong = is_missing = False
                for last in range(min(_LONGEST_SHIFT, len(words) - start, len(reference) - other)):
                    if words[start + last] != reference[other + last]:
                        break
                    is_wrong = is_wrong or wrong[start + last]
                    is_missing = is_missing or missing[other + last]
                    if (
                        not (is_wrong and is_missing)
                        or start < places[other + 1] <= start + last + 1
                    ):
                        continue
                    for at in range(other, other + last + 2):
                        if at == other or places[at] != places[at - 1]:
                            to = places[at]
                            tries = tries + 1
                            known = min(start, to)
                            trial[known] = costs[known]
                            moved = _shifted(words, start, last + 1, to)
                            saving = distance - _distance(moved, reference, trial, known)
                            merit = saving, last + 1, -start, -to
                            best = merit if merit > best else best
                    if tries >= _MOST_TRIES:
                        return shifts + distance
        if best[0] <= 0:
            return shifts + distance
        words = _shifted(words, -best[2], best[1], -best[3])
        shifts = shifts + 1


@kernel
def count_edits(words: Array, offsets: Array, references: Array, reference_offsets: Array) -> Array:
    """Return the shifts, insertions, deletions and substitutions that give each row's reference."""
    counts = np.empty(len(offsets) - 1, np.int64)
    for row in range(len(counts)):
        own = words[offsets[row] : offsets[row + 1]].copy()
        reference = references[reference_offsets[row] : reference_offsets[row + 1]]
        if len(own) and len(reference):
            counts[row] = _edits(own, reference)
        else:
            counts[row] = len(own) + len(reference)
    return counts
