"""What the checks report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

FLAGS = {
    "empty": "the source or the target has no visible text",
    "untranslated": "the target copies text that should have been translated",
    "wrong-language": "the target is in the wrong language",
    "repetition": "the target repeats itself where the source does not",
    "truncated": "the target is much shorter than the source",
    "padded": "the target is much longer than the source",
    "numbers": "a number was changed, lost or added",
    "placeholders": "a placeholder was changed, lost or added",
    "tags": "a tag was lost, added or broken",
    "missing-term": "the target lacks the glossary's translation of a term",
    "forbidden-term": "the target has a term that the glossary forbids",
    "unknown-language": "the model does not know the language, so its score means little",
}

# Ceilings, by how bad the fault is and how sure the rule.
WORST = 0.0
FAILURE = 0.15
SEVERE = 0.3
ERROR = 0.5
NO_CAP = 1.0


class Finding(NamedTuple):
    flag: str
    ceiling: float


@dataclass(frozen=True, slots=True)
class Verdict:
    flags: tuple[str, ...] = ()
    """Keys of `FLAGS`, in its order."""
    ceiling: float = NO_CAP
    """The best that the row may score, as a share of the scale from its worst end."""
    fine_as_copy: bool = False
    """Whether the target is the source, and rightly so, as there is nothing to translate."""

    @classmethod
    def of(cls, findings: Sequence[Finding], *, fine_as_copy: bool = False) -> "Verdict":
        raised = {finding.flag for finding in findings}
        return cls(
            tuple(flag for flag in FLAGS if flag in raised),
            min((finding.ceiling for finding in findings), default=NO_CAP),
            fine_as_copy and raised <= {"unknown-language"},
        )
