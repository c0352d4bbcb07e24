"""List a folder's files, without those that a project downloads or builds."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from refree.formats.streams import PathLike

_DEPENDENCIES = frozenset(
    {"node_modules", "bower_components", "site-packages", "Pods", "Carthage", "DerivedData"}
)
# A translation job may well have a `target` or a `vendor`, so these count only beside a build file.
_BUILT = frozenset({"_build", "bin", "build", "dist", "obj", "out", "target", "vendor"})
_BUILD_FILE = re.compile(
    r"(?:package|composer)\.json|pom\.xml|build\.gradle(?:\.kts)?|(?:Cargo|pyproject)\.toml"
    r"|pubspec\.yaml|.+\.(?:cs|vb|fs|xcode)proj|Gemfile|go\.mod|CMakeLists\.txt|meson\.build"
    r"|setup\.py|mix\.exs|Package\.swift"
)


def walk(folder: PathLike) -> list[Path]:
    """Return the files in order of their paths. Hidden files and folders are left out too."""
    return sorted(_files(folder))


def _files(top: PathLike) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        is_project = not _BUILT.isdisjoint(folders) and any(
            map(_BUILD_FILE.fullmatch, names + folders)
        )
        unwanted = _DEPENDENCIES | _BUILT if is_project else _DEPENDENCIES
        folders[:] = [name for name in folders if name not in unwanted and not _is_hidden(name)]
        yield from (Path(folder, name) for name in names if not _is_hidden(name))


def _is_hidden(name: str) -> bool:
    """Office marks an open file with another whose name starts with `~$`."""
    return name.startswith((".", "~$"))
