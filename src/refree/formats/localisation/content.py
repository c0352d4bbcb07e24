"""The text of a source or a target without its inline codes, and its place in the file."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from refree.formats.estimate_fields import FIELDS
from refree.formats.localisation.inline_codes import Spacing, spacing_of_code, spacing_of_element
from refree.formats.xml_text import Node
from refree.metadata import InlineCode, Role
from refree.records import Sentence, Span

# What these hold is native code, not text.
_STANDALONE_CODES = frozenset({"ph", "x", "ut"})
_CLOSING_CODES = frozenset({"ept", "ex", "ec"})
_CODES = _STANDALONE_CODES | _CLOSING_CODES | {"bpt", "bx", "sc", "it"}
_CODES_AROUND_TEXT = frozenset({"g", "pc", "hi"})
_PROTECTED_TYPES = ("protected", "x-protected")

# These stand for codes until white space is settled. XML cannot hold either character.
_BREAK = "\ufffe"
_POSSIBLE_BREAK = "\uffff"
_BREAKS = re.compile(f"[{_BREAK}{_POSSIBLE_BREAK}]+")
_ANY_SPACE = f"[ \t\r\n{_BREAK}{_POSSIBLE_BREAK}]"
_SPACE_TO_COLLAPSE = re.compile(rf"{_ANY_SPACE}(?:{_ANY_SPACE}+|(?<! )|(?<=^ )|\Z)")
_BETWEEN_WORDS = re.compile(rf"(?<=[\w.!?:;,]){_POSSIBLE_BREAK}++\w")
_CODE_POINT = re.compile("0*(?:10|[0-9A-Fa-f])?[0-9A-Fa-f]{1,4}")


class _Piece(NamedTuple):
    text: str
    offset: int | None
    """In the element's text; None for what stands for a code, and is not there."""
    is_protected: bool


@dataclass
class Content:
    """A source or a target.

    An offset in the file counts the characters of the element's string value in XPath: all the text
    in it, with its native code and white space.
    """

    text: str
    codes: tuple[InlineCode, ...]
    _element: Node | None
    _pieces: Sequence[_Piece]
    _spaces: re.Pattern[str]

    def range_in_file(self, start: int, end: int) -> tuple[int, int]:
        """Return where `text[start:end]` is in the file, with any native code inside it."""
        offsets = [offset for offset, _ in self._characters[start:end] if offset is not None]
        if offsets:
            return offsets[0], offsets[-1] + 1
        earlier = (offset for offset, _ in reversed(self._characters[:start]) if offset is not None)
        place = next(earlier, -1) + 1
        return place, place

    def span_in_file(self, span: Span) -> Span:
        start, end = self.range_in_file(span.start, span.end)
        return replace(span, start=start, end=end, text=self._text_in_file[start:end])

    def range_in_text(self, start: int, end: int) -> tuple[int, int]:
        """Undo `range_in_file`."""
        places = range(len(self.text))
        first = bisect_right(places, start, key=lambda n: self.range_in_file(n, n + 1)[1])
        return first, bisect_left(places, end, first, key=lambda n: self.range_in_file(n, n + 1)[0])

    def span_in_text(self, span: Span) -> Span:
        start, end = self.range_in_text(span.start, span.end)
        return replace(span, start=start, end=end, text=self.text[start:end])

    def protected_ranges(self) -> list[tuple[int, int]]:
        """Return the parts of `text` that are not to be translated."""
        if not any(piece.is_protected for piece in self._pieces):
            return []
        ranges, start = [], 0
        for is_protected, run in groupby(self._characters, key=lambda character: character[1]):
            end = start + len(list(run))
            if is_protected and self.text[start:end].strip():
                ranges.append((start, end))
            start = end
        return ranges

    @cached_property
    def _text_in_file(self) -> str:
        return self._element.text() if self._element else ""

    @cached_property
    def _characters(self) -> list[tuple[int | None, bool]]:
        """For each character of `text`, its offset in the file and whether it is protected."""
        unsettled = [
            (None if offset is None else offset + index, is_protected)
            for text, offset, is_protected in self._pieces
            for index in range(len(text))
        ]
        characters, done = [], 0
        for run in self._spaces.finditer("".join(piece.text for piece in self._pieces)):
            characters += unsettled[done : run.start() + len(_settled(run))]
            done = run.end()
        return characters + unsettled[done:]


def with_offsets_in_file(
    added: Mapping[str, Any], source: Content, target: Content
) -> Mapping[str, Any]:
    """Return the added fields, with offsets in the file for those in the scored text."""
    return _moved(added, source, target, Content.range_in_file, Content.span_in_file)


def with_offsets_in_text(
    added: Mapping[str, Any], source: Content, target: Content
) -> Mapping[str, Any]:
    """Undo `with_offsets_in_file`."""
    return _moved(added, source, target, Content.range_in_text, Content.span_in_text)


def _moved(
    added: Mapping[str, Any],
    source: Content,
    target: Content,
    move_range: Callable[[Content, int, int], tuple[int, int]],
    move_span: Callable[[Content, Span], Span],
) -> Mapping[str, Any]:
    def move(record: Span | Sentence, side: str | None) -> Span | Sentence:
        if isinstance(record, Span):
            return move_span(source if side == "source" else target, record)
        return Sentence(
            *move_range(source, record.source_start, record.source_end),
            *move_range(target, record.target_start, record.target_end),
            score=record.score,
            risk=record.risk,
        )

    moved = {
        field.name: [move(record, field.side) for record in added[field.name]]
        for field in FIELDS
        if field.kind == "records" and added.get(field.name)
    }
    return {**added, **moved}


class ContentReader:
    """Reads one side of a unit in order, since a code or a marker may end in a later segment."""

    def __init__(
        self,
        identify: Callable[[Node], str],
        native_codes: Mapping[str, str],
        *,
        is_protected: bool = False,
    ) -> None:
        """`identify` gives the id under which a code is sought on the other side."""
        self._identify = identify
        self._native_codes = native_codes
        self._open_codes: dict[str, Spacing] = {}
        # Whether each open marker protects its text. The innermost, which is the last, decides.
        self._open_markers: dict[Hashable, bool] = {None: is_protected}
        self._pieces: list[_Piece] = []
        self._codes: list[InlineCode] = []
        self._length = 0
        self._offset = 0

    def read(self, element: Node | None) -> Content:
        self._pieces, self._codes = [], []
        self._length = self._offset = 0
        spaces = _SPACE_TO_COLLAPSE
        if element:
            self._read_children(element)
            if element.inherited("xml:space") == "preserve":
                spaces = _BREAKS
        unsettled = "".join([piece.text for piece in self._pieces])
        codes = tuple(_with_settled_offsets(self._codes, unsettled, spaces)) if self._codes else ()
        return Content(spaces.sub(_settled, unsettled), codes, element, self._pieces, spaces)

    def _read_children(self, element: Node) -> None:
        for child in element.children:
            if isinstance(child, str):
                self._add(child, self._offset)
                self._offset += len(child)
            elif child.name in _CODES:
                self._read_code(child)
            elif child.name == "cp":
                self._add(_character_of(child.get("hex")))
            elif child.name == "sm":
                self._open_marker(child.get("id"), child)
            elif child.name == "em":
                self._open_markers.pop(child.get("startRef"), None)
            elif child.get("mtype") == "x-sdl-deleted" or child.get("mq:tctype") == "del":
                self._offset += len(child.text())
            else:
                self._read_around_text(child)

    def _read_code(self, code: Node) -> None:
        self._add_code(code, _role_of(code), self._native_code(code))
        spacing = spacing_of_code(code, self._native_codes)
        pair = code.get("startRef") or code.get("rid") or code.get("i") or code.get("id")
        if code.name in _CLOSING_CODES:
            if self._open_codes.pop(pair, None) is Spacing.BREAK:
                spacing = Spacing.BREAK
        elif code.name not in _STANDALONE_CODES:
            self._open_codes[pair] = spacing
        self._add_spacing(spacing, is_standalone=code.name in _STANDALONE_CODES)
        self._offset += len(code.text())

    def _read_around_text(self, element: Node) -> None:
        """Read a paired code, a marker, or HTML that a tool wrote in without escaping it."""
        if element.name in _CODES_AROUND_TEXT:
            spacing = spacing_of_code(element, self._native_codes)
            native = self._native_code(element)
        else:
            spacing = spacing_of_element(element.name)
            native = f"<{element.tag}>"
        is_code = not _is_annotation(element)
        if is_code:
            self._add_code(element, "open", native)
        self._add_spacing(spacing, is_standalone=element.name == "img")
        self._open_marker(element, element)
        self._read_children(element)
        self._open_markers.pop(element, None)
        if is_code:
            self._add_code(element, "close", "")
        self._add_spacing(spacing, is_standalone=False)

    def _native_code(self, code: Node) -> str:
        """Text in a `sub` is translated, so a code that has one may differ between the sides."""
        own = "" if code.name in _CODES_AROUND_TEXT or code.first("sub") else code.text()
        reference = code.get("dataRef") or code.get("dataRefStart") or code.get("id")
        return own or self._native_codes.get(reference, "")

    def _add_code(self, code: Node, role: Role, native: str) -> None:
        is_raw_html = code.name not in _CODES and code.name not in _CODES_AROUND_TEXT
        identifier = code.name.lower() if is_raw_html else self._identify(code)
        self._codes.append(InlineCode(identifier, role, native, self._length))

    def _open_marker(self, key: Hashable, marker: Node) -> None:
        if marker.get("mtype", marker.get("type")) in _PROTECTED_TYPES:
            self._open_markers[key] = True
        elif "translate" in marker.attributes:
            self._open_markers[key] = marker.get("translate") == "no"

    def _add_spacing(self, spacing: Spacing, *, is_standalone: bool) -> None:
        if spacing is Spacing.BREAK:
            self._add(_BREAK)
        elif spacing is Spacing.UNKNOWN and is_standalone:
            self._add(_POSSIBLE_BREAK)

    def _add(self, text: str, offset: int | None = None) -> None:
        self._pieces.append(_Piece(text, offset, next(reversed(self._open_markers.values()))))
        self._length += len(text)


def _role_of(code: Node) -> Role:
    if code.name in _CLOSING_CODES:
        return "close"
    # The other end of an isolated code is in another unit, so it pairs with nothing here.
    is_alone = code.name in _STANDALONE_CODES or code.name == "it"
    return "standalone" if is_alone else "open"


def _is_annotation(element: Node) -> bool:
    """Tools add these to one side, to note terms, comments and revisions."""
    return element.name == "mrk" or (element.name == "hi" and not element.get("x"))


def _with_settled_offsets(
    codes: Sequence[InlineCode], unsettled: str, spaces: re.Pattern[str]
) -> Iterator[InlineCode]:
    runs = spaces.finditer(unsettled)
    run, removed = next(runs, None), 0
    for code in codes:
        while run and run.end() <= code.offset:
            removed += len(run[0]) - len(_settled(run))
            run = next(runs, None)
        offset = min(code.offset, run.start() + len(_settled(run))) if run else code.offset
        yield code._replace(offset=offset - removed)


def _settled(run: re.Match[str]) -> str:
    """Return the one space, or nothing, that stands for a run of white space and codes."""
    text, start, end = run.string, run.start(), run.end()
    if start == 0 or end == len(text):
        return ""
    if run.re is _BREAKS and (text[start - 1].isspace() or text[end].isspace()):
        return ""
    if run[0].strip(_POSSIBLE_BREAK) or _BETWEEN_WORDS.match(text, start):
        return " "
    return ""


def _character_of(code_point: str) -> str:
    """XLIFF's `cp` is meant for control characters, which are read as spaces."""
    if _CODE_POINT.fullmatch(code_point) and chr(int(code_point, 16)).isprintable():
        return chr(int(code_point, 16))
    return _BREAK
