"""Private temporary folders. A run locks its own, so later runs can clear those of a killed one."""

import os
import platform
import re
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from refree.formats.file_guard import current_use
from refree.formats.permissions import PRIVATE_FILE, PRIVATE_FOLDER

if sys.platform != "win32":
    import fcntl

_NAME = re.compile(r"\.(?P<output>.*)\.refree-(?P<host>[0-9a-f]{8})-[0-9a-f]{8}\.partial", re.S)
_NAME_CHARACTERS = 50
_LOCK, _CONTENT = "lock", "content"


@contextmanager
def private_folder(parent: Path, output: str = "") -> Iterator[Path]:
    """Give an empty folder that only its owner can read, and remove it afterwards.

    `output` is the name of the file in `parent` that is being made in it, if any.
    """
    output = output[:_NAME_CHARACTERS]
    remove_abandoned(parent, output)
    folder = parent / f".{output}.refree-{_host()}-{secrets.token_hex(4)}.partial"
    try:
        folder.mkdir(PRIVATE_FOLDER)
        (folder / _LOCK).touch(PRIVATE_FILE)
        with (folder / _LOCK).open("wb", buffering=0) as lock:
            if sys.platform != "win32":
                # Where a file system has no locks, other runs fail too and leave the folder alone.
                with suppress(OSError):
                    fcntl.flock(lock, fcntl.LOCK_EX)
            lock.write(b"locked\n")
            (folder / _CONTENT).mkdir(PRIVATE_FOLDER)
            yield folder / _CONTENT
    finally:
        _remove(folder)


def remove_abandoned(parent: Path, output: str = "") -> None:
    """Remove the folders that this user's killed runs left in `parent`.

    Locks may not reach across a shared disk, so another machine's folder is removed only if it is
    for the same `output`.
    """
    leftovers = current_use().leftovers
    if parent not in leftovers:
        leftovers[parent] = []
        with suppress(OSError):
            leftovers[parent] = list(parent.glob(".*.partial"))
    for folder in leftovers[parent]:
        name = _NAME.fullmatch(folder.name)
        if name and (name["host"] == _host() or (output and name["output"] == output)):
            with suppress(OSError):
                if _is_abandoned(folder):
                    _remove(folder)


def clear_scratch_folders() -> None:
    with suppress(OSError):
        remove_abandoned(Path(tempfile.gettempdir()))


def is_temporary(path: Path) -> bool:
    return path.match(".*.partial")


def _is_abandoned(folder: Path) -> bool:
    """Raises OSError if its run is alive. One that is just starting has an empty lock file."""
    if folder.is_symlink() or not (folder / _LOCK).stat().st_size:
        return False
    if sys.platform == "win32":
        # Windows does not delete a file that a process has open.
        (folder / _LOCK).unlink()
        return True
    if folder.lstat().st_uid != os.geteuid():
        return False
    with (folder / _LOCK).open("r+b") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    return True


def _remove(folder: Path) -> None:
    # The lock goes last, so that a run which is killed here still leaves it to be found.
    shutil.rmtree(folder / _CONTENT, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)


def _host() -> str:
    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"
