"""Any program that reads lines and writes their translations."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from refree.errors import TranslatorError
from refree.records import Translation

_FIRST_LINES, _MAX_LINES = 32, 512
_MESSAGE_CHARACTERS = 1000


class Command:
    """It runs without a shell, once for each chunk of lines. Chunks grow while it is quick."""

    score_names = ()

    def __init__(self, words: str, timeout: float) -> None:
        try:
            self._words = split_command(words, windows=os.name == "nt")
        except ValueError as error:
            raise TranslatorError(
                f"the command cannot be read: {error}. Close its quotes."
            ) from error
        if not self._words:
            raise TranslatorError("the command is empty. Name a program after command:.")
        if (program := shutil.which(self._words[0])) is None:
            raise TranslatorError(
                f"there is no program '{self._words[0]}'. Install it, or give its path. No shell "
                "is used, so put a pipeline in a script."
            )
        self._program = program
        self._timeout = timeout
        self._lines = _FIRST_LINES

    @property
    def identity(self) -> str:
        """A changed script or model file makes it another translator."""
        files = [Path(word) for word in (self._program, *self._words[1:]) if os.path.isfile(word)]  # noqa: PTH113
        states = [
            (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files
        ]
        return f"command {self._words} {states}"

    def translate(self, texts: Sequence[str], threads: int | None) -> Iterator[list[Translation]]:
        done = 0
        while chunk := texts[done : done + self._lines]:
            start = time.monotonic()
            lines = self._run(chunk)
            done += len(chunk)
            if time.monotonic() - start < self._timeout / 8:
                self._lines = min(2 * self._lines, _MAX_LINES)
            yield [Translation(line.strip()) for line in lines]

    def _run(self, texts: Sequence[str]) -> list[str]:
        try:
            process = subprocess.Popen(
                # Windows finds a .bat or .cmd file only by its full name.
                [self._program, *self._words[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise TranslatorError(f"cannot start '{self._words[0]}': {error.strerror}.") from error
        with process:
            try:
                output, errors = process.communicate(
                    "".join(f"{t}\n" for t in texts).encode(), self._timeout
                )
            except subprocess.TimeoutExpired as error:
                cause = f"passed --translator-timeout, {self._timeout:g} s, on {len(texts)} lines"
                raise self._failure(cause, error.stderr) from error
            finally:
                _end(process)
        lines = output.decode(errors="replace").removesuffix("\n").split("\n") if output else []
        if process.returncode:
            raise self._failure(f"failed with status {process.returncode}", errors)
        if len(lines) != len(texts):
            raise self._failure(f"returned {len(lines)} lines for {len(texts)}", errors)
        return lines

    def _failure(self, cause: str, errors: bytes | None) -> TranslatorError:
        message = (errors or b"").decode(errors="replace").strip()[-_MESSAGE_CHARACTERS:]
        return TranslatorError(
            f"the translator '{self._words[0]}' {cause}. Fix it and run again; finished "
            "translations are kept unless you gave --no-cache."
            + (f" It said:\n{message}" if message else "")
        )


def split_command(command: str, *, windows: bool) -> list[str]:
    """Split a command into words, without their quotes.

    On Windows, backslashes and apostrophes are ordinary characters of a path.
    """
    words = shlex.shlex(command, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if windows:
        words.escape = ""
        words.quotes = '"'
    return list(words)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """A script's own children must not outlive it."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
