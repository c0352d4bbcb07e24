"""The inputs of a filter, and where the rows of each go."""

import shutil
from pathlib import Path
from typing import Any

from refree.errors import OutputError
from refree.formats.folders import files_in
from refree.formats.inputs import Data, each_input, is_path
from refree.formats.permissions import PRIVATE_FILE, PRIVATE_FOLDER
from refree.formats.project import FilePair
from refree.formats.registry import FORMATS
from refree.formats.streams import (
    PIPE,
    PathLike,
    extension_of,
    is_stream,
    name_of,
    open_input,
    sha256_of,
    will_read,
)
from refree.formats.tables import python_data
from refree.formats.writing import make_folder, reporting_write_errors, will_write


def shards_of(data: Data, source_lang: str | None = None) -> list[Any]:
    shards: list[Any] = []
    for one in each_input(data):
        if is_path(one) and Path(one).is_dir():
            shards.extend(files_in(one, source_lang=source_lang))
            continue
        if is_path(one):
            will_read(one)
        shards.append(one)
    return shards


def outputs_of(
    shards: list[Any], output: PathLike | None, rejected: PathLike | None
) -> list[PathLike | None]:
    """Return each shard's output, which may be the same for all."""
    files = [shard for shard in shards if is_path(shard)]
    others = [] if rejected is None else [rejected]
    if output is None or not _is_folder(output, len(files)):
        will_write(output, *others)
        return [output] * len(shards)
    places: list[PathLike | None] = [Path(output, Path(shard).name) for shard in files]
    if len({*places}) < len(shards) or PIPE in files:
        raise OutputError("the inputs have no names, or the same ones. Give -o one file.")
    will_write(*places, *others)
    make_folder(Path(output))
    return places


def _is_folder(output: PathLike, inputs: int) -> bool:
    if output == PIPE or is_stream(output):
        return False
    return Path(output).is_dir() or (inputs > 1 and extension_of(output) not in FORMATS)


def checksum_of(data: Any) -> str | None:
    """A pipe is checked as it is read again."""
    if isinstance(data, FilePair) and data.source:
        return " ".join(sha256_of(path) for path in data.files if path.is_file())
    return sha256_of(Path(data)) if _is_regular_file(data) else None


def spooled(data: Any, folder: Path) -> Any:
    """Return something that can be read twice."""
    if not is_path(data):
        return python_data.rereadable(data)
    if data != PIPE and not is_stream(data):
        return data
    path = folder / Path(name_of(data)).name
    with reporting_write_errors(str(folder)):
        folder.mkdir(PRIVATE_FOLDER)
        path.touch(PRIVATE_FILE)
        with open_input(data) as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    return path


def _is_regular_file(data: Any) -> bool:
    return is_path(data) and data != PIPE and not is_stream(data) and Path(data).is_file()
