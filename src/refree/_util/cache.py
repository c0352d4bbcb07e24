"""A folder for what is slow to make and can be made again. It holds none of a user's text."""

import json
import os
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from refree._util.progress import note
from refree.errors import ModelError

CACHE_VARIABLE = "REFREE_CACHE"

_CHECKSUMS = "checksums.json"


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("refree", appauthor=False))


def prepared(name: str, build: Callable[[Path], None], cache: Path | None = None) -> Path:
    """Return a folder of the cache, first having `build` fill it if it is not there.

    The folder gets its name only when whole, and of several processes only one builds it.
    """
    folder = (cache or cache_folder()) / name
    if folder.is_dir():
        return folder
    from filelock import FileLock, Timeout

    partial = folder.with_name(f".{name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_name(f".{name}.lock"))
        try:
            lock.acquire(timeout=2)
        except Timeout:
            note(f"Waiting for another process that is preparing {folder}.")
            lock.acquire()
        try:
            if not folder.is_dir():
                # Under the lock, a partial folder can only be that of a process that was killed.
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                build(partial)
                _seal(partial)
                partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
            lock.release()
    except OSError as error:
        raise ModelError(
            f"cannot prepare {folder}: {error.strerror or error}. Make room there, or set "
            f"{CACHE_VARIABLE} to a writable folder with free space."
        ) from error
    return folder


def verify(folder: Path, *names: str) -> None:
    """Raise OSError or ValueError unless these files, by default all, are as they were built."""
    expected = json.loads((folder / _CHECKSUMS).read_bytes())
    if not isinstance(expected, dict) or not expected:
        raise ValueError(f"{_CHECKSUMS} has been changed")
    for name in names or expected:
        if _checksum(folder / name) != expected.get(name):
            raise ValueError(f"{name} is cut short or changed")


def _seal(folder: Path) -> None:
    sums = {path.name: _checksum(path) for path in folder.iterdir()}
    (folder / _CHECKSUMS).write_text(json.dumps(sums))
    for path in folder.iterdir():
        with path.open("rb+") as stream:
            os.fsync(stream.fileno())


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            total = zlib.crc32(block, total)
    return total
