"""The scores of a long run so far, kept so that it can be read again or resumed."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any

from refree.errors import InputError, OutputError
from refree.formats.rows import Row
from refree.formats.streams import reporting_write_errors
from refree.formats.tables.jsonl import plain_json

Mark = tuple[float | None, list[str]]
"""A score and its flags."""

BLOCK_ROWS = 250


class Journal:
    """Its first line says what the run is, and each further line has a block of rows' marks."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream

    def begin(self, run: dict[str, Any]) -> None:
        """Refuse the journal of another run, and drop a last line that was cut short."""
        self._stream.seek(0)
        end = 0
        for line in self._stream:
            if not line.endswith(b"\n"):
                break
            if not end and (changed := _changes(line, run)):
                raise self._refusal(changed)
            end += len(line)
        self._stream.truncate(end)
        if not end:
            self._add(run)

    def marks(self) -> Iterator[Mark]:
        return (mark for _, marks in self._blocks() for mark in marks)

    def replay(self, rows: Iterator[Row]) -> Iterator[tuple[Row, Mark]]:
        """Take as many rows as have marks already."""
        for checksum, marks in self._blocks():
            block = list(islice(rows, len(marks)))
            if _checksum(block) != checksum:
                raise self._refusal("input")
            yield from zip(block, marks, strict=True)

    def record(self, marked: Iterator[tuple[Row, Mark]]) -> Iterator[tuple[Row, Mark]]:
        while block := list(islice(marked, BLOCK_ROWS)):
            self._add([_checksum(row for row, _ in block), [mark for _, mark in block]])
            yield from block

    def _blocks(self) -> Iterator[tuple[int, list[Mark]]]:
        self._stream.seek(0)
        try:
            yield from map(json.loads, islice(self._stream, 1, None))
        except ValueError as error:
            raise self._refusal("record of scores") from error

    def _add(self, value: Any) -> None:
        with reporting_write_errors(str(self._path)):
            self._stream.write(json.dumps(value).encode() + b"\n")
            self._stream.flush()

    def _refusal(self, what: str) -> InputError:
        return InputError(
            f"{self._path} is from an unfinished run, and the {what} changed since. Run it as it "
            "was, or delete that file to start anew."
        )


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """It is deleted once the run has finished."""
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        with reporting_write_errors(str(path)):
            try:
                lock.acquire()
            except Timeout as error:
                raise OutputError(
                    f"another run is writing {path}. Wait for it, or give -o another name."
                ) from error
            stream = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "a+b")
        try:
            yield Journal(path, stream)
        finally:
            # Closing would repeat a write that has failed, and been reported, already.
            with suppress(OSError):
                stream.close()
        path.unlink()
    finally:
        if lock.is_locked:
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)
            _remove_if_empty(path)


def _remove_if_empty(path: Path) -> None:
    """A run that scored nothing must not stand in the way of the next."""
    if path.exists():
        with path.open("rb") as stream:
            is_empty = len(list(islice(stream, 2))) < 2
        if is_empty:
            path.unlink()


def _changes(line: bytes, run: dict[str, Any]) -> str:
    try:
        earlier = dict(json.loads(line))
    except (ValueError, TypeError):
        earlier = {}
    now = json.loads(json.dumps(run))
    return " and ".join(name for name in now if earlier.get(name) != now[name])


def _checksum(rows: Iterable[Row]) -> int:
    text = "".join(row.raw or plain_json(row.fields) for row in rows)
    return zlib.crc32(text.encode(errors="surrogatepass"))
