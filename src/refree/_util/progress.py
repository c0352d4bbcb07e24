"""Notes and progress bars, both on standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_LOG = logging.getLogger("refree")
_IS_QUIET = ContextVar("refree_is_quiet", default=False)


def note(message: str) -> None:
    """Tell the user something that they did not ask for. A note never quotes their text."""
    if not _IS_QUIET.get():
        _LOG.warning(message)


@contextmanager
def without_notes() -> Iterator[None]:
    token = _IS_QUIET.set(True)
    try:
        yield
    finally:
        _IS_QUIET.reset(token)


def bar(
    title: str, items: Iterable[Any] | None = None, *, unit: str, total: int | None = None
) -> Any:
    """Return a tqdm bar that shows on a terminal only, and only once the work proves slow."""
    from tqdm import tqdm

    # Passing `disable=False` would override the user's TQDM_DISABLE.
    hidden = {} if sys.stderr and sys.stderr.isatty() else {"disable": True}
    return tqdm(items, title, total, unit=f" {unit}", leave=False, delay=0.5, **hidden)
