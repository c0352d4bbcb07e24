"""Half a million word vectors in 8 bits, left on disk and read as they are needed."""

import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from refree._util.arrays import Array

_CHECK_BYTES = 4


def _record(width: int) -> np.dtype[np.void]:
    return np.dtype([("check", "<u4"), ("step", "<f4"), ("levels", "i1", width)])


def _checks(records: Array, ids: Iterable[int]) -> list[int]:
    """Each record has its own checksum, since reading the whole table would slow every start."""
    contents = records.view(np.uint8).reshape(len(records), -1)[:, _CHECK_BYTES:]
    return list(map(zlib.crc32, contents, ids))


def write_word_table(path: Path, blocks: Iterable[Array]) -> None:
    written = 0
    with path.open("wb") as stream:
        for vectors in blocks:
            records = np.zeros(len(vectors), _record(vectors.shape[1]))
            records["step"] = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
            records["levels"] = np.rint(vectors / records["step"][:, None])
            records["check"] = _checks(records, range(written, written + len(records)))
            written += stream.write(records.data) // records.itemsize


class Words:
    """The vectors of the subwords in one batch. Mapping the file would end with all in memory."""

    def __init__(self, path: Path, width: int, ids: Array) -> None:
        self._ids = np.unique(ids)
        record, wanted = _record(width), self._ids.tolist()
        size, parts = record.itemsize, []
        with path.open("rb", buffering=0) as stream:
            for word in wanted:
                stream.seek(word * size)
                parts.append(stream.read(size).ljust(size))
        records = np.frombuffer(b"".join(parts), record)
        if records["check"].tolist() != _checks(records, wanted):
            raise ValueError(f"{path.name} is cut short or changed")
        self._steps, self._levels = records["step"].copy(), records["levels"].copy()

    def __getitem__(self, ids: Array) -> Array:
        rows = np.searchsorted(self._ids, ids)
        return self._levels[rows] * self._steps[rows, None]
