"""The scores of a long run so far, kept so that it can be read again or resumed."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from refree.errors import InputError, OutputError
from refree.formats.file_guard import claiming, record_output
from refree.formats.permissions import PRIVATE_FILE, set_mode
from refree.formats.rows import Row
from refree.formats.tables.jsonl import plain_json
from refree.formats.writing import reporting_write_errors

BLOCK_ROWS = 250


class Outcome(NamedTuple):
    score: float | None
    flags: list[str]
    risk: float | None = None


class Journal:
    """Its first line says what the run is, and each further line has a block of rows' scores."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._path = path
        self._stream = stream
        self.has_begun = False
        """Whether the file is known to be this run's, and so may be changed or deleted."""

    def begin(self, run: dict[str, Any]) -> None:
        """Refuse the journal of another run, and drop a last line that was cut short."""
        self._stream.seek(0)
        first = self._stream.readline()
        if not _as_line(run).startswith(first) and (changed := _changes(first, run)):
            raise self._refusal(changed)
        self.has_begun = True
        set_mode(self._path, PRIVATE_FILE)
        self._stream.seek(0)
        end = sum(len(line) for line in self._stream if line.endswith(b"\n"))
        self._stream.truncate(end)
        if not end:
            self._add(run)

    def outcomes(self) -> Iterator[Outcome]:
        return (outcome for _, outcomes in self._blocks() for outcome in outcomes)

    def replay(self, rows: Iterator[Row]) -> Iterator[tuple[Row, Outcome]]:
        """Take as many rows as have scores already."""
        for checksum, outcomes in self._blocks():
            block = list(islice(rows, len(outcomes)))
            if _checksum(block) != checksum:
                raise self._refusal("input")
            yield from zip(block, outcomes, strict=True)

    def record(self, outcomes: Iterator[tuple[Row, Outcome]]) -> Iterator[tuple[Row, Outcome]]:
        while block := list(islice(outcomes, BLOCK_ROWS)):
            self._add([_checksum(row for row, _ in block), [outcome for _, outcome in block]])
            yield from block

    def _blocks(self) -> Iterator[tuple[int, list[Outcome]]]:
        self._stream.seek(0)
        try:
            for checksum, block in map(json.loads, islice(self._stream, 1, None)):
                yield checksum, [Outcome(*outcome) for outcome in block]
        except (ValueError, TypeError) as error:
            raise self._refusal("record of scores") from error

    def _add(self, value: Any) -> None:
        with reporting_write_errors(str(self._path)):
            self._stream.write(_as_line(value))
            self._stream.flush()

    def _refusal(self, what: str) -> InputError:
        return InputError(
            f"{self._path} is from an unfinished run, and the {what} changed since. Run it as it "
            "was, or delete that file to start again."
        )


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """It is deleted once the run has finished."""
    with claiming(path, str(path)), _locked(path):
        with reporting_write_errors(str(path)):
            flags = os.O_RDWR | os.O_CREAT | os.O_APPEND
            stream = os.fdopen(os.open(path, flags, PRIVATE_FILE), "a+b")
        journal = Journal(path, stream)
        is_finished = False
        try:
            yield journal
            is_finished = True
        finally:
            # Closing would repeat a write that has failed, and been reported, already.
            with suppress(OSError):
                stream.close()
            # A run that scored nothing must not stand in the way of the next.
            if is_finished or (journal.has_begun and not _has_scores(path)):
                path.unlink()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock_file = path.with_name(f".{path.name}.lock")
    record_output(lock_file)
    lock = FileLock(lock_file, timeout=0, mode=PRIVATE_FILE)
    with reporting_write_errors(str(path)):
        try:
            lock.acquire()
        except Timeout as error:
            raise OutputError(
                f"another run is writing {path}. Wait for it, or give -o another name."
            ) from error
    try:
        yield
    finally:
        lock.release()
        lock_file.unlink(missing_ok=True)


def _has_scores(path: Path) -> bool:
    with path.open("rb") as stream:
        return len(list(islice(stream, 2))) == 2


def _as_line(value: Any) -> bytes:
    return json.dumps(value).encode() + b"\n"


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
