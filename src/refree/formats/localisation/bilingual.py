"""What XLIFF, TMX and PO share: the row of a segment, and its scores as text."""

from collections.abc import Iterable, Mapping
from typing import IO, Any, NamedTuple, Protocol

import orjson

from refree._util.progress import note
from refree.formats.edited_text import Damage, EditedText
from refree.formats.localisation.content import Content
from refree.formats.localisation.protected_text import without_protected_text
from refree.formats.rows import Origin, Result, Row, as_cell
from refree.scale import Scale

LOCKED, NO_TARGET, NO_TEXT = "locked", "no-target", "no-text"
NOT_EQUIVALENT = "not-equivalent"

_MAX_NOTES = 10


class EarlierScores(NamedTuple):
    """What an earlier run wrote into a file for one row."""

    texts: Mapping[str, str]
    """By field, as `as_texts` gave them."""
    contents: tuple[Content, Content] | None = None
    """The source and the target, if offsets count the characters of the file."""


class Document(Protocol):
    """A file that gets its scores in its own place."""

    def rows(self) -> Iterable[Row]: ...

    def write(self, results: Iterable[Result], stream: IO[bytes], scale: Scale) -> None: ...

    def earlier_scores(self, row: Row) -> EarlierScores: ...


def segment_row(
    origin: Origin,
    line: int,
    identifier: str,
    texts: tuple[str, str],
    tags: tuple[str, str],
    anchor: Any,
    more_fields: Mapping[str, Any] | None = None,
) -> Row:
    """`tags` name the languages, as in `pt-BR`."""
    source, target = texts
    fields = {
        "file": origin.name,
        "id": identifier,
        "source": source,
        "target": target,
        "source_language": tags[0],
        "target_language": tags[1],
        **(more_fields or {}),
    }
    row = Row(fields, origin, line, languages=tags, anchor=anchor)
    if not source.strip():
        row.skip = NO_TEXT
    elif not target:
        row.skip = NO_TARGET
    return row


def hide_protected_text(row: Row, source: Content, target: Content) -> None:
    """Keep a row's protected text from the model and the checks. Its fields stay whole."""
    if unprotected := without_protected_text(source, target):
        row.masked = {"source": unprotected.source, "target": unprotected.target}
        row.metadata = row.metadata._replace(lost_protected_text=unprotected.lost)
        if not any(map(str.isalnum, unprotected.source)):
            row.skip = LOCKED


class DamagedUnits:
    """Tells the user of each unit of a file that cannot be read."""

    def __init__(self, file: EditedText) -> None:
        self._file = file
        self._found: list[Damage] = []

    def report(self, damage: Damage) -> str:
        """Return the flag for the unit's rows."""
        self._found.append(damage)
        if damage.is_undecodable:
            flag = "undecodable"
            cause = f"bytes that are not {self._file.encoding} (--encoding names another encoding)"
        else:
            flag = "malformed"
            cause = "a character or a reference that XML does not allow"
        if len(self._found) <= _MAX_NOTES:
            note(f"{self._file.name}, line {damage.line}: a unit is not scored: it has {cause}.")
        return flag

    def finish(self, units: int) -> None:
        """Refuse a file of which no unit can be decoded, since its encoding must be another."""
        if units and sum(damage.is_undecodable for damage in self._found) >= units:
            raise self._file.encoding_error(self._found[0].line)
        if len(self._found) > _MAX_NOTES:
            note(
                f"{self._file.name}: {len(self._found):,} units could not be read, the last at "
                f"line {self._found[-1].line}."
            )


def as_texts(added: Mapping[str, Any]) -> dict[str, str]:
    """Return the added fields as text, without the empty ones."""
    cells = {name: as_cell(name, value) for name, value in added.items() if value not in (None, [])}
    return {
        name: cell if isinstance(cell, str) else orjson.dumps(cell).decode()
        for name, cell in cells.items()
    }
