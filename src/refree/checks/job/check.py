"""What a check of a whole job is given, and what it declares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from refree.checks.check import Fault
from refree.records import Segment, Severity
from refree.text.language_tags import Tags, language_of
from refree.text.languages import detect


class Job:
    """All the segments of one language pair that have text on both sides."""

    def __init__(
        self,
        segments: Sequence[Segment],
        tags: Tags | None,
        indexes: Sequence[int],
        place_of: Callable[[int], str],
        wanted: Sequence[int] | None = None,
    ) -> None:
        self.wanted = wanted
        """The rows whose faults are asked for, if not all are. A rule may pass over the others."""
        self.segments = segments
        self.sources = [segment.source for segment in segments]
        self.targets = [segment.target for segment in segments]
        self._tags = tags or ("", "")
        self._indexes = indexes
        self._place_of = place_of

    @cached_property
    def source_language(self) -> str:
        """As the input names it, or else as detected."""
        return language_of(self._tags[0]) or detect(self.sources)

    @cached_property
    def target_language(self) -> str:
        return language_of(self._tags[1]) or detect(self.targets)

    def place(self, row: int) -> str:
        return self._place_of(self._indexes[row])


@dataclass(frozen=True, kw_only=True)
class JobCheck:
    flag: str
    message: str
    """What the flag means."""
    find: Callable[[Job], Iterable[Fault]]
    """The rule. It gives at most one fault for a row, and its time is linear in the job."""
    severity: Severity = "warning"
