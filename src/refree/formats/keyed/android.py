"""Android's string resources: `string`, `plurals` and `string-array`."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from refree.formats.keyed.entries import (
    Entry,
    KeyedFormat,
    Strings,
    joined_surrogates,
    max_length_in,
)
from refree.formats.keyed.plurals import CATEGORIES
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.formats.xml_text import Node, XmlText

_NEEDS_RESOLVING = re.compile(r'[\\"\n\t\r]|  |^ | $')
# A tag is kept whole between two of these, which XML cannot hold.
_TAG_MARK = "\uffff"
_TOKEN = re.compile(r'\uffff([^\uffff]*)\uffff|\\u([0-9a-fA-F]{4})|\\([^\uffff]?)|(")|([ \t\r\n]+)')
_ESCAPES = {"n": "\n", "t": "\t"}
_REFERENCE = re.compile(r"\s*(?:@\*?(?:[\w.]+:)?\w+/[\w.]+|\?[\w.:/]+|@null|@empty)\s*")
_ENTITY = re.compile(rb"""<!ENTITY\s+([\w.-]+)\s+(?:"([^"]*+)"|'([^']*+)')\s*>|&([\w.-]+);""")
_MAX_EXPANSION = 10


def parse(path: PathLike, encoding: str | None) -> Strings:
    xml = _with_entities_expanded(XmlText(read_bytes(path), name_of(path), encoding))
    # Android's lint treats such a file as not to be translated.
    is_translatable = not Path(path).name.startswith("donottranslate")
    entries: list[Entry] = []
    language = ""
    end_of_previous = 0
    for node in xml.elements(["resources"], ["string", "plurals", "string-array", "array", "item"]):
        parent = node.parent
        if (
            parent is None
            or parent.parent
            or (node.name == "item" and node.get("type") != "string")
        ):
            continue
        language = parent.get("tools:locale")
        _, _, comment = xml.data[end_of_previous : node.start].rpartition(b"<!--")
        end_of_previous = node.closing
        ignored = node.get("tools:ignore") + parent.get("tools:ignore")
        template = Entry(
            _name_of(node),
            "",
            node.line,
            is_translatable=is_translatable and node.inherited("translatable") != "false",
            is_optional="MissingTranslation" in ignored or node.name == "array",
            max_length=max_length_in(comment.decode(errors="replace")),
            syntaxes=("no-printf",) if node.get("formatted") == "false" else (),
        )
        entries += _entries_of(node, template, xml)
    return Strings(entries, ("java-printf",), language)


def _with_entities_expanded(xml: XmlText) -> XmlText:
    """Apps declare their name as an entity. The XML reader refuses any that is left."""
    data = xml.data
    if b"<!ENTITY" not in data:
        return xml
    values: dict[bytes, bytes] = {}
    room = _MAX_EXPANSION * len(data)

    def expand(found: re.Match[bytes]) -> bytes:
        nonlocal room
        if found[1]:
            values[found[1]] = _ENTITY.sub(expand, found[2] or found[3] or b"").replace(b"\n", b" ")
            return b"\n" * found[0].count(b"\n")
        value = values.get(found[4], found[0])
        room -= len(value)
        if room < 0:
            cause = (
                f"its entities make it over {_MAX_EXPANSION} times its size. Write the texts out"
            )
            raise xml.error(data.count(b"\n", 0, data.index(b"<!ENTITY")) + 1, cause)
        return value

    return XmlText(_ENTITY.sub(expand, data), xml.name, "utf-8")


def _name_of(node: Node) -> str:
    product = node.get("product", "default")
    return node.get("name") if product == "default" else f"{node.get('name')}@{product}"


def _entries_of(node: Node, template: Entry, xml: XmlText) -> Iterator[Entry]:
    name = template.key
    if not node.get("name"):
        raise xml.error(node.line, f"a <{node.name}> has no name. Give it one")
    if node.name in ("string", "item"):
        yield _with_text(template, node)
        return
    for index, item in enumerate(node.named("item")):
        if node.name != "plurals":
            yield _with_text(template._replace(key=f"{name}[{index}]"), item)
            continue
        form = item.get("quantity").strip()
        if form not in CATEGORIES:
            cause = f"an item has no valid quantity. Give it one of {', '.join(CATEGORIES)}"
            raise xml.error(item.line, cause)
        # A string may have the same name as a plural.
        yield _with_text(
            template._replace(key=f"{name}[{form}]", group=f"{name}[]", form=form), item
        )


def _with_text(template: Entry, node: Node) -> Entry:
    written = "".join(_markup(node))
    entry = template._replace(text=_resolved(written), line=node.line)
    if _REFERENCE.fullmatch(written) or node.get("translatable") == "false":
        return entry._replace(is_translatable=False)
    if len(node.children) == 1 and isinstance(node.children[0], str):
        return entry
    phrases = (_resolved(marked.text()) for marked in node.within("g"))
    return entry._replace(protected=tuple(phrase for phrase in phrases if "%" not in phrase))


def _markup(node: Node) -> Iterator[str]:
    """Yield the text with its styling tags. `xliff:g` only marks what is not to be translated."""
    for child in node.children:
        if isinstance(child, str):
            yield child
        elif child.name == "g":
            yield from _markup(child)
        else:
            attributes = "".join(f' {k}="{html.escape(v)}"' for k, v in child.attributes.items())
            if child.children:
                yield f"{_TAG_MARK}<{child.tag}{attributes}>{_TAG_MARK}"
                yield from _markup(child)
                yield f"{_TAG_MARK}</{child.tag}>{_TAG_MARK}"
            else:
                yield f"{_TAG_MARK}<{child.tag}{attributes}/>{_TAG_MARK}"


def _resolved(written: str) -> str:
    """Resolve escapes, and collapse white space outside double quotes, as aapt2 does."""
    if not (_NEEDS_RESOLVING.search(written) or _TAG_MARK in written):
        return written
    is_quoted = False

    def resolve(token: re.Match[str]) -> str:
        nonlocal is_quoted
        tag, code, escaped, quote, space = token.groups()
        if quote:
            is_quoted = not is_quoted
            return ""
        if space:
            return space if is_quoted else " "
        return tag or (chr(int(code, 16)) if code else _ESCAPES.get(escaped, escaped))

    return joined_surrogates(_TOKEN.sub(resolve, written.strip(" \t\r\n")))


FORMATS = {"xml": KeyedFormat(parse)}
