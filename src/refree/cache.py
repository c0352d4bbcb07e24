"""A folder for what is slow to make and can be made again. It holds none of a user's text."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from refree.errors import ModelError
from refree.progress import note

CACHE_VARIABLE = "REFREE_CACHE"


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
                _flush(partial)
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


def _flush(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_file():
            with path.open("rb+") as stream:
                os.fsync(stream.fileno())
