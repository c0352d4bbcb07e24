"""Open files and pipes, gzipped or not, and give an output its name only when it is whole."""

import codecs
import gzip
import hashlib
import io
import json
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

from refree._util.progress import note
from refree.errors import InputError, OutputError
from refree.formats.file_guard import (
    claiming,
    current_use,
    descriptor_of,
    guarding_files,
    limit_readers,
    record_input,
    record_written,
)
from refree.formats.permissions import PRIVATE_FILE, Readers, inherited_mode, set_mode
from refree.formats.temporary import private_folder

PathLike = str | os.PathLike[str]

PIPE = "-"
LINE_LIMIT = 20_000_000
"""Characters, with the line's ending."""
OVERLONG_LINE = "\ufffd(a line that is too long to read)\ufffd"
"""What lenient reading gives in place of a line past the limit."""

_HEAD_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"
_BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE
# Real text packs 3 to 30 times, and a decompression bomb 1,000 times.
_MAX_GZIP_RATIO, _ALWAYS_UNPACKED_BYTES = 100, 50_000_000
_DESCRIPTOR = re.compile(r"(/dev|/proc/[0-9]+(/task/[0-9]+)?)/fd/[0-9]{1,9}")
_MAX_LINKS = 40


def name_of(path: PathLike) -> str:
    return "standard input" if path == PIPE else os.fspath(path)


def extension_of(path: PathLike) -> str:
    """Return the lower-case extension before any `.gz`, without its dot."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix.lstrip(".")


def read_lines(
    path: PathLike, encoding: str | None = None, *, lenient: bool = False
) -> Iterator[str]:
    """Yield lines with their endings. A byte order mark wins over `encoding`.

    If `lenient`, bytes that cannot be decoded become lone surrogates, and a line past `LINE_LIMIT`
    becomes `OVERLONG_LINE`.
    """
    number = 0
    with _reporting_read_errors(path, lambda: number), open_input(path) as stream:
        text = _as_text(_unpacked(stream), encoding, lenient)
        for line in iter(partial(text.readline, LINE_LIMIT + 1), ""):
            number += 1
            if len(line) > LINE_LIMIT:
                cause = f"{name_of(path)}, line {number} is over {LINE_LIMIT:,} characters long"
                if not lenient:
                    raise InputError(f"{cause}. Split or remove the line.")
                note(f"{cause}, so it is rejected without being read.")
                _skip_rest_of_line(line, text)
                line = f"{OVERLONG_LINE}\n"
            yield line


def read_bytes(path: PathLike) -> bytes:
    """Return a whole file, unpacked if it is gzipped."""
    with _reporting_read_errors(path), open_input(path) as stream:
        data = stream.read()
        if not data.startswith(_GZIP):
            return data
        limit = max(_ALWAYS_UNPACKED_BYTES, _MAX_GZIP_RATIO * len(data))
        # Measuring first keeps a bomb out of memory.
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as unpacked:
            if unpacked.seek(limit + 1) > limit:
                raise InputError(
                    f"{name_of(path)} unpacks to over {_MAX_GZIP_RATIO} times its size, which is "
                    "past the limit for a file that is read whole. If you trust it, unpack it."
                )
            unpacked.seek(0)
            return unpacked.read()


def has_byte_order_mark(path: PathLike) -> bool:
    """A stream cannot be read twice, so it counts as having none."""
    if path == PIPE or is_stream(path) or not Path(path).is_file():
        return False
    with _reporting_read_errors(path), open_input(path) as stream:
        return _unpacked(stream).read(4).startswith(_BYTE_ORDER_MARKS)


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def will_read(path: PathLike) -> None:
    """Record an input that is opened later, or by a library, so that no output replaces it."""
    if path != PIPE:
        record_input(Path(path), name_of(path))
    elif (descriptor := descriptor_of(sys.stdin)) is not None:
        record_input(descriptor, name_of(path))
    else:
        limit_readers(Readers())


@contextmanager
def open_input(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file or standard input as it is, gzipped or not."""
    will_read(path)
    if path == PIPE:
        yield sys.stdin.buffer
    else:
        with Path(path).open("rb") as stream:
            yield stream


def is_stream(path: PathLike) -> bool:
    """Tell whether a path is a device, a named pipe or an open descriptor."""
    place = Path(path)
    is_special = place.exists() and not (place.is_file() or place.is_dir())
    return is_special or descriptor_path(place) is not None


def descriptor_path(path: Path) -> Path | None:
    """Follow links until one is an entry of /dev/fd or /proc/PID/fd, as /dev/stdout leads to."""
    for _ in range(_MAX_LINKS):
        path = Path(os.path.realpath(path.parent), path.name)
        if _DESCRIPTOR.fullmatch(str(path)):
            return path
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _reporting_read_errors(
    path: PathLike, lines_read: Callable[[], int] = lambda: 0
) -> Iterator[None]:
    name = name_of(path)
    try:
        yield
    except UnicodeDecodeError as error:
        number = lines_read() + error.object[: error.start].count(b"\n") + 1
        raise InputError(
            f"{name}, line {number}: the text is not in the encoding {error.encoding}. "
            "Save the file as UTF-8, or name its encoding, as in --encoding cp1252."
        ) from error
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{name}: {error}. Give --encoding a name such as utf-8, utf-16-le or cp1252."
        ) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{name}, after line {lines_read()}: the gzip data is damaged or cut short. "
            "Copy or compress the file again."
        ) from error
    except MemoryError as error:
        raise InputError(f"{name} does not fit in memory. Split it into parts.") from error
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}. Check the path.") from error


class _Borrowed(io.BufferedReader):
    """Leaves the stream under it open, since that may be standard input."""

    def close(self) -> None:
        pass


def _unpacked(stream: Any) -> io.BufferedReader:
    buffered = _Borrowed(stream, _HEAD_BYTES)
    if buffered.peek(2).startswith(_GZIP):
        return io.BufferedReader(gzip.GzipFile(fileobj=buffered), _HEAD_BYTES)
    return buffered


def _as_text(stream: io.BufferedReader, encoding: str | None, lenient: bool) -> IO[str]:
    head = stream.peek(_HEAD_BYTES)
    if encoding is None or head.startswith(_BYTE_ORDER_MARKS):
        encoding = json.detect_encoding(head)
    # A stray carriage return must not split a line, unless the file ends all its lines that way.
    newline = "" if b"\r" in head and b"\n" not in head else "\n"
    return io.TextIOWrapper(stream, encoding, "surrogateescape" if lenient else "strict", newline)


def _skip_rest_of_line(start: str, text: IO[str]) -> None:
    """A piece that is shorter than was asked for is the end of the line, or of the file."""
    piece = start
    while len(piece) > LINE_LIMIT and not piece.endswith("\n"):
        piece = text.readline(LINE_LIMIT + 1)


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
