"""Read XML so that it can be written back with a few edits, and every other byte as it was."""

import re
from collections.abc import Collection, Iterator, Mapping
from xml.parsers import expat
from xml.parsers.expat import errors
from xml.sax.saxutils import quoteattr

from refree.errors import InputError
from refree.formats.edited_text import (
    ELEMENT_LIMIT,
    Damage,
    EditedText,
    encoding_by_first_character,
)
from refree.formats.xml_nodes import Node, NodeParser

__all__ = ["Node", "XmlText", "written"]

# A declaration that reads as ASCII cannot be in UTF-16, though many tools write that it is.
_DECLARED = re.compile(rb"""<\?xml[^>]{0,200}encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_START_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_TAG_NAME = re.compile(rb"<([\w:.-]+)")
_ATTRIBUTE = re.compile(rb"""\s++([^\s=]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")
_FIRST_CHUNK_BYTES = 1 << 12
_LARGEST_CHUNK_BYTES = 1 << 20

_CHARACTER_ERRORS = {
    errors.codes[errors.XML_ERROR_INVALID_TOKEN],
    errors.codes[errors.XML_ERROR_BAD_CHAR_REF],
    errors.codes[errors.XML_ERROR_UNDEFINED_ENTITY],
}
_ILLEGAL_CHARACTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CHARACTER_REFERENCE = re.compile(r"&#(?:x0*([0-9a-fA-F]{1,6})|0*([0-9]{1,7}));")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)")
_BARE_LESS_THAN = re.compile(r"<(?![^\W\d]|[/!?])")


class XmlText(EditedText):
    """No entity is expanded, and nothing outside the file is read."""

    def __init__(self, data: bytes, name: str, encoding: str | None = None) -> None:
        super().__init__(data, name, _encoding_of(data, encoding))
        self.names_seen: Collection[str] = ()
        """The names of the elements and attributes that `elements` has passed."""

    def elements(
        self, roots: Collection[str], names: Collection[str], *, lenient: bool = False
    ) -> Iterator[Node]:
        """Yield the named elements once they are whole. Their ancestors get no children.

        If `lenient`, one with a character that XML forbids has its `damage` set, and is no error.
        """
        parser = NodeParser(self, roots, names)
        self.names_seen = parser.names_seen
        position = unfinished = 0
        size = _FIRST_CHUNK_BYTES
        while position <= len(self.data):
            end = min(position + size, unfinished + ELEMENT_LIMIT)
            try:
                parser.feed(self.data[position:end], is_last=end > len(self.data))
            except expat.ExpatError as error:
                refusal = self._refusal(parser, error)
                resumed = None
                if lenient and error.code in _CHARACTER_ERRORS:
                    resumed = self._read_repaired(parser, names)
                if resumed is None:
                    raise refusal from error
                # The rest of a chunk is wasted, so chunks stay small where errors are frequent.
                position, size = resumed, _FIRST_CHUNK_BYTES
            else:
                position, size = end, min(2 * size, _LARGEST_CHUNK_BYTES)
            # An element is held in memory, and expat scans an unfinished tag again for each chunk.
            unfinished = parser.current.start if parser.current else max(unfinished, parser.offset)
            if position - unfinished >= ELEMENT_LIMIT:
                raise self._too_long(parser)
            yield from parser.finished
            parser.finished.clear()

    def opening_end(self, node: Node) -> int:
        found = _START_TAG.match(self.data, node.start)
        assert found
        return found.end()

    def is_empty_tag(self, node: Node) -> bool:
        return self.data.endswith(b"/>", 0, self.opening_end(node))

    def end(self, node: Node) -> int:
        if self.is_empty_tag(node):
            return self.opening_end(node)
        return self.data.index(b">", node.closing) + 1

    def attributes_end(self, node: Node) -> int:
        """Return where more attributes can be inserted."""
        end = self.opening_end(node)
        return end - 2 if self.data.endswith(b"/>", 0, end) else end - 1

    def add_attributes(self, node: Node, attributes: Mapping[str, str]) -> None:
        self.insert(self.attributes_end(node), written(attributes))

    def remove(self, node: Node) -> None:
        self.replace(node.start, self.end(node))

    def remove_attributes(self, node: Node, names: Collection[str]) -> None:
        for found in _ATTRIBUTE.finditer(self.data, node.start, self.opening_end(node)):
            if found[1].decode() in names:
                self.replace(*found.span())

    def _too_long(self, parser: NodeParser) -> InputError:
        if parser.current:
            return self.limit_error(parser.current.line, f"a <{parser.current.name}>")
        return self.limit_error(parser.line, "a tag or a comment")

    def _refusal(self, parser: NodeParser, error: expat.ExpatError) -> InputError:
        if self._is_undecodable_at(parser.offset):
            return self.encoding_error(parser.line)
        cause = expat.ErrorString(error.code)
        return self.error(parser.line, f"not well-formed XML: {cause}. Fix it, or export it again")

    def _is_undecodable_at(self, offset: int) -> bool:
        longest_character = 4
        return self.first_undecodable(offset, offset + longest_character) == offset

    def _read_repaired(self, parser: NodeParser, names: Collection[str]) -> int | None:
        """Parse a repaired copy of the named element that has the error, and return its end.

        Return None if the error is in no such element, or if its tags are broken too.
        """
        fault = parser.offset
        damage = Damage(parser.line, self._is_undecodable_at(fault))
        if parser.current:
            start, line = parser.current.start, parser.current.line
        else:
            # The error may be in the element's own start tag, or be reported at its beginning.
            is_at_tag = _TAG_NAME.match(self.data, fault)
            start = fault if is_at_tag else max(self.data.rfind(b"<", 0, fault), 0)
            line = parser.line - self.data.count(b"\n", start, fault)
        end = self._end_of_unparsed(start, names)
        if end is None or end <= fault:
            return None
        count = len(parser.finished)
        parser.restart(start, line)
        try:
            parser.feed(_repaired(self.data[start:end]), in_place_of=end - start)
        except expat.ExpatError:
            return None
        if parser.current or len(parser.finished) != count + 1:
            return None
        parser.finished[-1].damage = damage
        return end

    def _end_of_unparsed(self, start: int, names: Collection[str]) -> int | None:
        """Find the end of a named element by its tags alone."""
        tag = _TAG_NAME.match(self.data, start)
        if tag is None or tag[1].decode().rpartition(":")[2] not in names:
            return None
        last = start + ELEMENT_LIMIT
        opening = _START_TAG.match(self.data, start, last)
        if opening and opening[0].endswith(b"/>"):
            return opening.end()
        closing = re.compile(rb"</%b\s*+>" % re.escape(tag[1])).search(self.data, start, last)
        return closing.end() if closing else None


def written(attributes: Mapping[str, str]) -> str:
    """Return attributes as they stand in a tag, each after a space."""
    return "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())


def _encoding_of(data: bytes, given: str | None) -> str:
    """Follow appendix F of the XML specification, with the user's word before the declaration."""
    if by_mark := encoding_by_first_character(data):
        return by_mark
    by_first_tag = encoding_by_first_character(data, "<")
    if by_first_tag and by_first_tag != "utf-8":
        return by_first_tag
    declared = _DECLARED.match(data)
    return given or (declared[1].decode() if declared else "utf-8")


def _repaired(element: bytes) -> bytes:
    """Put U+FFFD for what XML forbids, and escape each & or < that starts no markup."""
    text = _BARE_LESS_THAN.sub("&lt;", element.decode(errors="replace"))
    text = _CHARACTER_REFERENCE.sub(_character, text)
    return _ILLEGAL_CHARACTER.sub("\ufffd", _BARE_AMPERSAND.sub("&amp;", text)).encode()


def _character(reference: re.Match[str]) -> str:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    if code > 0x10FFFF:
        return "\ufffd"
    # A line break would shift the line numbers of all that follows.
    replacements = {"<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;", "\n": " ", "\r": " "}
    return replacements.get(chr(code), chr(code))
