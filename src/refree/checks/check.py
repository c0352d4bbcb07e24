"""What a check declares, and what its rule reports."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from refree.checks.batch import Batch
from refree.records import Severity
from refree.text.offsets import Range

# Ceilings: the best that a row may score, as a share of the scale from its worst end.
WORST = 0.0
FAILURE = 0.15
SEVERE = 0.3
MODERATE = 0.5
NO_CAP = 1.0

_MOST_QUOTED = 5
_LONGEST_QUOTE = 60


class Fault(NamedTuple):
    """What a rule found in one row of a batch. A row's faults become one `Finding`."""

    row: int
    message: str = ""
    """Names the items. By default it is the check's own message."""
    source: Sequence[Range] = ()
    target: Sequence[Range] = ()
    """Where the items are in the texts that the batch gave."""
    ceiling: float | None = None
    """For a milder fault than the check declares. `NO_CAP` makes it a warning."""
    in_original: bool = False
    """Whether the ranges are in `Batch.segments`, where the glossary's names are not hidden."""


class FineCopy(NamedTuple):
    """A row whose target rightly repeats its source, because there is nothing to translate."""

    row: int


@dataclass(frozen=True, kw_only=True)
class Check:
    """A rule with the flag that it raises."""

    flag: str
    severity: Severity
    ceiling: float
    """That of its worst faults."""
    message: str
    """What the flag means."""
    find: Callable[[Batch], Iterable[Fault | FineCopy]]
    """The rule. It names rows by their index, so it can also report on how rows relate."""
    needs_text: bool = True
    """Whether its faults are dropped in a row that has an empty side."""
    blames_target: bool = True
    """False if the flag says nothing against the translation, so a fine copy remains one."""
    changes_meaning: bool = True
    """Whether a fault that caps the score is an error of meaning, and so raises `risk`."""
    needs_review: bool = True
    """Whether `triage` never accepts a row with this flag. If False, the score decides."""
    finds_fine_copies: bool = False
    """Whether its rule also yields `FineCopy`, which raises a score."""
    can_be_overruled: bool = True
    """Whether training labels that contradict the ceiling switch it off."""


def quoted(items: Iterable[str]) -> str:
    """List items for a message, with long lists and long items shortened."""
    distinct = list(dict.fromkeys(" ".join(item.split()) for item in items))
    shown = ", ".join(
        f"`{item}`" if len(item) <= _LONGEST_QUOTE else f"`{item[:_LONGEST_QUOTE]}…`"
        for item in distinct[:_MOST_QUOTED]
    )
    hidden = len(distinct) - _MOST_QUOTED
    return f"{shown} and {hidden} more" if hidden > 0 else shown


def difference(
    row: int,
    texts: tuple[str, str],
    lost: Sequence[Range],
    added: Sequence[Range],
    ceiling: float | None = None,
) -> Fault:
    """Return the fault of a target that lacks some items of its source, or has others."""
    source, target = texts
    before = quoted(source[start:end] for start, end in lost)
    after = quoted(target[start:end] for start, end in added)
    if lost and added:
        message = f"{before} became {after}"
    else:
        message = f"the target lacks {before}" if lost else f"the target adds {after}"
    return Fault(row, message, lost, added, ceiling)
