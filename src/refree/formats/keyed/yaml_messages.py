"""YAML as Rails writes it, under the locale's name, or as Symfony does, without that."""

import re
from collections.abc import Iterator
from typing import Any

from refree.formats.keyed.entries import (
    KeyedFormat,
    Strings,
    joined_surrogates,
    malformed,
    text_of,
)
from refree.formats.keyed.nested import MAX_DEPTH, TOO_DEEP, Item, flatten
from refree.formats.streams import PathLike
from refree.text.language_tags import is_common_tag

# What aliases add may be this many times the file's own size.
_MAX_EXPANSION = 10
# Unquoted, these are no texts. `yes` and `no` are left as texts, which is what their writers mean.
_NOT_TEXT = re.compile(r"|~|null|true|false|[-+]?[\d_]*\.?\d+|:\w+", re.IGNORECASE)
# Rails keeps a locale's formats among its strings, and they are not translations.
_SETTINGS = re.compile(
    r"(?:date|time)\.formats\.|date\.order|number\.(?:\w+\.)*format\b|support\.array\.|i18n\."
)


def parse(path: PathLike, encoding: str | None) -> Strings:
    items = _parse_yaml(path, text_of(path, encoding))
    locales = {item.name for item in items}
    locale = str(items[0].name).removeprefix(":") if len(locales) == 1 else ""
    if not is_common_tag(locale) or isinstance(items[0].value, str):
        return Strings(list(flatten(items)))
    entries = [
        entry._replace(is_translatable=False) if _SETTINGS.match(entry.key) else entry
        for entry in flatten([child for item in items for child in item.children])
    ]
    return Strings(entries, ("rails",), locale)


def _parse_yaml(path: PathLike, text: str) -> list[Item]:
    import yaml

    try:
        events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        return _TreeBuilder(path, events, _MAX_EXPANSION * len(text)).documents()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise malformed(path, line, f"not valid YAML ({error.problem}). Fix it") from error
    except yaml.reader.ReaderError as error:
        character = error.character if isinstance(error.character, str) else chr(error.character)
        line = text.count("\n", 0, max(text.find(character), 0)) + 1
        raise malformed(path, line, "YAML does not allow a control character. Remove it") from error


class _TreeBuilder:
    """Works on events, since the loader drops lines and duplicates, and has no limits."""

    def __init__(self, path: PathLike, events: Iterator[Any], budget: int) -> None:
        self._path = path
        self._events = events
        self._budget = budget
        self._size = self._deepest = 0
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        """Each one's value, with its size and its depth."""

    def documents(self) -> list[Item]:
        items: list[Item] = []
        for event in self._events:
            if _kind(event) == "DocumentStartEvent":
                first = next(self._events)
                value = self._value(first, 0)
                if value is not None and _kind(first) != "MappingStartEvent":
                    raise self._error(first, "it is not a mapping. Give keys with their texts")
                items += value or []
        return items

    def _value(self, event: Any, depth: int) -> Any:
        kind = _kind(event)
        if kind == "AliasEvent":
            return self._aliased(event, depth)
        size, deepest = self._size, self._deepest
        self._deepest = 0
        self._grow(event, 1 + len(getattr(event, "value", "")), depth)
        value: Any
        if kind == "ScalarEvent":
            is_text = event.style or not _NOT_TEXT.fullmatch(event.value)
            value = joined_surrogates(event.value) if is_text else None
        elif kind == "SequenceStartEvent":
            value = [
                Item(index, _line(child), self._value(child, depth + 1))
                for index, child in enumerate(self._until("SequenceEndEvent"))
            ]
        else:
            value = self._mapping(depth)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - size, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _mapping(self, depth: int) -> list[Item]:
        own: list[Item] = []
        merged: dict[str | int, Item] = {}
        for key in self._until("MappingEndEvent"):
            read = self._value(key, depth + 1)
            name = key.value if _kind(key) == "ScalarEvent" else read
            if not isinstance(name, str):
                raise self._error(key, "a key is not a text. Put it in quotes")
            item = Item(
                joined_surrogates(name), _line(key), self._value(next(self._events), depth + 1)
            )
            if name != "<<":
                own.append(item)
                continue
            for child in item.children:
                for member in child.children if isinstance(child.name, int) else [child]:
                    merged.setdefault(member.name, member)
        names = {item.name for item in own} if merged else ()
        return [item for item in merged.values() if item.name not in names] + own

    def _aliased(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(event, "an alias has no anchor before it. Add one, or quote the text")
        value, size, own_depth = self._anchors[event.anchor]
        self._grow(event, size, depth + own_depth)
        return value

    def _grow(self, event: Any, size: int, depth: int) -> None:
        self._size += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        if self._size > self._budget:
            cause = f"its aliases make it over {_MAX_EXPANSION} times its size. Write the texts out"
            raise self._error(event, cause)

    def _until(self, end: str) -> Iterator[Any]:
        while _kind(event := next(self._events)) != end:
            yield event

    def _error(self, event: Any, cause: str) -> Exception:
        return malformed(self._path, _line(event), cause)


def _kind(event: Any) -> str:
    return type(event).__name__


def _line(event: Any) -> int:
    return event.start_mark.line + 1


FORMATS = dict.fromkeys(
    ("yml", "yaml"),
    KeyedFormat(parse, marks_plurals=False, forms_of_any_language=("zero", "one")),
)
