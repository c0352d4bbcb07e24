"""A compiled hash table that numbers 64-bit keys."""

from typing import Any, Self

import numpy as np

from refree._util.arrays import Array, intrinsic, kernel

# A bucket is one cache line: four keys, then their four numbers.
_SLOTS, _BUCKET_BYTES = 4, 64
_HALF = np.uint64(32)
_LOOK_AHEAD = 48
_CHUNK = 1 << 17


class KeyTable:
    """Numbers keys 0, 1, 2... as they first appear. Keys must be well mixed; 0 is no key."""

    def __init__(self, expected: int = 0) -> None:
        self._buckets = _empty_buckets(2 * expected)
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
            self._size = _add(self._buckets, self._size, keys[chunk], numbers[chunk])
        return numbers

    def find(self, keys: Array) -> Array:
        """Return each key's number, or -1."""
        return _find(self._buckets, keys)

    def keys(self) -> Array:
        """Return the keys in the order of their numbers."""
        keys = np.empty(self._size + 1, np.uint64)
        keys[self._buckets[:, _SLOTS:]] = self._buckets[:, :_SLOTS]
        return keys[1:]

    def _make_room(self, needed: int) -> None:
        if needed > 0.75 * _SLOTS * len(self._buckets):
            keys = self.keys()
            self._buckets = _empty_buckets(5 * needed // 2)
            _add(self._buckets, 0, keys, np.empty(len(keys), np.int32))


def _empty_buckets(slots: int) -> Array:
    size = (slots // _SLOTS + 2) * _BUCKET_BYTES
    memory = np.zeros(size + _BUCKET_BYTES, np.uint8)
    start = -memory.ctypes.data % _BUCKET_BYTES
    return memory[start : start + size].view(np.uint64).reshape(-1, 2 * _SLOTS)


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    """Start loading an address: large tables are bound by memory latency, not by arithmetic."""
    from llvmlite import ir
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        read, keep_close, data = number(0), number(3), number(1)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), read, keep_close, data])
        return context.get_dummy_value()

    return types.void(types.uintp), generate


@kernel
def _home(key: np.uint64, buckets: np.uint64) -> np.uint64:
    return ((key >> _HALF) * buckets) >> _HALF


@kernel
def _next(bucket: np.uint64, buckets: np.uint64) -> np.uint64:
    return bucket + np.uint64(1) if bucket + np.uint64(1) < buckets else np.uint64(0)


@kernel
def _add(buckets: Array, size: int, keys: Array, numbers: Array) -> int:
    count, address = np.uint64(len(buckets)), buckets.ctypes.data
    for index in range(len(keys)):
        upcoming = keys[np.uint64(min(index + _LOOK_AHEAD, len(keys) - 1))]
        _prefetch(address + _home(upcoming, count) * np.uint64(_BUCKET_BYTES))
        key = keys[index]
        bucket, slot = _home(key, count), 0
        while (buckets[bucket, slot] != key) & (buckets[bucket, slot] != 0):
            slot += 1
            if slot == _SLOTS:
                bucket, slot = _next(bucket, count), 0
        if buckets[bucket, slot] != key:
            size += 1
            # Numbers are kept plus one, so that a free slot reads as -1.
            buckets[bucket, slot], buckets[bucket, _SLOTS + slot] = key, size
        numbers[index] = np.int64(buckets[bucket, _SLOTS + slot]) - 1
    return size


@kernel
def _find(buckets: Array, keys: Array) -> Array:
    numbers = np.empty(len(keys), np.int32)
    count, address = np.uint64(len(buckets)), buckets.ctypes.data
    for index in range(len(keys)):
        upcoming = keys[np.uint64(min(index + _LOOK_AHEAD, len(keys) - 1))]
        _prefetch(address + _home(upcoming, count) * np.uint64(_BUCKET_BYTES))
        key = keys[index]
        bucket = _home(key, count)
        while True:
            # Comparing all four keys spares a branch that no processor can predict.
            found = slot = np.uint64(0)
            for place in range(_SLOTS):
                found += np.uint64(buckets[bucket, place] == key)
                slot += np.uint64(found == 0)
            if found + np.uint64(buckets[bucket, _SLOTS - 1] == 0):
                break
            bucket = _next(bucket, count)
        # A miss ends in a bucket with room, whose last number is still 0.
        last = np.uint64(_SLOTS - 1)
        numbers[index] = np.int64(buckets[bucket, np.uint64(_SLOTS) + min(slot, last)]) - 1
    return numbers
