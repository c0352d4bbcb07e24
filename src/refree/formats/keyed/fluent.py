"""Project Fluent. A message gives an entry for each attribute, and for each variant."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from refree.formats.keyed.entries import (
    MAX_FORMS,
    TOO_MANY_FORMS,
    Entry,
    KeyedFormat,
    Strings,
    joined_surrogates,
    malformed,
    text_of,
)
from refree.formats.streams import PathLike
from refree.records import MAX_CHARACTERS

if TYPE_CHECKING:
    from fluent.syntax.ast import Pattern, SelectExpression, Variant

# The library is slow, so it gets only the messages that take more than one line,
# or that have more than references in them.
_SIMPLE_LINE = re.compile(
    r"^(?:([a-zA-Z][\w-]*+) *+= *+((?:[^{}\n]++|\{ [$-]?[a-zA-Z][\w-]*+ \})++)|#{1,3}(?: .*+)?)"
    r"(?=\n++[a-zA-Z#-]|\n*+\Z)",
    re.MULTILINE | re.ASCII,
)


def parse(path: PathLike, encoding: str | None) -> Strings:
    text = text_of(path, encoding)
    entries = []
    line, counted = 1, 0

    def take(found: re.Match[str]) -> str:
        nonlocal line, counted
        if found[1]:
            line += text.count("\n", counted, found.start())
            counted = found.start()
            entries.append(Entry(found[1], found[2].rstrip(" "), line))
        return ""

    rest = _SIMPLE_LINE.sub(take, text)
    if rest.strip():
        try:
            entries += _Parser(path, rest).entries()
        except RecursionError as error:
            raise malformed(path, 1, "its braces nest too deeply. Split the message") from error
    return Strings(sorted(entries, key=lambda entry: entry.line), ("fluent",))


class _Parser:
    def __init__(self, path: PathLike, text: str) -> None:
        self._path = path
        self._text = text
        self._line_ends = list(accumulate(len(line) + 1 for line in text.split("\n")))

    def entries(self) -> Iterator[Entry]:
        from fluent.syntax import ast, parse

        for node in parse(self._text).body:
            if isinstance(node, ast.Junk):
                code = node.annotations[0].code
                cause = f"this message is not valid Fluent (error {code}). Check its = and braces"
                raise malformed(self._path, self._line(node), cause)
            if isinstance(node, ast.Term):
                # A term's attributes are grammar, and each language may add terms of its own.
                term = Entry(f"-{node.id.name}", "", self._line(node.id), is_private=True)
                yield from self._variants(term, node.value)
            elif isinstance(node, ast.Message):
                if node.value:
                    yield from self._variants(
                        Entry(node.id.name, "", self._line(node.id)), node.value
                    )
                for attribute in node.attributes:
                    key = f"{node.id.name}.{attribute.id.name}"
                    is_text = not attribute.id.name.lower().endswith(("accesskey", "style"))
                    entry = Entry(key, "", self._line(attribute), is_translatable=is_text)
                    yield from self._variants(entry, attribute.value)

    def _variants(self, message: Entry, pattern: "Pattern") -> Iterator[Entry]:
        """Yield the whole text for each variant, with the default of every other selector."""
        selectors = list(_selectors(pattern, {}))
        if not selectors:
            yield message._replace(text=_written(pattern, {}))
        count = sum(len(selector.variants) for selector, _ in selectors)
        if count > MAX_FORMS:
            raise malformed(self._path, message.line, TOO_MANY_FORMS)
        for number, (selector, path) in enumerate(selectors, 1):
            prefix = f"{number}:" if len(selectors) > 1 else ""
            for variant in selector.variants:
                key: Any = variant.key
                name = getattr(key, "name", None) or f"={key.value}"
                text = _written(pattern, {**path, id(selector): variant})
                yield message._replace(
                    key=f"{message.key}[{prefix}{name}]",
                    text=text[: MAX_CHARACTERS + 1],
                    line=self._line(variant),
                    group=message.key,
                    form=name,
                    selector=prefix,
                )

    def _line(self, node: Any) -> int:
        return bisect(self._line_ends, node.span.start) + 1


_Choices = Mapping[int, "Variant"]
"""The variant to show, by the identity of its selector."""


def _selectors(pattern: "Pattern", path: _Choices) -> Iterator[tuple["SelectExpression", _Choices]]:
    """Yield each selector with the choices that lead to it."""
    for element in pattern.elements:
        expression: Any = getattr(element, "expression", None)
        if hasattr(expression, "variants"):
            yield expression, path
            for variant in expression.variants:
                yield from _selectors(variant.value, {**path, id(expression): variant})


def _written(pattern: "Pattern", choices: _Choices) -> str:
    from fluent.syntax import ast
    from fluent.syntax.serializer import serialize_placeable

    pieces = []
    for element in pattern.elements:
        if isinstance(element, ast.TextElement):
            pieces.append(element.value)
        elif isinstance(expression := element.expression, ast.SelectExpression):
            default = next(variant for variant in expression.variants if variant.default)
            pieces.append(_written(choices.get(id(expression), default).value, choices))
        elif isinstance(expression, ast.StringLiteral) and "\\" not in expression.value:
            pieces.append(expression.value)
        else:
            pieces.append(serialize_placeable(element))
    return joined_surrogates("".join(pieces))


FORMATS = {"ftl": KeyedFormat(parse, needs_every_form=False, first_duplicate_wins=True)}
