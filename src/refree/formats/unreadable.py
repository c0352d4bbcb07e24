"""Go on past a file that cannot be read, and fail once the others are done."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.rows import Row

_File = TypeVar("_File")

_ERRORS: ContextVar[list[str] | None] = ContextVar("refree_unreadable_files", default=None)


@contextmanager
def failing_at_the_end() -> Iterator[None]:
    """Within it, `rows_of_readable` only notes a malformed file. Elsewhere that is an error."""
    errors: list[str] = []
    token = _ERRORS.set(errors)
    try:
        yield
    finally:
        _ERRORS.reset(token)
    if errors:
        files = "1 file" if len(errors) == 1 else f"{len(errors)} files"
        raise InputError(f"{files} could not be read; the others are written.")


def rows_of_readable(
    files: Sequence[_File], read: Callable[[_File], Iterable[Row]]
) -> Iterator[Row]:
    """If no file gives a row, the last error is raised, so that no empty output is written."""
    has_rows = False
    for position, file in enumerate(files, 1):
        try:
            for row in read(file):
                has_rows = True
                yield row
        except InputError as error:
            errors = _ERRORS.get()
            if errors is None or len(files) == 1 or (position == len(files) and not has_rows):
                raise
            # A malformed source fails each of its languages.
            if str(error) not in errors:
                errors.append(str(error))
                note(str(error))
