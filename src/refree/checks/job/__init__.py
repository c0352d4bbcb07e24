"""Checks that read a whole job. They give warnings, and never change a score.

Most compare rows with each other. `spaces` and `punctuation` read one row, but are cosmetic, and
would bury the other flags of a crawled corpus if every estimate had them.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from importlib import import_module

from refree.checks.job.check import Job, JobCheck
from refree.records import Excerpt, Finding, Segment
from refree.text.language_tags import Tags
from refree.text.offsets import Range

# A row's findings come in this order.
_MODULES = (
    "inconsistent_translation",
    "same_translation",
    "inconsistent_term",
    "mixed_address",
    "spaces",
    "punctuation",
)

JOB_CHECKS: tuple[JobCheck, ...] = tuple(
    import_module(f"{__name__}.{name}").CHECK for name in _MODULES
)

JOB_FLAGS = {check.flag: check.message for check in JOB_CHECKS}


def review_job(
    segments: Sequence[Segment],
    place_of: Callable[[int], str],
    *,
    checks: Sequence[JobCheck] = JOB_CHECKS,
    languages: Tags | None = None,
    only: Container[int] | None = None,
) -> dict[int, tuple[Finding, ...]]:
    """Return the findings of the segments that have any, by their index.

    Parameters
    ----------
    place_of
        Names the segment at an index, as in `de.po:12`, for the messages of other segments.
    languages
        The tags of the segments that have none of their own.
    only
        The indexes to report on, if not all. The other segments still serve for comparison.
    """
    indexes_by_tags = defaultdict(list)
    for index, segment in enumerate(segments):
        if segment.source.strip() and segment.target.strip():
            indexes_by_tags[segment.languages or languages].append(index)
    findings = defaultdict[int, list[Finding]](list)
    for tags, indexes in indexes_by_tags.items():
        wanted = None
        if only is not None:
            wanted = [row for row, index in enumerate(indexes) if index in only]
        job = Job([segments[index] for index in indexes], tags, indexes, place_of, wanted)
        for check in checks:
            for fault in check.find(job):
                segment = job.segments[fault.row]
                places = (
                    _excerpts(segment.source, fault.source),
                    _excerpts(segment.target, fault.target),
                )
                finding = Finding(check.flag, check.severity, fault.message, *places)
                findings[indexes[fault.row]].append(finding)
    return {
        index: tuple(findings[index]) for index in sorted(findings) if only is None or index in only
    }


def _excerpts(text: str, ranges: Sequence[Range]) -> tuple[Excerpt, ...]:
    return tuple(Excerpt(start, end, text[start:end]) for start, end in ranges)
