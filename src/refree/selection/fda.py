"""FDA5, feature decay selection (Biçici and Yuret 2015), over sentences given as feature ids."""

import heapq
import math
from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array, kernel
from refree.errors import InputError
from refree.text.ragged import Ragged

# Below this, a plain sum of feature values loses precision and is redone in logarithms.
_SMALLEST_SUM = 1e-250


@dataclass(frozen=True)
class Fda5:
    """The n-gram order and the five parameters.

    A feature starts at ln(W / C)^idf * length^length. Once selected L times, it keeps
    decay^L * (1 + L)^-polynomial_decay of that. A sentence sums its features' values and is
    divided by its length to the power `sentence_length`.
    """

    order: int = 3
    idf: float = 1.0
    length: float = 1.0
    decay: float = 0.5
    polynomial_decay: float = 0.0
    sentence_length: float = 1.0

    def __post_init__(self) -> None:
        powers = (self.idf, self.length, self.polynomial_decay, self.sentence_length)
        # The lazy queue is exact only if no feature ever gains value.
        if not (0 < self.decay <= 1 and self.polynomial_decay >= 0):
            raise InputError("FDA5 needs 0 < decay <= 1 and a polynomial decay of 0 or more.")
        if not (1 <= self.order <= 9 and all(abs(power) <= 100 for power in powers)):
            raise InputError("FDA5 needs an order from 1 to 9 and exponents from -100 to 100.")

    def initial_logs(self, counts: Array, orders: Array, words: int) -> Array:
        """Return the logarithm of each feature's first value."""
        # A pool of one repeated word would otherwise have no logarithm.
        rarity = np.maximum(np.log(max(words, 1) / np.maximum(counts, 1)), 1e-9)
        return self.idf * np.log(rarity) + self.length * np.log(orders, dtype=np.float64)


def select(
    features: Ragged, lengths: Array, orders: Array, words: int, settings: Fda5
) -> tuple[Array, Array]:
    """Return the rows selected, in order, and their log scores, stopping at `words` words.

    `features` lists each occurrence in each sentence; `orders` is by feature id.
    """
    counts = np.zeros(len(orders), np.int64)
    np.add.at(counts, features.values, 1)
    first_logs = settings.initial_logs(counts, orders, int(lengths.sum()))
    top = first_logs.max(initial=0)
    first_logs -= top
    logs = first_logs.copy()
    values = np.exp(first_logs)
    uses = np.zeros(len(orders), np.int64)
    penalties = settings.sentence_length * np.log(np.maximum(lengths, 1))
    # No stored score is below the true one, so only those near the top need a place in the queue.
    bounds = np.where(features.lengths > 0, np.inf, -np.inf)
    rows = np.empty(len(lengths), np.int64)
    scores = np.empty(len(lengths))
    count = 0
    while words > 0 and (floor := _band_floor(bounds)) is not None:
        count, words = _select_above(
            floor,
            (features.values, features.offsets, lengths, penalties, bounds),
            (first_logs, logs, values, uses),
            (math.log(settings.decay), float(settings.polynomial_decay)),
            (rows, scores, count, words),
        )
    return rows[:count], scores[:count] + top


def _band_floor(bounds: Array) -> float | None:
    """Return a score that about an eighth of the remaining sentences may reach."""
    sample = bounds[:: 1 + len(bounds) // 4096]
    live = sample[sample > -np.inf]
    if len(live) < 64:
        live = bounds[bounds > -np.inf]
        return float(live.min()) if len(live) else None
    return float(np.sort(live)[-len(live) // 8])


@kernel
def _log_sum(features: Array, logs: Array, values: Array) -> float:
    total = 0.0
    for feature in features:
        total += values[np.uint32(feature)]
    if total > _SMALLEST_SUM:
        return math.log(total)
    top = -np.inf
    total = 0.0
    for feature in features:
        top = max(top, logs[feature])
    for feature in features:
        total += math.exp(logs[feature] - top)
    return top + math.log(total)


@kernel
def _select_above(
    floor: float,
    pool: tuple[Array, Array, Array, Array, Array],
    state: tuple[Array, Array, Array, Array],
    decays: tuple[float, float],
    output: tuple[Array, Array, int, int],
) -> tuple[int, int]:
    """Select every sentence that scores at least `floor`, best first, while words remain."""
    features, offsets, lengths, penalties, bounds = pool
    first_logs, logs, values, uses = state
    rows, scores, count, words = output
    queue = [(0.0, 0)][:0]  # An empty list, from which Numba can infer the type.
    for row in range(len(bounds)):
        if bounds[row] >= floor:
            own = features[offsets[row] : offsets[row + 1]]
            bounds[row] = _log_sum(own, logs, values) - penalties[row]
            if bounds[row] >= floor:
                queue.append((-bounds[row], row))
    heapq.heapify(queue)
    while len(queue) and words > 0:
        row = heapq.heappop(queue)[1]
        own = features[offsets[row] : offsets[row + 1]]
        bounds[row] = score = _log_sum(own, logs, values) - penalties[row]
        if score < floor:
            continue
        if len(queue) and (-score, row) > queue[0]:
            heapq.heappush(queue, (-score, row))
            continue
        rows[count], scores[count], bounds[row] = row, score, -np.inf
        count = count + 1
        words = words - lengths[row]
        for feature in own:
            uses[feature] += 1
            fall = uses[feature] * decays[0] - decays[1] * math.log(1 + uses[feature])
            logs[feature] = first_logs[feature] + fall
            values[feature] = math.exp(logs[feature])
    return count, words
