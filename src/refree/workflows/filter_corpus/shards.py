"""The inputs of a filter, and where the rows of each go."""

import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from refree.errors import OutputError
from refree.formats.inputs import Data, each_input, files_in, is_path
from refree.formats.registry import FORMATS
from refree.formats.streams import (
    PIPE,
    PathLike,
    extension_of,
    refuse_to_overwrite,
    reporting_write_errors,
    sha256_of,
)


def shards_of(data: Data) -> list[Any]:
    return [
        shard
        for one in each_input(data)
        for shard in (files_in(one) if is_path(one) and Path(one).is_dir() else [one])
    ]


def outputs_of(
    shards: list[Any], output: PathLike | None, rejected: PathLike | None
) -> list[PathLike | None]:
    """Return each shard's output, which may be the same for all."""
    files = [shard for shard in shards if is_path(shard)]
    places: list[PathLike | None] = [output] * len(shards)
    if (
        output is not None
        and output != PIPE
        and (Path(output).is_dir() or (len(files) > 1 and extension_of(output) not in FORMATS))
    ):
        places = [Path(output, Path(shard).name) for shard in files]
        if len({*places}) < len(shards) or PIPE in files:
            raise OutputError("the inputs have no names, or the same ones. Give -o one file.")
        with reporting_write_errors(str(output)):
            Path(output).mkdir(parents=True, exist_ok=True)
    for place in {*places, rejected}:
        refuse_to_overwrite(place, files)
    if rejected and Path(rejected).resolve() in [Path(place or PIPE).resolve() for place in places]:
        raise OutputError("--rejected names the output. Give it a file of its own.")
    return places


def is_device(path: Path) -> bool:
    return path.exists() and not (path.is_file() or path.is_dir())


def checksum_of(data: Any) -> str | None:
    """A pipe is checked as it is read again."""
    return sha256_of(Path(data)) if is_path(data) and Path(data).is_file() else None


def spooled(data: Any, folder: Path) -> Any:
    """Return something that can be read twice."""
    if not is_path(data):
        return data if hasattr(data, "__len__") else list(data)
    if data != PIPE and not is_device(Path(data)):
        return data
    with reporting_write_errors(str(folder)), ExitStack() as stack:
        folder.mkdir()
        path = folder / ("standard input" if data == PIPE else Path(data).name)
        source = sys.stdin.buffer if data == PIPE else stack.enter_context(Path(data).open("rb"))
        shutil.copyfileobj(source, stack.enter_context(path.open("wb")))
    return path
