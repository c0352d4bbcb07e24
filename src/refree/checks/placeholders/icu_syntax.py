"""Parse ICU MessageFormat, and Java's, which it extends."""

import re
from typing import NamedTuple

from refree.checks.placeholders.pair import Malformed
from refree.formats.keyed.plurals import CATEGORIES
from refree.text.offsets import Range

PLURAL_TYPES = ("plural", "selectordinal")

_SIMPLE_TYPES = ("number", "date", "time", "spellout", "ordinal", "duration", "choice")
_MAX_DEPTH = 20
_SPECIAL = re.compile(r"[{}#]")
_HEAD = re.compile(r"\{\s*+(?P<name>[\w.-]++)\s*+(?:,\s*+(?P<type>\w++)\s*+)?(?P<end>[,}])")
_OFFSET = re.compile(r"\s*+offset:\s*+\d++")
_SELECTOR = re.compile(r"\s*+(?:(?P<key>[^\s{}]++)\s*+\{|\})")
_EXACT = re.compile(r"=-?\d+(?:\.\d+)?")
_SHOWN = re.compile(r"[^{}]{0,30}\}?")


class Argument(NamedTuple):
    name: str
    type: str
    """Empty for `{name}` and for `#`."""
    place: Range
    """For one with branches, that of its opening alone."""
    branches: "dict[str, Branch]"


class Branch(NamedTuple):
    place: Range
    """That of its key."""
    arguments: list[Argument]


def parse(text: str) -> list[Argument]:
    """Return the outermost arguments. Quoted text must have been blanked out."""
    arguments, end = _message(text, 0, 0, "")
    if end < len(text):
        raise Malformed("has no matching brace", (end, end + 1))
    return arguments


def _message(text: str, start: int, depth: int, number: str) -> tuple[list[Argument], int]:
    """Read up to a closing brace or the end. `number` names the argument that `#` shows."""
    arguments = []
    while (special := _SPECIAL.search(text, start)) and special[0] != "}":
        start = special.end()
        if special[0] == "{":
            argument, start = _argument(text, special.start(), depth + 1, number)
            arguments.append(argument)
        elif number:
            arguments.append(Argument(number, "", special.span(), {}))
    return arguments, special.start() if special else len(text)


def _argument(text: str, start: int, depth: int, number: str) -> tuple[Argument, int]:
    head = _HEAD.match(text, start)
    if head is None or (head["end"] == "," and not head["type"]):
        raise Malformed("is no valid argument", _stretch_at(text, start))
    if depth > _MAX_DEPTH:
        raise Malformed("is nested too deeply", head.span())
    name, kind = head["name"], head["type"] or ""
    if kind in (*PLURAL_TYPES, "select") and head["end"] == ",":
        return _branching(text, head, depth, name if kind in PLURAL_TYPES else number)
    if kind and kind not in _SIMPLE_TYPES:
        raise Malformed("is no valid argument", head.span())
    if head["end"] == "}":
        return Argument(name, kind, head.span(), {}), head.end()
    inner, end = _message(text, head.end(), depth, "")
    if end == len(text):
        raise Malformed("is not closed", head.span())
    branches = {"other": Branch(head.span(), inner)} if kind == "choice" else {}
    return Argument(name, kind, (start, end + 1), branches), end + 1


def _branching(text: str, head: re.Match[str], depth: int, number: str) -> tuple[Argument, int]:
    offset = _OFFSET.match(text, head.end())
    position = (offset or head).end()
    opening = head.start(), head.end("type")
    branches = {}
    while (selector := _SELECTOR.match(text, position)) and (key := selector["key"]):
        if head["type"] in PLURAL_TYPES and key not in CATEGORIES and not _EXACT.fullmatch(key):
            raise Malformed("is no plural category", selector.span("key"))
        if key in branches:
            raise Malformed("has two branches", selector.span("key"))
        arguments, end = _message(text, selector.end(), depth, number)
        branches[key] = Branch(selector.span("key"), arguments)
        position = end + 1
    if selector is None:
        raise Malformed("is not closed after its branches", opening)
    if "other" not in branches:
        raise Malformed("has no branch `other`", opening)
    return Argument(head["name"], head["type"], opening, branches), selector.end()


def _stretch_at(text: str, brace: int) -> Range:
    shown = _SHOWN.match(text, brace + 1)
    return brace, shown.end() if shown else brace + 1
