"""Read XML so that it can be written back with a few edits, and every other byte as it was."""

import codecs
import html
import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

from refree.errors import InputError
from refree.formats.streams import decoded

_DECLARED = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_START_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(rb"""\s++([^\s=]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")
_MOST_DEPTH = 200
_CHUNK_BYTES = 1 << 20


@dataclass(slots=True, eq=False)
class Node:
    tag: str
    attributes: dict[str, str]
    parent: "Node | None"
    line: int
    start: int
    closing: int = 0
    """Where its end tag begins, in bytes."""
    children: "list[Node | str]" = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    @property
    def prefix(self) -> str:
        """With its colon, if there is one."""
        return self.tag.removesuffix(self.name)

    def get(self, name: str, default: str = "") -> str:
        return self.attributes.get(name, default)

    def named(self, *names: str) -> "list[Node]":
        return [child for child in self.children if isinstance(child, Node) and child.name in names]

    def first(self, name: str) -> "Node | None":
        return next(iter(self.named(name)), None)

    def within(self, *names: str) -> "Iterator[Node]":
        for child in self.children:
            if isinstance(child, Node):
                yield from [child] * (child.name in names)
                yield from child.within(*names)

    def lineage(self) -> "Iterator[Node]":
        """Yield itself and its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def inherited(self, name: str) -> str:
        return next((node.get(name) for node in self.lineage() if name in node.attributes), "")

    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text() for child in self.children)


class XmlText:
    """No entity is expanded, and nothing outside the file is read."""

    def __init__(self, data: bytes, name: str, encoding: str | None = None) -> None:
        found, declared = str(json.detect_encoding(data)), _DECLARED.match(data)
        if found in ("utf-16", "utf-32"):
            # With the byte order named, the mark stays in the text and is written back.
            found += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
        elif found == "utf-8" and (
            encoding or (declared and not declared[1].lower().startswith(b"utf"))
        ):
            found = encoding or (declared and declared[1].decode()) or found
        self.name, self._encoding = name, found.removesuffix("-sig")
        self.data = decoded(data, self._encoding, name).encode()
        self._edits: list[tuple[int, int, bytes]] = []

    def elements(self, roots: Collection[str], names: Collection[str]) -> Iterator[Node]:
        """Yield the named elements once they are whole. Their ancestors get no children."""
        parser, opened, whole = expat.ParserCreate("utf-8"), list[Node](), list[Node]()
        inside = 0

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal inside
            node = Node(
                tag,
                attributes,
                opened[-1] if opened else None,
                parser.CurrentLineNumber,
                parser.CurrentByteIndex,
            )
            if not opened and node.name not in roots:
                raise self.error(
                    node.line, f"its root is <{tag[:40]}>, not <{min(roots)}>. Check its extension"
                )
            if len(opened) == _MOST_DEPTH:
                raise self.error(
                    node.line, f"it nests deeper than the limit of {_MOST_DEPTH}. Mend it"
                )
            if inside:
                opened[-1].children.append(node)
            inside += bool(inside) or node.name in names
            opened.append(node)

        def end(tag: str) -> None:
            nonlocal inside
            node = opened.pop()
            node.closing = parser.CurrentByteIndex
            whole.extend([node] * (inside == 1))
            inside -= bool(inside)

        def text(characters: str) -> None:
            if inside:
                opened[-1].children.append(characters)

        def refuse(*_: object) -> None:
            cause = "it declares an entity, and none is expanded. Write the text in its place"
            raise self.error(parser.CurrentLineNumber, cause)

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.EntityDeclHandler = text, refuse
        parser.SkippedEntityHandler = lambda name, _: text(html.unescape(f"&{name};"))
        for at in range(0, len(self.data) + 1, _CHUNK_BYTES):
            try:
                parser.Parse(self.data[at : at + _CHUNK_BYTES], at + _CHUNK_BYTES > len(self.data))
            except expat.ExpatError as error:
                cause = (
                    f"not well-formed XML: {expat.ErrorString(error.code)}. Mend it, or export it "
                    "again"
                )
                raise self.error(error.lineno, cause) from error
            yield from whole
            whole.clear()

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}.")

    def opening_end(self, node: Node) -> int:
        found = _START_TAG.match(self.data, node.start)
        assert found
        return found.end()

    def is_empty_tag(self, node: Node) -> bool:
        return self.data.endswith(b"/>", 0, self.opening_end(node))

    def end(self, node: Node) -> int:
        return (
            self.opening_end(node)
            if self.is_empty_tag(node)
            else self.data.index(b">", node.closing) + 1
        )

    def replace(self, start: int, end: int, text: str = "") -> None:
        self._edits.append((start, end, text.encode()))

    def insert(self, at: int, text: str) -> None:
        self.replace(at, at, text)

    def add_attributes(self, node: Node, attributes: Mapping[str, str]) -> None:
        self.insert(self.opening_end(node) - 1 - self.is_empty_tag(node), written(attributes))

    def remove_attributes(self, node: Node, names: Collection[str]) -> None:
        for found in _ATTRIBUTE.finditer(self.data, node.start, self.opening_end(node)):
            if found[1].decode() in names:
                self.replace(*found.span())

    def write(self, stream: IO[bytes]) -> None:
        encoder, done = codecs.getincrementalencoder(self._encoding)("xmlcharrefreplace"), 0
        for start, end, text in [
            *sorted(self._edits, key=lambda edit: edit[:2]),
            (len(self.data), 0, b""),
        ]:
            stream.write(encoder.encode((self.data[done:start] + text).decode()))
            done = end


def written(attributes: Mapping[str, str]) -> str:
    return "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())
