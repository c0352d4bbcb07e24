"""Open outputs, and give a file its name only when it is whole."""

import codecs
import gzip
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from refree.errors import OutputError
from refree.formats.file_guard import (
    claiming,
    current_use,
    descriptor_of,
    guarding_files,
    record_written,
)
from refree.formats.permissions import PRIVATE_FILE, inherited_mode, set_mode
from refree.formats.streams import PIPE, PathLike, descriptor_path, is_stream
from refree.formats.temporary import private_folder


@contextmanager
def open_output(
    path: PathLike | None, errors: str = "backslashreplace"
) -> Iterator["codecs.StreamWriter"]:
    """Open a UTF-8 output; None or `-` is standard output."""
    with open_binary_output(path) as stream:
        yield codecs.getwriter("utf-8")(stream, errors)


@contextmanager
def open_binary_output(path: PathLike | None) -> Iterator[IO[bytes]]:
    """A file is replaced once it is whole. A device or a descriptor is written to as it is."""
    name = _output_name(path)
    with guarding_files(), reporting_write_errors(name), ExitStack() as stack:
        stream: Any
        if path is None or path == PIPE:
            stack.enter_context(_claiming(path))
            stream = sys.stdout.buffer
            stack.callback(stream.flush)
        elif is_stream(path):
            stack.enter_context(_claiming(path))
            stream = stack.enter_context(_open_in_place(Path(path)))
        else:
            stream = stack.enter_context(write_whole(Path(path)))
        if name.lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        yield stream


def will_write(*paths: PathLike | None) -> None:
    """Refuse outputs now that opening them would refuse after long work."""
    with ExitStack() as stack:
        for path in paths:
            stack.enter_context(_claiming(path))


@contextmanager
def write_whole(path: Path) -> Iterator[IO[bytes]]:
    """Write in a private folder beside `path`, and replace it once everything is on disk."""
    name, target = str(path), Path(os.path.realpath(path))
    if target.is_dir():
        raise OutputError(f"cannot write {name}: it is a folder. Name a file.")
    with guarding_files() as use, private_folder(target.parent, target.name) as folder:
        new = folder / "output"
        with claiming(target, name), new.open("xb") as stream:
            # The system has applied the umask, which cannot be read safely in a thread.
            mode = new.stat().st_mode
            set_mode(new, PRIVATE_FILE)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        # Where letter case does not count, another output may have taken this name meanwhile.
        will_write(path)
        use.readers.limit(new, inherited_mode(new, target) if target.exists() else mode)
        new.replace(target)
        record_written(target, name)


def make_folder(path: Path) -> None:
    """Create a folder and its parents, for those who may read the inputs so far."""
    readers = current_use().readers
    mode = 0o777 if readers.everyone else 0o700 if readers.group is None else 0o770
    with reporting_write_errors(str(path)):
        for folder in reversed([path, *path.parents]):
            if not folder.is_dir():
                folder.mkdir(mode, exist_ok=True)
                readers.limit(folder, folder.stat().st_mode)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Give a folder under TMPDIR that only its owner can read, and remove it afterwards."""
    with (
        reporting_write_errors(temporary_files()),
        private_folder(Path(tempfile.gettempdir())) as folder,
    ):
        yield folder


def temporary_files() -> str:
    return f"temporary files in {tempfile.gettempdir()} (TMPDIR sets the place)"


@contextmanager
def reporting_write_errors(place: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(
            f"cannot write {place}: {error.strerror or error}. "
            "Choose a place that exists, is writable and has free space."
        ) from error


def _output_name(path: PathLike | None) -> str:
    return "standard output" if path is None or path == PIPE else os.fspath(path)


def _claiming(path: PathLike | None) -> AbstractContextManager[None]:
    file = descriptor_of(sys.stdout) if path is None or path == PIPE else Path(path)
    return nullcontext() if file is None else claiming(file, _output_name(path))


def _open_in_place(path: Path) -> IO[bytes]:
    """Opening one of our own descriptors by its name would lose its position in the file."""
    entry = descriptor_path(path)
    if entry is None:
        return os.fdopen(os.open(path, os.O_WRONLY | getattr(os, "O_BINARY", 0)), "wb")
    if entry.is_relative_to("/dev") or entry.is_relative_to(os.path.realpath("/proc/self")):
        return os.fdopen(os.dup(int(entry.name)), "wb")
    return entry.open("ab")
