"""Run checks over segments, and gather what they find into verdicts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from refree.checks.batch import Batch
from refree.checks.check import NO_CAP, Check, Fault, FineCopy
from refree.checks.glossary import Glossary
from refree.checks.verdict import Verdict
from refree.records import Excerpt, Finding, Segment, Side
from refree.text.language_tags import Tags
from refree.text.offsets import Range

_CLEAN = Verdict()
_FINE_COPY = Verdict(fine_as_copy=True)


def review(
    segments: Sequence[Segment],
    checks: Sequence[Check],
    *,
    languages: Tags | None = None,
    known_languages: Collection[str] | None = None,
    glossary: Glossary | None = None,
) -> list[Verdict]:
    """Return a verdict for each segment. Thread-safe.

    Parameters
    ----------
    languages
        The tags of the segments that have none of their own.
    known_languages
        The codes that the model's encoder knows; None if it has no encoder.
    """
    rows_by_tags = defaultdict(list)
    for row, segment in enumerate(segments):
        rows_by_tags[segment.languages or languages].append(row)
    verdicts = [_CLEAN] * len(segments)
    for tags, rows in rows_by_tags.items():
        batch = Batch([segments[row] for row in rows], tags, known_languages, glossary)
        for index, verdict in _verdicts(batch, checks):
            verdicts[rows[index]] = verdict
    return verdicts


def _verdicts(batch: Batch, checks: Sequence[Check]) -> Iterator[tuple[int, Verdict]]:
    """Yield the rows that any check reports on."""
    findings = defaultdict[int, list[Finding]](list)
    ceilings: dict[int, float] = {}
    copies, blamed = set[int](), set[int]()
    for check in checks:
        faults = defaultdict[int, list[Fault]](list)
        for found in check.find(batch):
            if check.needs_text and found.row in batch.counts.empty_rows:
                continue
            if isinstance(found, FineCopy):
                copies.add(found.row)
            else:
                faults[found.row].append(found)
        for row, of_row in faults.items():
            ceiling = min(check.ceiling if one.ceiling is None else one.ceiling for one in of_row)
            ceilings[row] = min(ceiling, ceilings.get(row, NO_CAP))
            findings[row].append(_finding(check, of_row, ceiling, batch))
        if check.blames_target:
            blamed.update(faults)
    copies -= blamed
    for row, found_in_row in findings.items():
        yield row, Verdict(tuple(found_in_row), ceilings[row], fine_as_copy=row in copies)
    for row in copies - findings.keys():
        yield row, _FINE_COPY


def _finding(check: Check, faults: Sequence[Fault], ceiling: float, batch: Batch) -> Finding:
    is_uncertain = ceiling == NO_CAP != check.ceiling
    return Finding(
        check.flag,
        "warning" if is_uncertain else check.severity,
        "; ".join(dict.fromkeys([fault.message or check.message for fault in faults])),
        _excerpts(faults, "source", batch),
        _excerpts(faults, "target", batch),
    )


def _excerpts(faults: Sequence[Fault], side: Side, batch: Batch) -> tuple[Excerpt, ...]:
    ranges = set[Range]()
    for fault in faults:
        if own := getattr(fault, side):
            ranges.update(own if fault.in_original else batch.original_ranges(fault.row, side, own))
    if not ranges:
        return ()
    text = getattr(batch.segments[faults[0].row], side)
    return tuple(Excerpt(start, end, text[start:end]) for start, end in sorted(ranges))
