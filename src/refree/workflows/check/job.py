"""Read the parts of a job, and gather the findings of its segments."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator

from refree._util.progress import without_notes
from refree.checks.job import review_job
from refree.checks.row_flags import finding_of
from refree.errors import InputError
from refree.formats.inputs import TOO_LONG
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.records import Finding, Segment
from refree.workflows.check.git import History
from refree.workflows.check.parts import Contents, Part
from refree.workflows.check.results import Entry, Problem, Unreadable
from refree.workflows.check.review import Reviewer

_UNREADABLE = ("malformed", "ragged", "undecodable")
_NOTHING_TO_CHECK = ("locked", "no-text", "not-equivalent")
_KEY_COLUMNS = ("key", "id")


class Job:
    """With a `history`, only the segments that changed are judged, in the context of their file."""

    def __init__(self, reviewer: Reviewer, history: History | None) -> None:
        self._reviewer, self._history = reviewer, history
        self._entries: list[Entry] = []
        self._segments: list[Segment] = []
        self._findings: dict[int, list[Finding]] = {}
        """For each segment that is judged, by its index."""
        self.files: set[str] = set()
        """Those that could be read."""
        self.unreadable: list[Unreadable] = []

    def __len__(self) -> int:
        return len(self._findings)

    def add(self, part: Part) -> None:
        if self._history and self._history.is_unchanged(part.files):
            return
        earlier = self._earlier_states(part)
        try:
            self._judge(part, earlier)
        except InputError as error:
            fault = _unreadable(str(error), part)
            # The translations of one malformed source all fail in the same way.
            if fault not in self.unreadable:
                self.unreadable.append(fault)
        else:
            self.files.update(part.names)

    def problems(self) -> Iterator[Problem]:
        """Yield each segment's own findings, and then those of the checks of the whole job."""
        of_job = {}
        if self._findings and self._reviewer.reads_translations:
            of_job = review_job(self._segments, self._place_of, only=self._findings)
        for index, findings in self._findings.items():
            for finding in (*findings, *of_job.get(index, ())):
                yield Problem(self._entries[index], finding)

    def _judge(self, part: Part, earlier: Counter[Hashable]) -> None:
        entries: list[Entry] = []
        segments: list[Segment] = []
        changed: dict[int, tuple[Row, Segment]] = {}
        for row, entry in self._read(part, None):
            if row.skip in _UNREADABLE:
                message = f"{row.place}: {finding_of(row.skip).message}. Correct it."
                self.unreadable.append(Unreadable(entry.file, entry.line, message))
                continue
            state = _state_of(row, entry) if earlier else None
            segment = _segment_of(row, self._reviewer.reading)
            if earlier.get(state):
                earlier[state] -= 1
            else:
                changed[len(self._entries) + len(entries)] = row, segment
            entries.append(entry)
            # A fuzzy translation is not shipped, so the others need not agree with it.
            segments.append(Segment("", "") if entry.is_fuzzy else segment)
        found = list(self._reviewer.findings(list(changed.values())))
        self._findings.update(zip(changed, found, strict=True))
        self._entries += entries
        self._segments += segments

    def _earlier_states(self, part: Part) -> Counter[Hashable]:
        """All of a file is new if it was not there, or could not be read then."""
        if self._history is None:
            return Counter()
        contents = {file: self._history.content(file) for file in part.files}
        try:
            with without_notes():
                return Counter(_state_of(row, entry) for row, entry in self._read(part, contents))
        except InputError:
            return Counter()

    def _read(self, part: Part, contents: Contents | None) -> Iterator[tuple[Row, Entry]]:
        for row in part.rows(self._reviewer, contents):
            if row.skip not in _NOTHING_TO_CHECK:
                yield row, _entry_of(row, self._reviewer.reading, part)

    def _place_of(self, index: int) -> str:
        entry = self._entries[index]
        return f"{entry.file}:{entry.line}" if entry.file else f"row {entry.line}"


def _segment_of(row: Row, reading: Reading) -> Segment:
    """A row that is too long is skipped from here on."""
    segment = reading.segment(row)
    if segment.too_long:
        row.skip = TOO_LONG
        return reading.segment(row)
    return segment


def _entry_of(row: Row, reading: Reading, part: Part) -> Entry:
    source, target = "", ""
    if row.segment is not None:
        source, target = row.segment.source, row.segment.parse or ""
    elif reading.has_text and (not row.skip or reading.has_texts(row)):
        source, target = row.text(reading.source_column), row.text(reading.target_column)
    file, sheet = row.origin.name, ""
    if row.origin.format == "xlsx":
        file, _, sheet = file.rpartition(", sheet ")
    tags = row.languages if row.languages and row.languages[1] else reading.segment(row).languages
    return Entry(
        file if part.names or row.origin.unit in ("line", "paragraph") else "",
        row.line,
        _key_of(row),
        tags[1] if tags else "",
        source,
        target,
        row.metadata.context,
        sheet,
        is_fuzzy=row.origin.format == "po" and row.fields.get("fuzzy") is True,
    )


def _key_of(row: Row) -> str:
    if row.metadata.key:
        return row.metadata.key
    value = next((row.value(name) for name in _KEY_COLUMNS if row.has(name)), None)
    return "" if value is None else str(value)


def _state_of(row: Row, entry: Entry) -> Hashable:
    """Inline codes and the syntax of placeholders can change while the texts do not."""
    return entry.identity, row.skip, row.metadata._replace(key="")


def _unreadable(message: str, part: Part) -> Unreadable:
    """Find which of the part's files an error names, and the line."""
    for name in (*part.names, *map(str, part.files)):
        if place := re.match(rf"{re.escape(name)}(?:, line (\d+)|[,: ])", message):
            return Unreadable(name, int(place[1]) if place[1] else None, message)
    name = next(iter(part.names), "")
    return Unreadable(name, None, message if name in message else f"{name}: {message}")
