"""JSON and YAML as one kind of tree, whose paths are the keys."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from refree.formats.keyed.entries import Entry, joined_surrogates, malformed, text_of
from refree.formats.keyed.plurals import CATEGORIES, ORDINAL
from refree.formats.streams import PathLike

MAX_DEPTH = 100
TOO_DEEP = f"it nests deeper than the limit of {MAX_DEPTH}. Flatten its keys"

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_STRINGS = re.compile(_STRING)
_STRING_OR_COMMENT = re.compile(rf'({_STRING}|".*)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_PLURAL_SUFFIX = re.compile(rf"(.+?)(_ordinal)?_({'|'.join(CATEGORIES)}|plural|[0-5])")
_SUFFIXES = frozenset({*CATEGORIES, "plural", *"012345"})


class Item(NamedTuple):
    name: str | int
    """Its key, or its index in a list."""
    line: int
    value: "str | bool | list[Item] | None"
    """None for a number or a null. The children keep any duplicate keys."""

    @property
    def children(self) -> "list[Item]":
        return self.value if isinstance(self.value, list) else []

    def child(self, name: str) -> "Item":
        """Return an empty item if there is none of that name."""
        found = (item for item in reversed(self.children) if item.name == name)
        return next(found, Item(name, self.line, None))

    def text(self, name: str) -> str:
        value = self.child(name).value
        return value if isinstance(value, str) else ""


def parse_json(path: PathLike, encoding: str | None) -> Item:
    """Comments are allowed, as in a browser extension's messages."""
    text = text_of(path, encoding)
    try:
        try:
            value = _loaded(text)
        except ValueError:
            text = _STRING_OR_COMMENT.sub(
                lambda found: found[1] or "\n" * found[0].count("\n"), text
            )
            value = _loaded(text)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg.removesuffix(' at')}). Check its commas and quotes"
        raise malformed(path, error.lineno, cause) from error
    except RecursionError as error:
        raise malformed(path, 1, TOO_DEEP) from error
    if not isinstance(value, tuple | list):
        raise malformed(path, 1, "it is not a JSON object. Give an object of keys and texts")
    # The parser reports no lines, but its keys and texts come in the order of the file's strings.
    lines = iter(
        [number for number, line in enumerate(text.split("\n"), 1) for _ in _STRINGS.findall(line)]
    )

    def item(name: str | int, line: int, value: Any, depth: int) -> Item:
        if isinstance(value, str):
            own_line = next(lines)
            return Item(name, line if isinstance(name, str) else own_line, joined_surrogates(value))
        if depth > MAX_DEPTH:
            raise malformed(path, line, TOO_DEEP)
        if isinstance(value, tuple):
            members = [item(joined_surrogates(k), next(lines), v, depth + 1) for k, v in value]
            return Item(name, line, members)
        if isinstance(value, list):
            return Item(name, line, [item(i, line, v, depth + 1) for i, v in enumerate(value)])
        return Item(name, line, value if isinstance(value, bool) else None)

    return item("", 1, value, 0)


def _loaded(text: str) -> Any:
    return json.loads(text.strip(" \t") or "{}", object_pairs_hook=tuple, parse_int=float)


def flatten(items: list[Item], parent: str = "") -> Iterator[Entry]:
    """Yield the texts under keys such as `cart.steps[0]`, and mark what may be plural forms."""
    last = {item.name: item for item in items}
    is_plural = bool(parent) and all(name in CATEGORIES for name in last)
    for item in items:
        name, line, value = item
        if isinstance(name, int):
            key = f"{parent}[{name}]"
        else:
            key = f"{parent}.{name}" if parent else name
        if isinstance(value, list):
            if last[name] is item:
                yield from flatten(value, key)
            else:
                yield Entry(key, "", line, is_overridden=True)
        elif isinstance(value, str):
            if is_plural:
                yield Entry(key, value, line, parent, str(name))
            elif key.rpartition("_")[2] in _SUFFIXES and (found := _PLURAL_SUFFIX.fullmatch(key)):
                form = "other" if found[3] == "plural" else found[3]
                selector = ORDINAL if found[2] else ""
                yield Entry(key, value, line, found[1] + (found[2] or ""), form, selector)
            else:
                yield Entry(key, value, line)
