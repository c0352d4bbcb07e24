"""What XLIFF, TMX and PO share: the row of a segment, and text without its inline codes."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import IO, Any, NamedTuple, Protocol

import orjson

from refree.formats.rows import Origin, Result, Row, as_cell
from refree.formats.xml_text import Node
from refree.scale import Scale
from refree.text.language_tags import language_of

LOCKED, NO_TARGET, NO_TEXT = "locked", "no-target", "no-text"

# The native code that these hold is not text.
_CODES = frozenset({"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec"})
_AROUND_TEXT = frozenset({"g", "pc", "hi"})
_MAY_PART_WORDS = frozenset({"ph", "x", "ut"})
_GAP = "\uffff"
_PARTING_GAP = re.compile(rf"(?<=[\w.!?:;,]){_GAP}+(?=\w)")
_LAYOUT = re.compile(r"[ \t\r\n]+")


class Document(Protocol):
    """A file that gets its scores in its own place."""

    def rows(self) -> Iterable[Row]: ...

    def write(self, results: Iterable[Result], stream: IO[bytes], scale: Scale) -> None: ...


class Content(NamedTuple):
    text: str
    codes: Counter[Hashable]


def content_of(node: Node | None, identify: Callable[[Node], Iterable[Hashable]]) -> Content:
    """`identify` gives the names under which a code is sought on the other side."""
    codes = Counter[Hashable]()

    def visit(child: Node | str) -> str:
        if isinstance(child, str):
            return child
        if child.get("mtype") == "x-sdl-deleted" or child.get("mq:tctype") == "del":
            return ""
        if child.name in _CODES | _AROUND_TEXT:
            codes.update(identify(child))
        if child.name in _CODES:
            return _GAP * (child.name in _MAY_PART_WORDS)
        return " " if child.name == "cp" else "".join(map(visit, child.children))

    text = _PARTING_GAP.sub(" ", visit(node) if node else "").replace(_GAP, "")
    return Content(_LAYOUT.sub(" ", text).strip(" "), codes)


def segment_row(
    origin: Origin,
    line: int,
    identifier: str,
    texts: tuple[str, str],
    codes: tuple[str, str],
    anchor: Any,
    skip: str = "",
) -> Row:
    """`codes` name the languages, as in `pt-BR`."""
    source, target = texts
    fields = {"file": origin.name, "id": identifier, "source": source, "target": target}
    fields |= {"source_language": codes[0], "target_language": codes[1]}
    skip = skip or (NO_TEXT if not source.strip() else "" if target else NO_TARGET)
    languages = language_of(codes[0]), language_of(codes[1])
    return Row(fields, origin, line, skip=skip, languages=languages, anchor=anchor)


def as_texts(added: Mapping[str, Any]) -> dict[str, str]:
    """Return the added fields as text, less the empty ones."""
    cells = {name: as_cell(name, value) for name, value in added.items() if value not in (None, [])}
    return {
        n: cell if isinstance(cell, str) else orjson.dumps(cell).decode()
        for n, cell in cells.items()
    }
