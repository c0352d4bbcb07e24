"""A glossary's entry, and the words in which TBX files and tables describe one."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from refree.text.language_tags import Tags

EVERY_LANGUAGE = "*"

# Allows for "do not", "do-not", "do_not" and "doNot".
_GAP = r"[\W_]?"
DO_NOT_TRANSLATE = re.compile(
    rf"(?<![a-z])dnt(?![a-z])|do{_GAP}n{_GAP}o?t{_GAP}translate|(?:un|no[nt]){_GAP}translatable",
    re.IGNORECASE,
)
TRANSLATABLE = re.compile(
    rf"(?:is{_GAP})?translatable|translate|translation{_GAP}needed", re.IGNORECASE
)
FORBIDDEN = re.compile(
    r"deprecated|superseded|forbidden|obsolete|banned|rejected|prohibited"
    rf"|not{_GAP}recommended|do{_GAP}n{_GAP}o?t{_GAP}use",
    re.IGNORECASE,
)

_YES = frozenset({"yes", "y", "true", "1", "1.0", "x", "✓", "✔"})
_NO = frozenset({"no", "n", "false", "0", "0.0", "-"})


@dataclass
class Concept:
    """Terms by their standard language tag or, where a table gives none, by their side."""

    allowed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    forbidden: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    untranslated: set[str] = field(default_factory=set)
    """The languages from or into which it must not be translated, or `EVERY_LANGUAGE`."""
    direction: Tags | None = None
    """The keys of its source and its target, if the glossary says which is which."""


def answer(text: str) -> bool | None:
    """Read a yes or a no; None for anything else."""
    plain = text.strip().lower()
    return plain in _YES if plain in _YES | _NO else None
