"""Flat and nested JSON: i18next, browser extensions' messages, FormatJS and their like."""

import re
from collections.abc import Iterator

from refree.formats.keyed.entries import Entry, KeyedFormat, Strings, max_length_in
from refree.formats.keyed.nested import Item, flatten, parse_json
from refree.formats.streams import PathLike

# Some tools write each message as an object, with its text under one of these names.
_TEXT_FIELDS = ("message", "defaultMessage")
_OTHER_FIELDS = ("description", "placeholders", "comment", "context", "meaning", "id")
_FIELDS = frozenset(_TEXT_FIELDS + _OTHER_FIELDS)
_NAMED_PLACEHOLDER = re.compile(r"\$[\w@]+\$")


def parse(path: PathLike, encoding: str | None) -> Strings:
    # MediaWiki has `@metadata`, and editors add `$schema`.
    items = [
        _keyed_by_id(item)
        for item in parse_json(path, encoding).children
        if item.name not in ("@metadata", "$schema")
    ]
    described = [item for item in items if _is_message_object(item)]
    if described and len(described) == sum(bool(item.children) for item in items):
        entries = list(_described(items))
        is_extension = any(_NAMED_PLACEHOLDER.search(entry.text) for entry in entries)
        return Strings(entries, ("webextension",) if is_extension else ())
    return Strings(list(flatten(items)))


def _keyed_by_id(item: Item) -> Item:
    """go-i18n's first version has a list of objects, each with an `id` and a `translation`."""
    translation = item.child("translation")
    if isinstance(item.name, int) and item.text("id") and translation.value is not None:
        return translation._replace(name=item.text("id"))
    return item


def _is_message_object(item: Item) -> bool:
    names = {child.name for child in item.children}
    return names <= _FIELDS and not names.isdisjoint(_TEXT_FIELDS)


def _described(items: list[Item]) -> Iterator[Entry]:
    for item in items:
        if isinstance(item.value, str):
            yield Entry(str(item.name), item.value, item.line)
        limit = max_length_in(item.text("description"))
        for field in item.children:
            if field.name in _TEXT_FIELDS and isinstance(field.value, str):
                yield Entry(str(item.name), field.value, field.line, max_length=limit)


FORMATS = {"json": KeyedFormat(parse, marks_plurals=False, forms_of_any_language=("zero",))}
