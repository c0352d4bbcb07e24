"""Parse XML into elements that know their place in the file."""

import html
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from xml.parsers import expat

from refree.formats.edited_text import Damage, EditedText

_MAX_DEPTH = 200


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
    damage: Damage | None = None
    """If set, it was parsed from a repaired copy, and no offset in it may be used."""
    name: str = field(init=False)
    """The tag without its prefix."""

    def __post_init__(self) -> None:
        self.name = self.tag.rpartition(":")[2]

    @property
    def prefix(self) -> str:
        """With its colon, if there is one."""
        return self.tag.removesuffix(self.name)

    @property
    def root(self) -> "Node":
        return self.parent.root if self.parent else self

    def get(self, name: str, default: str = "") -> str:
        return self.attributes.get(name, default)

    def named(self, *names: str) -> "list[Node]":
        return [child for child in self.children if isinstance(child, Node) and child.name in names]

    def first(self, name: str) -> "Node | None":
        for child in self.children:
            if isinstance(child, Node) and child.name == name:
                return child
        return None

    def within(self, *names: str) -> "Iterator[Node]":
        for child in self.children:
            if isinstance(child, Node):
                if child.name in names:
                    yield child
                yield from child.within(*names)

    def lineage(self) -> "Iterator[Node]":
        """Yield itself and its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def inherited(self, name: str) -> str:
        """Return an attribute of itself, or else of its nearest ancestor that has it."""
        node: Node | None = self
        while node and name not in node.attributes:
            node = node.parent
        return node.attributes[name] if node else ""

    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text() for child in self.children)


class NodeParser:
    """Builds the named elements with all that they hold. Their ancestors get no children."""

    def __init__(self, file: EditedText, roots: Collection[str], names: Collection[str]) -> None:
        self._file = file
        self._roots = roots
        self._names = names
        self._has_doctype = False
        self._open: list[Node] = []
        self.current: Node | None = None
        """The named element that is being read."""
        self.finished: list[Node] = []
        self.names_seen: dict[str, str] = {}
        """Its keys are the names of all elements and attributes so far."""
        self.restart(0, 1)

    def restart(self, offset: int, line: int) -> None:
        """Drop the current element and go on from a place in the file, as after an error."""
        if self.current:
            del self._open[self._open.index(self.current) :]
            self.current = None
        parser = self._expat = expat.ParserCreate("utf-8", intern=self.names_seen)
        # An error ends a parser, so a new one is led to the same depth before it gets handlers.
        context = _opening_tags(self._open, self._has_doctype)
        if context:
            parser.Parse(context)
        self._offset_shift = offset - len(context)
        self._line_shift = line - 1
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.StartDoctypeDeclHandler = self._doctype
        parser.EntityDeclHandler = self._refuse_entity
        parser.SkippedEntityHandler = lambda name, _: self._text(html.unescape(f"&{name};"))

    def feed(self, data: bytes, *, is_last: bool = False, in_place_of: int | None = None) -> None:
        """`in_place_of` is how many bytes of the file a repaired copy stands for."""
        self._expat.Parse(data, is_last)
        if in_place_of is not None:
            self._offset_shift += in_place_of - len(data)

    @property
    def offset(self) -> int:
        """Where the parser is: at the current event, an error, or a tag that is not whole yet."""
        return self._expat.CurrentByteIndex + self._offset_shift

    @property
    def line(self) -> int:
        return self._expat.CurrentLineNumber + self._line_shift

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1] if self._open else None
        node = Node(tag, attributes, parent, self.line, self.offset)
        if parent is None and node.name not in self._roots:
            cause = f"its root is <{tag[:40]}>, not <{min(self._roots)}>. Check its extension"
            raise self._file.error(node.line, cause)
        if len(self._open) == _MAX_DEPTH:
            cause = f"it nests deeper than the limit of {_MAX_DEPTH}. Export it again"
            raise self._file.error(node.line, cause)
        if self.current and parent:
            parent.children.append(node)
        elif node.name in self._names:
            self.current = node
        self._open.append(node)

    def _end(self, tag: str) -> None:
        node = self._open.pop()
        node.closing = self.offset
        if node is self.current:
            self.finished.append(node)
            self.current = None

    def _text(self, characters: str) -> None:
        if self.current:
            self._open[-1].children.append(characters)

    def _doctype(self, name: str, system_id: str | None, *_: object) -> None:
        self._has_doctype = system_id is not None

    def _refuse_entity(self, *_: object) -> None:
        cause = "it declares an entity, and none is expanded. Write the text in its place"
        raise self._file.error(self.line, cause)


def _opening_tags(nodes: Sequence[Node], has_doctype: bool) -> bytes:
    """With an external DTD, an entity that is not declared is no error."""
    doctype = '<!DOCTYPE root SYSTEM "unread">' if has_doctype else ""
    return (doctype + "".join(f"<{node.tag}>" for node in nodes)).encode()
