"""The resources of .NET (`.resx`) and of Windows apps (`.resw`)."""

import re

from refree.formats.keyed.entries import Entry, KeyedFormat, Strings, max_length_in
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.formats.xml_text import Node, XmlText

# Microsoft's comments lock a whole string with {Locked}, and parts with {Locked="Windows","PC"}.
_LOCKED_PHRASES = re.compile(r'\{Locked=((?:\s*"[^"]*",?)++)\}')
_QUOTED = re.compile(r'"([^"]+)"')


def parse(path: PathLike, encoding: str | None) -> Strings:
    xml = XmlText(read_bytes(path), name_of(path), encoding)
    nodes = xml.elements(["root"], ["data"])
    return Strings([_entry_of(node) for node in nodes if _is_text(node)], ("dotnet",))


def _is_text(node: Node) -> bool:
    """Images and sizes have a type, and a form's designer starts its own names with `>>`."""
    is_string = node.get("type", "System.String").partition(",")[0] == "System.String"
    return is_string and not node.get("mimetype") and not node.get("name").startswith(">>")


def _entry_of(node: Node) -> Entry:
    value, remark = node.first("value"), node.first("comment")
    if remark is None:
        return Entry(node.get("name"), value.text() if value else node.text().strip(), node.line)
    text, comment = value.text() if value else "", remark.text()
    phrases = _QUOTED.findall("".join(_LOCKED_PHRASES.findall(comment)))
    return Entry(
        node.get("name"),
        text,
        node.line,
        is_translatable="{Locked}" not in comment,
        max_length=max_length_in(comment),
        protected=tuple(phrase for phrase in phrases if phrase in text),
    )


FORMATS = dict.fromkeys(("resx", "resw"), KeyedFormat(parse, first_duplicate_wins=True))
