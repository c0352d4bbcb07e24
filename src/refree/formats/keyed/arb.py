"""Flutter's application resource bundles: ICU messages in JSON, each described under `@key`."""

from refree.formats.keyed.entries import Entry, KeyedFormat, Strings, max_length_in
from refree.formats.keyed.nested import parse_json
from refree.formats.streams import PathLike


def parse(path: PathLike, encoding: str | None) -> Strings:
    root = parse_json(path, encoding)
    limits = {
        str(item.name)[1:]: max_length_in(item.text("description"))
        for item in root.children
        if item.children
    }
    entries = [
        Entry(str(name), text, line, max_length=limits.get(str(name)))
        for name, line, text in root.children
        if isinstance(text, str) and not str(name).startswith("@")
    ]
    return Strings(entries, ("icu",), root.text("@@locale"))


FORMATS = {"arb": KeyedFormat(parse)}
