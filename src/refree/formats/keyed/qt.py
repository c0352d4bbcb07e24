"""Qt Linguist's `.ts`, which holds each source with its translation."""

import re

from refree.formats.keyed.entries import Entry, KeyedFormat, Strings, max_length_in
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.formats.xml_text import Node, XmlText

_NO_LONGER_USED = ("vanished", "obsolete")
_CONTROL_CODE = re.compile(r"x([0-9a-fA-F]{1,2})|([0-9]{1,3})")


def parse(path: PathLike, encoding: str | None) -> Strings:
    xml = XmlText(read_bytes(path), name_of(path), encoding)
    sources: dict[str, Entry] = {}
    targets: list[Entry] = []
    contexts: dict[Node | None, str] = {}
    languages = "", ""
    for node in xml.elements(["TS"], ["name", "message"]):
        if node.name == "name":
            contexts[node.parent] = node.text()
            continue
        languages = node.inherited("sourcelanguage"), node.inherited("language")
        translation = node.first("translation") or Node("translation", {}, node, node.line, 0)
        if translation.get("type") in _NO_LONGER_USED:
            continue
        text = _text(node.first("source"))
        parts = contexts.get(node.parent, ""), text, _text(node.first("comment"))
        key = node.get("id") or "|".join(filter(None, parts))
        limit = max_length_in(_text(node.first("extracomment")))
        sources[key] = Entry(key, text, node.line, max_length=limit)
        forms = [
            Entry(f"{key}[{index}]", _text(form), form.line, key, str(index))
            for index, form in enumerate(translation.named("numerusform"))
        ]
        targets += forms or [Entry(key, _text(translation), translation.line)]
    target = Strings(targets, language=languages[1])
    return Strings(list(sources.values()), ("qt",), languages[0], [target])


def _text(node: Node | None) -> str:
    """Of several variants by length, the first is the full one."""
    if node is None:
        return ""
    children = (node.first("lengthvariant") or node).children
    return "".join(child if isinstance(child, str) else _control(child) for child in children)


def _control(node: Node) -> str:
    """A character that XML forbids is written as `<byte value="x1b"/>`."""
    code = _CONTROL_CODE.fullmatch(node.get("value"))
    if code is None:
        return node.text()
    return chr(int(code[1], 16) if code[1] else int(code[2]))


FORMATS = {
    "ts": KeyedFormat(parse, holds_both_sides=True, needs_every_form=False, empty_is_missing=True)
}
