"""Keep what refree writes from being more readable than what it read."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

PRIVATE_FILE = 0o600
# On Windows, 0o700 would cut off the access list that files inherit from their folder.
PRIVATE_FOLDER = 0o700 if os.name == "posix" else 0o777


@dataclass(frozen=True)
class Readers:
    """Who may read some text besides its owner: everyone, one group or nobody."""

    everyone: bool = False
    group: int | None = None

    @classmethod
    def of(cls, file: Path | int) -> Self:
        """What comes through a pipe may be from any file, so it counts as private."""
        status = os.stat(file)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode) or not status.st_mode & stat.S_IRGRP:
            return cls()
        if status.st_mode & stat.S_IROTH:
            return cls(everyone=True)
        return cls() if _has_access_list(file) else cls(group=status.st_gid)

    def shared_with(self, other: "Readers") -> "Readers":
        """Return those who may read both texts."""
        if self.everyone:
            return other
        return self if other.everyone or other == self else Readers()

    def limit(self, path: Path, mode: int) -> None:
        """Give a file or a folder `mode`, less the permissions of anyone but these readers."""
        if not self.everyone:
            mode &= ~stat.S_IRWXO
            if path.stat().st_gid != self.group or _has_access_list(path):
                mode &= ~stat.S_IRWXG
        set_mode(path, mode)


def set_mode(path: Path, mode: int) -> None:
    """Some file systems, such as FAT and network shares, have no modes to set."""
    with suppress(OSError):
        path.chmod(stat.S_IMODE(mode))


def inherited_mode(new: Path, old: Path) -> int:
    """Give a file the group of the one that it replaces, and return the mode that it may have."""
    status = old.stat()
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(new, -1, status.st_gid)
    if new.stat().st_gid == status.st_gid and _has_access_list(new) == _has_access_list(old):
        return status.st_mode
    # Its group is now other people, who get only what everyone has.
    return (status.st_mode & ~stat.S_IRWXG) | ((status.st_mode & stat.S_IRWXO) << 3)


def _has_access_list(file: Path | int) -> bool:
    """With a POSIX ACL, a mode's group bits apply to whoever the list names."""
    with suppress(OSError):
        return hasattr(os, "listxattr") and "system.posix_acl_access" in os.listxattr(file)
    return False
