"""Make rows of subtitles, paired by time, and of documents, paired by alignment."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

from refree.formats.documents import plain_text, subtitles
from refree.formats.documents.passages import Paragraph, length_of, unwrapped
from refree.formats.rows import Opening, Origin, Row
from refree.formats.streams import PathLike, extension_of, name_of, read_lines
from refree.formats.unreadable import rows_of_readable
from refree.metadata import NO_METADATA, Metadata

if TYPE_CHECKING:
    from refree.text.alignment import Group

_MARKDOWN = ("md", "markdown", "mdx")
_WORD = ("docx", "docm", "doc")
_DIFFERENT_STRUCTURE = 2.0
_LONGEST_MEAN_PARAGRAPH = 5000

_DROPPED = Metadata(pairing_fault="missing")
_ADDED = Metadata(pairing_fault="extra")


def pair_subtitles(source: PathLike, targets: Sequence[PathLike], how: Opening) -> Iterator[Row]:
    from refree.formats.documents.cue_alignment import align_cues

    sources = subtitles.read_cues(read_lines(source, how.encoding), name_of(source))

    def rows_of(target: PathLike) -> Iterator[Row]:
        origin = Origin(name_of(target))
        cues = subtitles.read_cues(read_lines(target, how.encoding), origin.name)
        line = 1
        for ours, theirs in align_cues(sources, cues):
            line = theirs[0].line if theirs else line
            place = {
                "line": line,
                "source_line": ours[0].line if ours else None,
                "start": subtitles.timestamp((ours or theirs)[0].start),
                "end": subtitles.timestamp(max(cue.end for cue in ours or theirs)),
            }
            source_text = unwrapped(cue.text for cue in ours)
            target_text = unwrapped(cue.text for cue in theirs)
            yield _row(origin, place, source_text, target_text, len(targets) > 1)

    yield from rows_of_readable(targets, rows_of)


def pair_documents(source: PathLike, targets: Sequence[PathLike], how: Opening) -> Iterator[Row]:
    from refree.formats.documents.paragraph_alignment import align_paragraphs

    paragraphs = _read_paragraphs(source, how)
    source_unit = _unit(source, how)

    def rows_of(target: PathLike) -> Iterator[Row]:
        origin = Origin(name_of(target), unit=_unit(target, how))
        sources, translations = paragraphs, _read_paragraphs(target, how)
        separator = "\n\n"
        if _needs_sentences(sources, translations):
            sources, translations, separator = _sentences(sources), _sentences(translations), " "
        groups = align_paragraphs(sources, translations)
        number = 1
        for ours, theirs in _without_code(groups, sources, translations):
            number = theirs[0].place if theirs else number
            place = {origin.unit: number, f"source_{source_unit}": ours[0].place if ours else None}
            source_text = separator.join(one.text for one in ours)
            target_text = separator.join(one.text for one in theirs)
            yield _row(origin, place, source_text, target_text, len(targets) > 1)

    yield from rows_of_readable(targets, rows_of)


def _row(origin: Origin, place: dict[str, Any], source: str, target: str, is_system: bool) -> Row:
    fields = {"file": origin.name, **place, "source": source, "target": target}
    if is_system:
        fields["system"] = origin.name
    metadata = NO_METADATA
    if not (source and target):
        metadata = _DROPPED if source else _ADDED
    return Row(fields, origin, place[origin.unit], metadata=metadata)


def _format_of(path: PathLike, how: Opening) -> str:
    """A translation may be in another format than its source."""
    extension = extension_of(path)
    if extension == "txt" and how.format in _WORD:
        return "text"
    return extension if extension in (*_MARKDOWN, *_WORD) else how.format or "text"


def _unit(path: PathLike, how: Opening) -> str:
    return "paragraph" if _format_of(path, how) in _WORD else "line"


def _read_paragraphs(path: PathLike, how: Opening) -> list[Paragraph]:
    format = _format_of(path, how)
    if format in _WORD:
        from refree.formats.documents import word

        return word.read_paragraphs(path)
    lines = read_lines(path, how.encoding)
    if format in _MARKDOWN:
        from refree.formats.documents import markdown

        return [one for one in markdown.read_paragraphs(lines, name_of(path)) if one.text]
    return plain_text.read_paragraphs(lines)


def _needs_sentences(sources: Sequence[Paragraph], targets: Sequence[Paragraph]) -> bool:
    """Tell whether a document has lost its paragraph breaks, or never had any."""
    if not (sources and targets):
        return False
    few, many = sorted((sources, targets), key=len)
    long, short = (fmean(length_of(one.text) for one in side) for side in (few, many))
    is_restructured = min(len(many) / len(few), long / short) > _DIFFERENT_STRUCTURE
    return is_restructured or long > _LONGEST_MEAN_PARAGRAPH


def _sentences(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    from refree.text.sentences import sentences

    found = []
    for paragraph in paragraphs:
        text = paragraph.text
        ranges = [(0, len(text))] if paragraph.kind == "code" else sentences(text)
        found += [paragraph._replace(text=text[start:end]) for start, end in ranges]
    return found


def _without_code(
    groups: Iterable["Group"], sources: Sequence[Paragraph], targets: Sequence[Paragraph]
) -> Iterator[tuple[list[Paragraph], list[Paragraph]]]:
    """Code helps to align. It is not judged, except that a block with no counterpart is named."""
    for top, bottom, left, right in groups:
        ours, our_code = _text_and_code(sources[top:bottom])
        theirs, their_code = _text_and_code(targets[left:right])
        if ours or theirs:
            yield ours, theirs
        if bool(our_code) != bool(their_code):
            yield our_code, their_code


def _text_and_code(paragraphs: Sequence[Paragraph]) -> tuple[list[Paragraph], list[Paragraph]]:
    text = [one for one in paragraphs if one.kind != "code"]
    return text, [one for one in paragraphs if one.kind == "code"]


PAIRINGS = {
    **dict.fromkeys(("srt", "vtt"), pair_subtitles),
    **dict.fromkeys((*_MARKDOWN, *_WORD, "text"), pair_documents),
}
