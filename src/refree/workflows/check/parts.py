"""Divide an input into parts that are read apart, so that one bad file does not stop the rest."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import Any, Protocol

from refree.formats.folders import files_in
from refree.formats.inputs import Data, is_path, pairs_of
from refree.formats.keyed.registry import KEYED_FORMATS
from refree.formats.pairing import read_aligned
from refree.formats.project import FilePair, read_pair
from refree.formats.project.by_key import checked_pairs
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.formats.streams import PIPE, PathLike, extension_of, is_stream, name_of
from refree.formats.writing import scratch_folder
from refree.workflows.check.review import Reviewer

Contents = Mapping[Path, bytes | None]
"""What to read in place of each file; None for one that does not exist."""


class Part(Protocol):
    @property
    def names(self) -> Sequence[str]:
        """Those of its translations' files; none for rows in memory."""

    @property
    def files(self) -> Sequence[Path]:
        """All that its rows depend on; none if they come from a pipe or from memory."""

    def rows(self, reviewer: Reviewer, contents: Contents | None) -> Iterator[Row]: ...


@dataclass(frozen=True)
class _ProjectPart:
    pair: FilePair

    @property
    def names(self) -> Sequence[str]:
        return [name_of(str(self.pair.target))]

    @property
    def files(self) -> Sequence[Path]:
        return _regular_files(self.pair.files)

    def rows(self, reviewer: Reviewer, contents: Contents | None) -> Iterator[Row]:
        read = None if contents is None else contents.get
        return reviewer.read(read_pair(self.pair, reviewer.reading, read))


@dataclass(frozen=True)
class _PlainPart:
    """A file, files that are aligned with their source, or rows in memory."""

    names: Sequence[str]
    paths: Sequence[PathLike]
    data_from: Callable[[Sequence[PathLike]], Data]
    """Takes `paths`, or copies of them."""

    @property
    def files(self) -> Sequence[Path]:
        return _regular_files(self.paths)

    def rows(self, reviewer: Reviewer, contents: Contents | None) -> Iterator[Row]:
        if contents is None:
            yield from reviewer.read(self.data_from(self.paths))
            return
        with scratch_folder() as folder:
            copies = [_copy_in(folder, file, contents[file]) for file in self.files]
            yield from reviewer.read(self.data_from(copies))


def parts_of(data: Any, reading: Reading) -> list[Part]:
    paths = [data] if is_path(data) else data
    if not (isinstance(paths, list | tuple) and paths and all(map(is_path, paths))):
        return [_PlainPart([], [], lambda _: data)]
    parts: dict[Path, Part] = {}
    sources_seen = set()
    for file in (file for path in paths for file in _files_in(path, reading)):
        if isinstance(file, FilePair):
            # One translation is enough to report the faults of a source.
            source = _absolute(file.source or file.target)
            part: Part = _ProjectPart(replace(file, reports_source=source not in sources_seen))
            sources_seen.add(source)
        else:
            part = _PlainPart([name_of(file)], [file], itemgetter(0))
        parts.setdefault(_absolute(file), part)
    return list(parts.values())


def aligned_parts(
    sources: PathLike, translations: Sequence[PathLike], reviewer: Reviewer
) -> list[Part]:
    reading = reviewer.reading
    format = reading.format or extension_of(sources)
    if format in KEYED_FORMATS:
        pairs = checked_pairs(sources, translations, replace(reading, format=format))
        return [_ProjectPart(pair) for pair in pairs]

    def data_from(paths: Sequence[PathLike]) -> Data:
        return read_aligned(
            paths[0],
            paths[1:],
            encoding=reading.encoding,
            format=format,
            langs=reading.langs,
            source_lang=reading.source_lang,
        )

    is_one_part = reviewer.uses_alternatives or _is_read_once(sources)
    groups = [translations] if is_one_part else [[path] for path in translations]
    return [_PlainPart(list(map(name_of, own)), [sources, *own], data_from) for own in groups]


def _files_in(path: PathLike, reading: Reading) -> Sequence[PathLike]:
    if Path(path).is_dir():
        return files_in(path, source_lang=reading.source_lang)
    return pairs_of(path, reading) or [path]


def _regular_files(paths: Sequence[PathLike]) -> list[Path]:
    return [] if any(map(_is_read_once, paths)) else list(map(Path, paths))


def _is_read_once(path: PathLike) -> bool:
    return os.fspath(path) == PIPE or is_stream(path)


def _absolute(path: PathLike) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100


def _copy_in(folder: Path, file: Path, content: bytes | None) -> Path:
    """The copy keeps the names of the file and its folders, which give its format and language."""
    copy = folder.joinpath(*_absolute(file).parts[1:])
    if content is not None:
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    return copy
