"""Different sources that are given one translation, as when a row was pasted over another."""

import re
from collections.abc import Iterator

from refree.checks.check import Fault, quoted
from refree.checks.job.check import Job, JobCheck
from refree.checks.job.groups import conflicts, minority, plain_words
from refree.checks.shared.literals import without_markup

# English has these distinctions, and many languages do not.
_SMALL_WORDS = frozenset({"a", "an", "the", "please", "is", "are", "of", "s"})
_ENDING = re.compile(r"(?<=\w\w)(?:e?s|e?d|ing|ions?|ies|ied|[ey])$")


def find(job: Job) -> Iterator[Fault]:
    for same_target in conflicts(job.targets, job.sources):
        rows = [row for row in same_target if job.segments[row].metadata.plural is None]
        if not rows:
            continue
        odd, usual = minority(rows, lambda row: _stems(job.sources[row]))
        for row in odd:
            if not _is_abbreviation(job.sources[row], job.sources[usual]):
                other = quoted([job.sources[usual]])
                message = f"{other} at {job.place(usual)} has the same translation"
                yield Fault(row, message, source=[(0, len(job.sources[row]))])


def _stems(source: str) -> tuple[str, ...]:
    words = plain_words(without_markup(source))
    return tuple(_ENDING.sub("", word) for word in words if word not in _SMALL_WORDS)


def _is_abbreviation(source: str, other: str) -> bool:
    """Whether one only cuts the other's words short, as `Max size` does, or joins them."""
    stems, others = _stems(source), _stems(other)
    if len(stems) != len(others):
        return "".join(stems) == "".join(others)
    return all(
        one == two or (one.isalpha() and (one.startswith(two) or two.startswith(one)))
        for one, two in zip(stems, others, strict=True)
    )


CHECK = JobCheck(
    flag="same-translation",
    message="a different source has the same translation",
    find=find,
)
