"""Apple's `.stringsdict`: plurals in a property list."""

from collections.abc import Iterator

from refree.formats.keyed.apple_variables import whole_sentences
from refree.formats.keyed.entries import Entry, KeyedFormat, Strings
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.formats.xml_text import Node, XmlText

_FORMAT_KEY = "NSStringLocalizedFormatKey"
_SETTINGS = ("NSStringFormatSpecTypeKey", "NSStringFormatValueTypeKey")


def parse(path: PathLike, encoding: str | None) -> Strings:
    # plistlib gives no lines, and drops duplicate keys.
    xml = XmlText(read_bytes(path), name_of(path), encoding)
    entries: list[Entry] = []
    for top in xml.elements(["plist"], ["dict"]):
        for key, message in _members(top, xml):
            entries += _entries_of(key, message, xml)
    return Strings(entries, ("apple",))


def _entries_of(key: str, message: Node, xml: XmlText) -> Iterator[Entry]:
    if message.name == "string":
        yield Entry(key, message.text(), message.line)
        return
    members = dict(_members(message, xml))
    variables = {
        name: {
            form: Entry(form, value.text(), value.line)
            for form, value in _members(variable, xml)
            if value.name == "string" and form not in _SETTINGS
        }
        for name, variable in members.items()
        if variable.name == "dict"
    }
    if sentence := members.get(_FORMAT_KEY):
        yield from whole_sentences(Entry(key, sentence.text(), sentence.line), variables)
        return
    # Variants for a width or a device are whole texts.
    for forms in variables.values():
        for name, entry in forms.items():
            yield entry._replace(key=f"{key}[{name}]", group=key, selector=name)


def _members(dictionary: Node, xml: XmlText) -> Iterator[tuple[str, Node]]:
    children = (child for child in dictionary.children if isinstance(child, Node))
    for key in children:
        value = next(children, None)
        if key.name != "key" or value is None or value.name == "key":
            raise xml.error(key.line, "keys and values do not alternate. Give each <key> one value")
        yield key.text(), value


FORMATS = {"stringsdict": KeyedFormat(parse, forms_of_any_language=("zero",))}
