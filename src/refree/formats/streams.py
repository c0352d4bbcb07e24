"""Read files and pipes, gzipped or not, within limits on size."""

import codecs
import gzip
import hashlib
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.file_guard import (
    descriptor_of,
    limit_readers,
    record_input,
)
from refree.formats.permissions import Readers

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


@dataclass(frozen=True)
class InMemory:
    """Content that readers take in place of the file of that name."""

    name: str
    data: bytes = field(repr=False)

    def __fspath__(self) -> str:
        return self.name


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
    if isinstance(path, InMemory):
        yield io.BytesIO(path.data)
        return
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
