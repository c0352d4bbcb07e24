"""The rule that a command never writes a file that it reads, nor one file twice.

Inputs and outputs are recorded where they are opened, and whichever comes second is refused. An
output replaces a file only at its end, so an input that is opened late is still in time.
"""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import IO, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from refree.errors import OutputError
from refree.formats.permissions import Readers

File = Path | int
"""A path or an open descriptor."""

_Identity = str | tuple[int, int]
_Parameters = ParamSpec("_Parameters")
_Model = TypeVar("_Model")


@dataclass
class FileUse:
    """The files of one command, each with the name that the user knows it by."""

    inputs: dict[_Identity, str] = field(default_factory=dict)
    outputs: dict[_Identity, str] = field(default_factory=dict)
    claimed: dict[_Identity, str] = field(default_factory=dict)
    """Outputs that are being written, or have been."""
    readers: Readers = field(default_factory=lambda: Readers(everyone=True))
    """Those who may read every input."""
    leftovers: dict[Path, list[Path]] = field(default_factory=dict)
    """Other runs' temporary folders by parent, so that a large folder is listed only once."""


_CURRENT: ContextVar[FileUse | None] = ContextVar("refree_file_use", default=None)
_MODEL_INPUTS: WeakKeyDictionary[object, tuple[Readers, list[Path]]] = WeakKeyDictionary()


@contextmanager
def guarding_files() -> Iterator[FileUse]:
    """Treat a block, or a decorated function, as one command. A nested one joins the outer."""
    if (use := _CURRENT.get()) is not None:
        yield use
        return
    token = _CURRENT.set(use := FileUse())
    try:
        yield use
    finally:
        _CURRENT.reset(token)


def current_use() -> FileUse:
    """Outside a command, nothing is remembered."""
    return _CURRENT.get() or FileUse()


def record_input(file: File, name: str | None = None) -> None:
    """Say that the command reads a file. `formats.streams` does so for all that it opens."""
    use, name = current_use(), name or str(file)
    try:
        limit_readers(Readers.of(file))
    except OSError:
        # Opening it will give the better message.
        return
    for identity in _identities(file):
        if identity in use.outputs:
            raise _also_an_input(use.outputs[identity], name)
        use.inputs[identity] = name


def record_output(file: File, name: str | None = None) -> None:
    """Say that the command will write or delete a file."""
    use, name = current_use(), name or str(file)
    for identity in _identities(file):
        if identity in use.inputs:
            raise _also_an_input(name, use.inputs[identity])
        use.outputs[identity] = name


@contextmanager
def claiming(file: File, name: str) -> Iterator[None]:
    """Record an output, and keep the command's other outputs away from it meanwhile."""
    record_output(file, name)
    claimed, identities = current_use().claimed, _identities(file)
    for identity in identities:
        if identity in claimed:
            raise OutputError(
                f"two outputs, {claimed[identity]} and {name}, are the same file. Give each a "
                "file of its own."
            )
    claimed.update(dict.fromkeys(identities, name))
    try:
        yield
    finally:
        for identity in identities:
            del claimed[identity]


def record_written(path: Path, name: str) -> None:
    """Keep later outputs of the command from replacing this one."""
    current_use().claimed.update(dict.fromkeys(_identities(path), name))


def limit_readers(readers: Readers) -> None:
    use = current_use()
    use.readers = use.readers.shared_with(readers)


@guarding_files()
def remember_inputs(model: object, files: Sequence[Path] = ()) -> None:
    """A model outlives its command, so it keeps who may read its text, and its own `files`."""
    for path in files:
        record_input(path)
    _MODEL_INPUTS[model] = current_use().readers, [path.absolute() for path in files]


def remembering_inputs(train: Callable[_Parameters, _Model]) -> Callable[_Parameters, _Model]:
    """Decorate a function that trains a model, so that a later call saves it privately enough."""

    @wraps(train)
    def remembering(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Model:
        with guarding_files():
            model = train(*arguments, **keywords)
            remember_inputs(model)
        return model

    return remembering


def recall_inputs(model: object, *, with_files: bool = True) -> None:
    """Count what a model came from among the inputs of this command."""
    if model in _MODEL_INPUTS:
        readers, files = _MODEL_INPUTS[model]
        limit_readers(readers)
        for path in files if with_files else ():
            record_input(path)


def descriptor_of(stream: IO[str]) -> int | None:
    """A notebook or a test may put a stream that has none in place of a standard one."""
    try:
        return stream.fileno()
    except (AttributeError, OSError, ValueError):
        return None


def _identities(file: File) -> list[_Identity]:
    """The inode finds hard links and descriptors, and the path a file that is not there yet."""
    paths: list[_Identity] = []
    if isinstance(file, Path):
        paths.append(os.path.normcase(os.path.realpath(file)))
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return paths
    if stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode):
        # A terminal, a socket or /dev/null can serve several ends at once.
        return []
    # Some network drives give every file the inode 0.
    return [*paths, (status.st_dev, status.st_ino)] if status.st_ino else paths


def _also_an_input(output: str, input: str) -> OutputError:
    alias = "" if input == output else f" ({input})"
    return OutputError(
        f"{output} is also an input{alias}, so it is left as it is. Write to another file."
    )
