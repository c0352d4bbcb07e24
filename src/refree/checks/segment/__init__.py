"""The checks that judge each segment by itself. Each module defines one `CHECK`."""

from importlib import import_module

from refree.checks.check import Check
from refree.checks.segment import empty

# A row's flags come in this order.
_MODULES = (
    "empty",
    "untranslated",
    "wrong_language",
    "repetition",
    "truncated",
    "padded",
    "numbers",
    "units",
    "dates",
    "placeholders",
    "tags",
    "literals",
    "missing_term",
    "forbidden_term",
    "length_limit",
    "unknown_language",
    "missing_key",
    "extra_key",
    "duplicate_key",
    "plural_forms",
)

TRANSLATION_CHECKS: tuple[Check, ...] = tuple(
    import_module(f"{__name__}.{name}").CHECK for name in _MODULES
)
TEXT_CHECKS: tuple[Check, ...] = (empty.CHECK,)
"""For segments that are not translations."""

FLAGS = {check.flag: check.message for check in TRANSLATION_CHECKS}
