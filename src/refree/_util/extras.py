"""Import the optional parts, and name the extra that brings a missing one."""

from importlib import import_module
from typing import Any

from refree.errors import RefreeError


def optional(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise RefreeError(
            f"this needs {error.name or module}. Install refree with its extra `{extra}`: in a "
            f'clone, pip install ".[{extra}]"'
        ) from error
