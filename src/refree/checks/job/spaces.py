"""White space at the start or the end of one side only."""

from collections.abc import Iterator

from refree.checks.check import Fault
from refree.checks.job.check import Job, JobCheck
from refree.checks.shared.scripts import is_unspaced

# French puts a space before these, also at the start of a text.
_AFTER_A_SPACE = tuple(":;?!%»")


def find(job: Job) -> Iterator[Fault]:
    for row, (source, target) in enumerate(zip(job.sources, job.targets, strict=True)):
        if source.strip() == source and target.strip() == target:
            continue
        metadata = job.segments[row].metadata
        # The texts leave out inline codes, so their ends may not be the segment's.
        if metadata.source_codes or metadata.target_codes:
            continue
        faults = [
            fault for at_end in (False, True) if (fault := _fault(row, source, target, at_end))
        ]
        if faults:
            yield Fault(
                row,
                "; ".join(fault.message for fault in faults),
                [place for fault in faults for place in fault.source],
                [place for fault in faults for place in fault.target],
            )


def _fault(row: int, source: str, target: str, at_end: bool) -> Fault | None:
    expected, found = _margin(source, at_end), _margin(target, at_end)
    lost, added = _name(source[slice(*expected)]), _name(target[slice(*found)])
    if lost == added:
        return None
    edge = target.strip()[-1 if at_end else 0]
    if lost == "space" and not added and is_unspaced(edge):
        return None
    if added == "space" and not lost:
        is_spaced_anyway = is_unspaced(source.strip()[-1 if at_end else 0])
        if is_spaced_anyway or (not at_end and edge in _AFTER_A_SPACE):
            return None
    side = "trailing" if at_end else "leading"
    if lost and added:
        return Fault(row, f"the {side} {lost} became a {added}", [expected], [found])
    if lost:
        return Fault(row, f"the target lacks the source's {side} {lost}", source=[expected])
    return Fault(row, f"the target adds a {side} {added}", target=[found])


def _margin(text: str, at_end: bool) -> tuple[int, int]:
    return (len(text.rstrip()), len(text)) if at_end else (0, len(text) - len(text.lstrip()))


def _name(margin: str) -> str:
    if "\n" in margin:
        return "line break"
    return "space" if margin else ""


CHECK = JobCheck(flag="spaces", message="leading or trailing space differs", find=find)
