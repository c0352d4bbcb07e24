"""A log-linear classifier and ranker over hashed features."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np

from refree._util.arrays import Array, kernel
from refree._util.schema import ArraySpec, require
from refree._util.storage import stored

_MULTIPLIER, _OTHER_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_HALF = np.uint64(32)
_SIZES = 1 << 12, 1 << 22
# Most outcomes are plainly right or wrong already, and learning from them would take most time.
_LEAST_ERROR = 0.004


class Candidates(NamedTuple):
    """Groups of candidates, each of which is a pair of items, such as two words.

    Feature k of a candidate joins `firsts[a, k]`, `seconds[b, k]` and its trait `kinds[k]`.
    """

    firsts: Array
    seconds: Array
    pairs: Array
    traits: Array
    kinds: Array
    offsets: Array

    @staticmethod
    def of_keys(keys: Array) -> "Candidates":
        """Make each row of keys the one candidate of its group."""
        keys, rows = np.ascontiguousarray(keys), np.arange(len(keys) + 1)
        pairs = np.column_stack([rows[:-1]] * 2)
        traits = np.zeros((len(keys), 1), np.uint32)
        return Candidates(keys, keys, pairs, traits, np.zeros(keys.shape[1], np.int64), rows)


Examples = tuple[Candidates, Array]
"""Candidates, with each group's right outcome: candidate index * number of classes + class."""


@stored("chooser")
@dataclass(frozen=True)
class LogLinear:
    """A feature's weights for all classes lie side by side, wherever its hash points."""

    weights: Annotated[Array, ArraySpec(("float16",))]
    classes: int

    def validate(self) -> None:
        require(
            0 < self.classes < len(self.weights) < 1 << 31,
            "a classifier's weights do not fit its classes",
        )

    @staticmethod
    def fit(
        batches: Callable[[], Iterable[Examples]],
        classes: int,
        size: int,
        *,
        passes: int,
        rate: float,
    ) -> "LogLinear":
        """Learn about `size` weights by AdaGrad. A group whose outcome is -1 is skipped."""
        weights = np.zeros(int(np.clip(size, *_SIZES)) + classes, np.float32)
        squares = np.full_like(weights, 0.5)
        draw = np.random.default_rng(0)
        for _ in range(passes):
            for candidates, outcomes in batches():
                order = draw.permutation(np.flatnonzero(outcomes >= 0))
                _learn(weights, squares, candidates, classes, outcomes, order, np.float32(rate))
        return LogLinear(weights.astype(np.float16), classes)

    def probabilities(self, candidates: Candidates) -> Array:
        """Return an array of shape (candidate, class) that adds up to 1 in each group."""
        return _probabilities(self._weights, candidates, self.classes)

    @cached_property
    def _weights(self) -> Array:
        return self.weights.astype(np.float32)


@kernel
def _softmax(
    weights: Array, candidates: Candidates, group: int, slots: Array, shares: Array
) -> None:
    """Fill in where each feature's weights lie, and each outcome's probability."""
    firsts, seconds, pairs, traits, kinds, offsets = candidates
    classes = np.uint64(shares.shape[1])
    count = offsets[group + 1] - offsets[group]
    room = np.uint64(len(weights)) - classes
    most = np.float32(-np.inf)
    for place in range(count):
        candidate = offsets[group] + place
        one, other = pairs[candidate, 0], pairs[candidate, 1]
        for k in range(len(kinds)):
            key = firsts[one, k] * _OTHER_MULTIPLIER + seconds[other, k]
            key = (key ^ np.uint64(traits[candidate, kinds[k]])) * _MULTIPLIER
            slots[place, k] = ((key >> _HALF) * room) >> _HALF
        for kind in range(classes):
            shares[place, kind] = 0
        for k in range(len(kinds)):
            for kind in range(classes):
                shares[place, kind] += weights[slots[place, k] + kind]
        for kind in range(classes):
            most = max(most, shares[place, kind])
    total = np.float32(0)
    for place in range(count):
        for kind in range(classes):
            shares[place, kind] = np.exp(shares[place, kind] - most)
            total += shares[place, kind]
    for place in range(count):
        for kind in range(classes):
            shares[place, kind] /= total


@kernel
def _scratch(candidates: Candidates, classes: int) -> tuple[Array, Array]:
    largest = np.append(np.diff(candidates.offsets), 0).max()
    slots = np.empty((largest, len(candidates.kinds)), np.uint64)
    return slots, np.empty((largest, classes), np.float32)


@kernel
def _probabilities(weights: Array, candidates: Candidates, classes: int) -> Array:
    slots, shares = _scratch(candidates, classes)
    offsets = candidates.offsets
    found = np.empty((offsets[-1], classes), np.float32)
    for group in range(len(offsets) - 1):
        _softmax(weights, candidates, group, slots, shares)
        for place in range(offsets[group + 1] - offsets[group]):
            for kind in range(classes):
                found[offsets[group] + place, kind] = shares[place, kind]
    return found


@kernel
def _learn(
    weights: Array,
    squares: Array,
    candidates: Candidates,
    classes: int,
    outcomes: Array,
    order: Array,
    rate: np.float32,
) -> None:
    slots, shares = _scratch(candidates, classes)
    for group in order:
        _softmax(weights, candidates, group, slots, shares)
        shares[outcomes[group] // classes, outcomes[group] % classes] -= 1
        for place in range(candidates.offsets[group + 1] - candidates.offsets[group]):
            for kind in range(classes):
                error = shares[place, kind]
                if abs(error) > _LEAST_ERROR:
                    for k in range(slots.shape[1]):
                        slot = slots[place, k] + np.uint64(kind)
                        squares[slot] += error * error
                        weights[slot] -= rate * error / np.sqrt(squares[slot])
