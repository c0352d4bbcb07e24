"""What `check` returns."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from refree.records import Finding

# Tools number units again at each export, so such an id is a place and not a name.
_SERIAL_NUMBER = re.compile(r"[\d/]+")


class Entry(NamedTuple):
    """A segment of an input, and where it is."""

    file: str
    """Empty for rows in memory."""
    line: int
    """The row's number, in a workbook or in memory."""
    key: str
    """A PO entry's is its `msgid`. Empty if it has none."""
    language: str
    """The target's tag, as its file gives it; empty if nothing names it."""
    source: str
    target: str
    context: str = ""
    sheet: str = ""
    is_fuzzy: bool = False

    @property
    def identity(self) -> tuple[str | bool, ...]:
        """What stays the same when the segment only moves within its file."""
        key = "" if _SERIAL_NUMBER.fullmatch(self.key) else self.key
        return key, self.context, self.language, self.source, self.target, self.is_fuzzy


@dataclass(frozen=True, slots=True)
class Problem:
    """A finding with its segment."""

    entry: Entry
    finding: Finding


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A file, or a unit of one, that could not be checked."""

    file: str
    line: int | None
    message: str
    """Gives the place, the cause and the remedy."""


@dataclass
class CheckResult:
    problems: list[Problem] = field(default_factory=list)
    """By file and line, without those that are silenced or in the baseline."""
    unreadable: list[Unreadable] = field(default_factory=list)
    files: int = 0
    segments: int = 0
    """Those that were checked; with `since`, those that changed."""
    silenced: int = 0
    accepted: int = 0
    """The findings that the baseline holds."""

    @property
    def errors(self) -> int:
        return sum(problem.finding.severity == "error" for problem in self.problems)

    @property
    def warnings(self) -> int:
        return len(self.problems) - self.errors

    @property
    def passed(self) -> bool:
        """Whether everything could be read, and no problem is an error."""
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        if self.unreadable:
            return 2
        return 1 if self.errors else 0
