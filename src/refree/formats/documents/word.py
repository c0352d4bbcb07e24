"""Read the paragraphs of a Word document, as it reads with every tracked change accepted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from refree.errors import InputError
from refree.formats.documents.passages import Kind, Paragraph
from refree.formats.office import Package, local_name
from refree.formats.streams import PathLike

# A table is taken a cell at a time, so that a long one is no larger an element than a paragraph.
_BLOCKS = ("body/p", "tr/tc", "tc/p", "sdtContent/p", "customXml/p", "hdr/p", "ftr/p")
_REMOVED = ("del", "moveFrom")
# `Fallback` repeats a text box for older readers, and `rt` is the reading above a kanji.
_NOT_TEXT = frozenset({*_REMOVED, "pPr", "rPr", "Fallback", "rt"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote")
_OFF = ("0", "false", "off")


class _WordPackage(Package):
    description = "Word document"
    extension = "docx"
    remedy_for_size = "Split it, or save it as plain text"
    units = "a paragraph or table cell"

    def old_format_error(self) -> InputError:
        return InputError(f"{self.name} is a Word 97-2003 document. Open it and save it as .docx.")


@dataclass
class _Content:
    """What one `w:p` holds."""

    pieces: list[str] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    text_boxes: list[Element] = field(default_factory=list)


def read_paragraphs(path: PathLike) -> list[Paragraph]:
    """Paragraphs with text are numbered from 1. A note follows its paragraph and has its number."""
    package = _WordPackage(path)
    with package.reporting_damage():
        return list(_Reader(package).paragraphs())


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = main = next(iter(package.related("", "officeDocument")), "")
        if not main.startswith("word/"):
            raise ValueError("it has no document part")
        # Word translates the ids of its styles, but not their names.
        self._style_names = {
            _attribute(style, "styleId"): _attribute(_child(style, "name"), "val").lower()
            for part in package.related(main, "styles")[:1]
            for style in package.elements(part, "styles/style")
        }
        self._notes = {
            (kind, _attribute(note, "id")): " ".join(text for text, _, _ in self._texts([note]))
            for kind in _NOTES
            for part in package.related(main, f"{kind}s")[:1]
            for note in package.elements(part, f"{kind}s/{kind}")
        }

    def paragraphs(self) -> Iterator[Paragraph]:
        number = 0
        for text, kind, notes in self._texts(self._package.elements(self._main, *_BLOCKS)):
            if text:
                number += 1
                yield Paragraph(text, number, kind)
            for note in notes:
                if note_text := self._notes.pop(note, "").strip():
                    yield Paragraph(note_text, max(number, 1), "footnote")
        for place, text in enumerate(dict.fromkeys(self._headers()), number + 1):
            yield Paragraph(text, place, "header")

    def _headers(self) -> Iterator[str]:
        """Yield the texts of headers and footers, except bare page numbers."""
        for kind in ("header", "footer"):
            for part in sorted(set(self._package.related(self._main, kind))):
                texts = self._texts(self._package.elements(part, *_BLOCKS))
                yield from (text for text, _, _ in texts if any(map(str.isalpha, text)))

    def _texts(
        self, blocks: Iterable[Element]
    ) -> Iterator[tuple[str, Kind, list[tuple[str, str]]]]:
        """Yield each paragraph's text and kind, and the notes that it refers to."""
        for paragraph, content, in_cell in _paragraphs(blocks):
            style_id = _attribute(_child(paragraph, "pPr", "pStyle"), "val")
            style = self._style_names.get(style_id, style_id.lower())
            # Word makes the table of contents, and its page numbers differ in a translation.
            if style.startswith(("toc ", "table of figures")) and style != "toc heading":
                continue
            kind: Kind = "cell" if in_cell else "paragraph"
            if style.startswith(("heading", "title")):
                kind = "heading"
            elif style.startswith("list") or _child(paragraph, "pPr", "numPr") is not None:
                kind = "item"
            yield "".join(content.pieces).strip(), kind, content.notes


def _paragraphs(blocks: Iterable[Element]) -> Iterator[tuple[Element, _Content, bool]]:
    """Yield each paragraph with its content and whether it is in a table. Text boxes follow it."""
    content = _Content()
    element = None
    for block in blocks:
        waiting = [block]
        while waiting:
            element = waiting.pop()
            name = local_name(element.tag)
            if name == "p":
                _gather(element, content)
                # A paragraph whose mark is deleted runs on into the next one.
                if all(_child(element, "pPr", "rPr", one) is None for one in _REMOVED):
                    yield element, content, local_name(block.tag) == "tc"
                    waiting += reversed(content.text_boxes)
                    content = _Content()
            elif name not in _NOT_TEXT:
                waiting += reversed(element)
    if element is not None and content.pieces:
        yield element, content, False


def _gather(paragraph: Element, content: _Content) -> None:
    waiting = list(reversed(paragraph))
    while waiting:
        element = waiting.pop()
        name = local_name(element.tag)
        if name == "t":
            content.pieces.append(element.text or "")
        elif name in _CHARACTERS:
            content.pieces.append(_CHARACTERS[name])
        elif name.endswith("noteReference"):
            content.notes.append((name.removesuffix("Reference"), _attribute(element, "id")))
        elif name == "txbxContent":
            content.text_boxes.append(element)
        elif name not in _NOT_TEXT and not _is_hidden(element):
            waiting += reversed(element)


def _is_hidden(run: Element) -> bool:
    switch = _child(run, "rPr", "vanish")
    return switch is not None and _attribute(switch, "val") not in _OFF


def _child(element: Element, *path: str) -> Element | None:
    for name in path:
        found = next((child for child in element if local_name(child.tag) == name), None)
        if found is None:
            return None
        element = found
    return element


def _attribute(element: Element | None, name: str) -> str:
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if local_name(key) == name), "")
