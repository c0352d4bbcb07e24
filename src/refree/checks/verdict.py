"""What the checks, taken together, say of a segment."""

from dataclasses import dataclass

from refree.checks.check import NO_CAP
from refree.records import Finding


@dataclass(frozen=True, slots=True)
class Verdict:
    findings: tuple[Finding, ...] = ()
    """One for each check that found a fault, in the order of the checks."""
    ceiling: float = NO_CAP
    """The best that the row may score, as a share of the scale from its worst end."""
    fine_as_copy: bool = False
    """Whether the target is the source, and rightly so, as there is nothing to translate."""

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple([finding.flag for finding in self.findings]) if self.findings else ()
