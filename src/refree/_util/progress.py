"""Notes and progress bars, both on standard error."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

_LOG = logging.getLogger("refree")


def note(message: str) -> None:
    """Tell the user something that they did not ask for. A note never quotes their text."""
    _LOG.warning(message)


def bar(
    title: str, items: Iterable[Any] | None = None, *, unit: str, total: int | None = None
) -> Any:
    """Return a tqdm bar that shows on a terminal only, and only once the work proves slow."""
    # Passing `disable=False` would override the user's TQDM_DISABLE.
    hidden = {} if sys.stderr and sys.stderr.isatty() else {"disable": True}
    return tqdm(items, title, total, unit=f" {unit}", leave=False, delay=0.5, **hidden)
