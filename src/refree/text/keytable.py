"""A compiled hash table that numbers 64-bit keys."""

from typing import Any, Self

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from refree.arrays import Array, kernel

_KEY, _NUMBER = 0, 1
_HALF = np.uint64(32)
_LOOK_AHEAD = 24
_CHUNK = 1 << 17


class KeyTable:
    """Numbers keys 0, 1, 2... as they first appear. Keys must be well mixed; 0 is no key."""

    def __init__(self, expected: int = 0) -> None:
        self._slots = np.zeros((2 * expected + 16, 2), np.uint64)
        self._size = 0

    @classmethod
    def of(cls, keys: Array) -> Self:
        table = cls(len(keys))
        table.add(keys)
        return table

    def __len__(self) -> int:
        return self._size

    def add(self, keys: Array) -> Array:
        """Return each key's number, giving new keys the next ones, and -1 for no key."""
        numbers = np.empty(len(keys), np.int32)
        for start in range(0, len(keys), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            self._make_room(self._size + len(keys[chunk]))
            self._size = _add(self._slots, self._size, keys[chunk], numbers[chunk])
        return numbers

    def find(self, keys: Array) -> Array:
        """Return each key's number, or -1."""
        return _find(self._slots, keys)

    def keys(self) -> Array:
        """Return the keys in the order of their numbers."""
        used = self._slots[self._slots[:, _KEY] != 0]
        keys = np.empty(self._size, np.uint64)
        keys[used[:, _NUMBER] - 1] = used[:, _KEY]
        return keys

    def _make_room(self, needed: int) -> None:
        if needed > 0.7 * len(self._slots):
            keys = self.keys()
            self._slots = np.zeros((3 * needed, 2), np.uint64)
            _add(self._slots, 0, keys, np.empty(len(keys), np.int32))


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing_context: Any, address: Any) -> Any:
    """Start loading an address: large tables are bound by memory latency, not by arithmetic."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        read, keep_close, data = number(0), number(3), number(1)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), read, keep_close, data])
        return context.get_dummy_value()

    return types.void(types.uintp), generate


@kernel
def _home(key: np.uint64, capacity: np.uint64) -> np.uint64:
    return ((key >> _HALF) * capacity) >> _HALF


@kernel
def _probe(slots: Array, keys: Array, index: int) -> np.uint64:
    """Return the slot that holds `keys[index]`, or the free one where it would go."""
    capacity = np.uint64(len(slots))
    upcoming = keys[min(index + _LOOK_AHEAD, len(keys) - 1)]
    _prefetch(slots.ctypes.data + _home(upcoming, capacity) * np.uint64(16))
    key = keys[index]
    slot = _home(key, capacity)
    while (slots[slot, _KEY] != key) & (slots[slot, _KEY] != 0):
        slot = slot + np.uint64(1) if slot + np.uint64(1) < capacity else np.uint64(0)
    return slot


@kernel
def _add(slots: Array, size: int, keys: Array, numbers: Array) -> int:
    for index in range(len(keys)):
        slot = _probe(slots, keys, index)
        if slots[slot, _KEY] != keys[index]:
            size += 1
            # Numbers are kept plus one, so that a free slot reads as -1.
            slots[slot, _KEY], slots[slot, _NUMBER] = keys[index], size
        numbers[index] = np.int64(slots[slot, _NUMBER]) - 1
    return size


@kernel
def _find(slots: Array, keys: Array) -> Array:
    numbers = np.empty(len(keys), np.int32)
    for index in range(len(keys)):
        numbers[index] = np.int64(slots[_probe(slots, keys, index), _NUMBER]) - 1
    return numbers
