"""XLIFF 1.2 and 2.x, with the conventions of Trados, memoQ and Phrase."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from refree.formats.format import document_format
from refree.formats.localisation.bilingual import (
    LOCKED,
    NO_TARGET,
    NOT_EQUIVALENT,
    DamagedUnits,
    EarlierScores,
    hide_protected_text,
    segment_row,
)
from refree.formats.localisation.xliff_scores import ScoreWriter, scores_of
from refree.formats.localisation.xliff_units import (
    UnitSegment,
    segments_of_version_1,
    segments_of_version_2,
)
from refree.formats.rows import Opening, Origin, Result, Row
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.formats.xml_text import Node, XmlText
from refree.metadata import InlineCode, Metadata, Syntax
from refree.scale import Scale

_NOT_STARTED = ("new", "needs-translation", "needs-l10n", "initial")
_LANGUAGE_ATTRIBUTES = {
    "trans-unit": ("source-language", "target-language"),
    "unit": ("srcLang", "trgLang"),
}
_SYNTAXES_OF_DATATYPE: dict[str, tuple[Syntax, ...]] = {
    "c": ("c",),
    "cpp": ("c",),
    "csharp": ("dotnet",),
    "resx": ("dotnet",),
    "x-android-res": ("java-printf",),
}


class Xliff:
    def __init__(self, path: PathLike, needed: Sequence[str], how: Opening) -> None:
        self._xml = XmlText(read_bytes(path), name_of(path), how.encoding)
        self._origin = Origin(self._xml.name, "xlf", document=self)
        self._scores = ScoreWriter(self._xml)

    def rows(self) -> Iterator[Row]:
        damaged = DamagedUnits(self._xml)
        # Trados defines each inline code once, as a `tag` in the header.
        native_codes: dict[str, str] = {}
        count = 0
        for element in self._xml.elements(["xliff"], ["trans-unit", "unit", "tag"], lenient=True):
            if element.name == "tag":
                code = element.first("bpt") or element.first("ph") or element.first("st")
                native_codes[element.get("id")] = code.text() if code else ""
                continue
            count += 1
            if element.name == "unit":
                segments = segments_of_version_2(element)
            else:
                segments = segments_of_version_1(element, native_codes)
            rows = list(self._rows_of(element, segments))
            if element.damage:
                flag = damaged.report(element.damage)
                for row in rows:
                    row.skip = flag
            else:
                self._scores.remove_earlier(element, segments)
            yield from rows
        damaged.finish(count)

    def write(self, results: Iterable[Result], stream: IO[bytes], scale: Scale) -> None:
        self._scores.add(results, scale)
        self._xml.write(stream)

    def earlier_scores(self, row: Row) -> EarlierScores:
        unit, segment = row.anchor
        return EarlierScores(scores_of(unit, segment), (segment.source, segment.target))

    def _rows_of(self, unit: Node, segments: list[UnitSegment]) -> Iterator[Row]:
        source_attribute, target_attribute = _LANGUAGE_ATTRIBUTES[unit.name]
        metadata = _metadata_of(unit, is_whole=len(segments) == 1)
        excused = _excused_codes(segments)
        for segment in segments:
            source, target = segment.source, segment.target
            row = segment_row(
                self._origin,
                (segment.source_element or unit).line,
                "/".join(filter(None, (unit.get("id"), segment.identifier))),
                (source.text, target.text),
                (
                    unit.inherited(source_attribute) or _language(segment.source_element),
                    unit.inherited(target_attribute) or _language(segment.target_element),
                ),
                (unit, segment),
            )
            row.metadata = metadata
            if source.codes or target.codes:
                row.metadata = metadata._replace(
                    source_codes=_without(source.codes, excused),
                    target_codes=_without(target.codes, excused),
                )
            row.skip = _reason_to_skip(segment) or row.skip
            if not segment.is_locked:
                hide_protected_text(row, source, target)
            yield row


def _metadata_of(unit: Node, *, is_whole: bool) -> Metadata:
    """`maxwidth` limits the whole unit, and counts pixels unless `size-unit` says otherwise."""
    limit = unit.inherited("maxwidth").strip()
    has_limit = is_whole and limit.isdecimal() and len(limit) < 10
    return Metadata(
        key=unit.get("resname") or unit.get("name") or unit.get("id"),
        syntaxes=_SYNTAXES_OF_DATATYPE.get(unit.inherited("datatype"), ()),
        max_length=int(limit) if has_limit and unit.inherited("size-unit") == "char" else None,
    )


def _excused_codes(segments: list[UnitSegment]) -> set[str]:
    """Return the ids of codes that moved into another segment, or are declared to be copies."""
    excused = {
        code.get("id")
        for segment in segments
        if segment.target.codes and segment.target_element
        for code in segment.target_element.within("ph", "pc", "sc")
        if code.get("copyOf")
    }
    if len(segments) > 1:
        in_source = Counter(code.id for segment in segments for code in segment.source.codes)
        in_target = Counter(code.id for segment in segments for code in segment.target.codes)
        for segment in segments:
            own_source = Counter(code.id for code in segment.source.codes)
            own_target = Counter(code.id for code in segment.target.codes)
            differing = (own_source - own_target) + (own_target - own_source)
            excused.update(name for name in differing if in_source[name] == in_target[name])
    return excused


def _without(codes: tuple[InlineCode, ...], ids: set[str]) -> tuple[InlineCode, ...]:
    return tuple(code for code in codes if code.id not in ids) if ids else codes


def _language(element: Node | None) -> str:
    return element.inherited("xml:lang") if element else ""


def _reason_to_skip(segment: UnitSegment) -> str:
    if segment.is_locked:
        return LOCKED
    is_copy = segment.source.text and segment.target.text == segment.source.text
    if is_copy and segment.state in _NOT_STARTED:
        return NO_TARGET
    if segment.target_element and segment.target_element.inherited("equiv-trans") == "no":
        return NOT_EQUIVALENT
    return ""


FORMATS = dict.fromkeys(("xlf", "xliff", "sdlxliff", "mqxliff", "mxliff"), document_format(Xliff))
