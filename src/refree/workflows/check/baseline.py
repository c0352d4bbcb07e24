"""The findings that a project has accepted, as hashes of each one's key, language and texts."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from refree.errors import InputError
from refree.formats.streams import PathLike, is_stream, will_read
from refree.formats.writing import open_output, will_write
from refree.workflows.check.git import relative_to
from refree.workflows.check.results import Entry, Problem

_FORMAT, _VERSION = "refree-baseline", 1

_Known = tuple[str, str, str]
"""A file, a flag and a hash."""


class Baseline:
    """Its files are named from its own folder, so it works from any current folder."""

    def __init__(self, path: PathLike, *, for_update: bool = False) -> None:
        self._path = Path(path)
        self._name_of = cache(lambda file: file and relative_to(self._path.parent, file))
        if for_update:
            # From here on, an input that is this file is refused.
            will_write(self._path)
        else:
            will_read(self._path)
        is_new = for_update and (not self._path.exists() or is_stream(self._path))
        self._known = Counter[_Known]() if is_new else Counter(self._read())

    def new_among(self, problems: Iterable[Problem]) -> list[Problem]:
        """Each hash accepts one finding, so a further copy of a known fault is new."""
        unused = self._known.copy()
        new = []
        for problem in problems:
            identity = self._identity(problem)
            if unused[identity]:
                unused[identity] -= 1
            else:
                new.append(problem)
        return new

    def update(
        self, problems: Iterable[Problem], files: Iterable[str], unchecked_flags: Collection[str]
    ) -> None:
        """Replace what is known of these files, and keep what this run did not check."""
        checked = set(map(self._name_of, files))
        kept = Counter(
            (file, flag, digest)
            for file, flag, digest in self._known.elements()
            if file not in checked or flag in unchecked_flags
            if (self._path.parent / file).exists()
        )
        self._known = kept | Counter(map(self._identity, problems))
        by_file: dict[str, dict[str, list[str]]] = {}
        for file, flag, digest in sorted(self._known.elements()):
            by_file.setdefault(file, {}).setdefault(flag, []).append(digest)
        with open_output(self._path) as stream:
            stream.write(json.dumps({_FORMAT: _VERSION, "files": by_file}, indent=2) + "\n")

    def _identity(self, problem: Problem) -> _Known:
        return self._name_of(problem.entry.file), problem.finding.flag, _hash_of(problem.entry)

    def _read(self) -> list[_Known]:
        try:
            return _parsed(json.loads(self._path.read_bytes()))
        except OSError as error:
            raise InputError(
                f"cannot read the baseline {self._path}: {error.strerror}. Check the path, or "
                "create it with --update-baseline."
            ) from error
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                f"{self._path} is not a baseline of this release, so it is left as it is. Name "
                "another file, or delete it and run --update-baseline."
            ) from error


def _parsed(document: Any) -> list[_Known]:
    if document[_FORMAT] != _VERSION:
        raise ValueError("another version")
    return [
        (file, flag, str(digest))
        for file, by_flag in document["files"].items()
        for flag, digests in by_flag.items()
        for digest in digests
    ]


def _hash_of(entry: Entry) -> str:
    """The message is left out, so that a release may reword it."""
    return hashlib.sha256(json.dumps(entry.identity).encode()).hexdigest()[:20]
