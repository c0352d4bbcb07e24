"""Open files and pipes, gzipped or not, and give an output its name only when it is whole."""

import codecs
import glob
import gzip
import hashlib
import io
import json
import os
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from refree.errors import InputError, OutputError

PathLike = str | os.PathLike[str]

PIPE = "-"
_HEAD_BYTES = 1 << 16


def name_of(path: PathLike) -> str:
    return "standard input" if path == PIPE else os.fspath(path)


def extension_of(path: PathLike) -> str:
    """Return the lower-case extension before any `.gz`, without its dot."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix.lstrip(".")


def read_lines(
    path: PathLike, encoding: str | None = None, *, lenient: bool = False
) -> Iterator[str]:
    """Yield lines with their endings. Text is UTF-8, UTF-16 or UTF-32 unless `encoding` is set.

    If `lenient`, bytes that cannot be decoded become lone surrogates.
    """
    number = 0
    with _reporting_read_errors(path, lambda: number), ExitStack() as stack:
        for line in _as_text(_opened(path, stack), encoding, lenient, stack):
            number += 1
            yield line


def read_bytes(path: PathLike) -> bytes:
    with _reporting_read_errors(path, int), ExitStack() as stack:
        return _opened(path, stack).read()


def decoded(data: bytes, encoding: str, name: str) -> str:
    with _reporting_read_errors(name, int):
        return data.decode(encoding)


def starts_with_a_mark(path: PathLike) -> bool:
    """Tell whether a file begins with a byte order mark."""
    if not Path(path).is_file():
        return False
    with _reporting_read_errors(path, int), ExitStack() as stack:
        marks = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
        return _opened(path, stack).read(3).startswith(marks)


@contextmanager
def _reporting_read_errors(path: PathLike, lines_read: Callable[[], int]) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        number = lines_read() + error.object[: error.start].count(b"\n") + 1
        raise InputError(
            f"{name_of(path)}, line {number}: the text is not in the encoding {error.encoding}. "
            "Save the file as UTF-8, or name its encoding, as in --encoding cp1252."
        ) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{name_of(path)}, after line {lines_read()}: the gzip data is damaged or cut short. "
            "Copy or compress the file again."
        ) from error
    except LookupError as error:
        raise InputError(
            f"{name_of(path)}: {error}. Give a name such as utf-8 or cp1252."
        ) from error
    except OSError as error:
        raise InputError(
            f"cannot read {name_of(path)}: {error.strerror}. Check the path."
        ) from error


def _opened(path: PathLike, stack: ExitStack) -> Any:
    """Open a binary stream without taking it over, since it may be standard input."""
    raw: Any = sys.stdin.buffer if path == PIPE else stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
    stream: Any = io.BufferedReader(raw, _HEAD_BYTES)
    stack.callback(stream.detach)
    if stream.peek(2).startswith(b"\x1f\x8b"):
        return io.BufferedReader(gzip.GzipFile(fileobj=stream), _HEAD_BYTES)
    return stream


def _as_text(stream: Any, encoding: str | None, lenient: bool, stack: ExitStack) -> IO[str]:
    head = stream.peek(_HEAD_BYTES)
    if encoding is None or codecs.lookup(encoding).name == "utf-8":
        encoding = json.detect_encoding(head)
    # A stray carriage return must not split a line, unless the file ends all its lines that way.
    newline = "" if b"\r" in head and b"\n" not in head else "\n"
    text = io.TextIOWrapper(stream, encoding, "surrogateescape" if lenient else "strict", newline)
    stack.callback(text.detach)
    return text


def refuse_to_overwrite(output: PathLike | None, inputs: Iterable[PathLike | None]) -> None:
    if output is None or not Path(output).is_file():
        return
    if any(path and Path(path).exists() and Path(path).samefile(output) for path in inputs):
        raise OutputError(f"{os.fspath(output)} is also an input. Give -o another name.")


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


def temporary_files() -> str:
    return f"temporary files in {tempfile.gettempdir()} (TMPDIR sets the place)"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Give a folder that only its owner can read, and remove it afterwards."""
    with (
        reporting_write_errors(temporary_files()),
        tempfile.TemporaryDirectory(prefix="refree-") as folder,
    ):
        yield Path(folder)


def remove_partials(path: Path) -> None:
    """Delete what killed runs left of a file."""
    for partial in path.resolve().parent.glob(f".{glob.escape(path.name)}.????????.partial"):
        partial.unlink(missing_ok=True)


def partial_name(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")


@contextmanager
def write_whole(path: Path) -> Iterator[IO[bytes]]:
    """Write beside `path`, and replace it only once everything is on disk."""
    partial = partial_name(path)
    try:
        with partial.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def open_output(
    path: PathLike | None, errors: str = "backslashreplace"
) -> Iterator["codecs.StreamWriter"]:
    """Open a UTF-8 output; None or `-` is standard output."""
    with open_binary_output(path) as stream:
        yield codecs.getwriter("utf-8")(stream, errors)


@contextmanager
def open_binary_output(path: PathLike | None) -> Iterator[IO[bytes]]:
    piped = path is None or path == PIPE
    name = "standard output" if piped else str(path)
    with reporting_write_errors(name), ExitStack() as stack:
        stream: Any
        if piped:
            stream = sys.stdout.buffer
            stack.callback(stream.flush)
        elif Path(name).exists() and not Path(name).is_file():
            # A device or a named pipe cannot be replaced.
            stream = stack.enter_context(Path(name).open("wb"))
        else:
            stream = stack.enter_context(write_whole(Path(name).resolve()))
        if name.lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        yield stream


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
