"""Arguments in braces that do not nest: Python, .NET, Rails, i18next, Fluent and templates."""

import re
from collections.abc import Iterator
from itertools import count

from refree.checks.check import NO_CAP, Fault
from refree.checks.placeholders.pair import Malformed, Pair, Placeholder, compare
from refree.text.offsets import Range

_BRACE = re.compile("[{}]")
_FORMAT_FIELD = re.compile(
    r"\{\{|\}\}|\{(?P<name>[^{}!:,]{0,200}+)(?:[^{}]|\{\w{0,60}\}){0,200}+\}|(?P<stray>[{}])"
)
_DOUBLE = re.compile(r"\{\{\{?+[^{}]{1,200}+\}\}\}?|\{%[^{}]{1,200}%\}")
# i18next's `{{- name, format}}`.
_INTERPOLATION = re.compile(r"\{\{-?\s*+([\w.]++)\s*+(?:,[^{}]*+)?\}\}")
_SYMFONY_STYLE = re.compile(r"\{\{ \w{1,60} \}\}")
_SINGLE = re.compile(
    r"(?:\$|(?<![\d%}])%)?\{\s{0,4}(?P<name>[\w.$\[\]-]{0,60}+)\s{0,4}"
    r"(?:[:!][^{}]{0,40}|,\s?(?:-?\d|number|date|time)[^{}]{0,60})?\}"
)
_RAILS = re.compile(r"%\{(\w{1,60})\}|%<(\w{1,60})>[-+ #0-9.]{0,9}[A-Za-z]")
_FLUENT_PLACEABLE = re.compile(r"\{[^{}]{0,500}?(?:\}|->)|[{}]")
_FLUENT_VARIABLE = re.compile(r"\{\s*+(?:[A-Z][A-Z\d_-]*+\(\s*+)?\$([\w-]++)[^{}]{0,200}?(\}|->)")
_FLUENT_REFERENCE = re.compile(
    r"\{\s*+(-?[A-Za-z][\w-]*+)\s*+(?:(?<![A-Z])\([^{}]{0,200}\)\s*+)?\}"
)


def compare_format_fields(pair: Pair) -> Iterator[Fault]:
    """Python's `str.format` and .NET's `String.Format`, where a lone brace raises an error."""
    if any(match["name"] is not None for match in _FORMAT_FIELD.finditer(" ".join(pair.sources))):
        yield from compare(pair, _format_fields)
        pair.blank(_FORMAT_FIELD)


def _format_fields(text: str) -> list[Placeholder]:
    found = []
    positions = map(str, count())
    for match in _FORMAT_FIELD.finditer(text):
        if match["stray"]:
            raise Malformed("has no matching brace", match.span())
        if match["name"] is not None:
            found.append(Placeholder(match["name"].rstrip() or next(positions), "", match.span()))
    return found


def compare_double(pair: Pair) -> Iterator[Fault]:
    """`{{name}}` and `{% tag %}`."""
    faults = list(compare(pair, _double))
    if not faults and "i18next" not in pair.syntaxes and pair.source_has(_SYMFONY_STYLE):
        # Symfony replaces the very characters. Other template engines ignore the spaces.
        faults += compare(pair, _double_as_written, None if "symfony" in pair.syntaxes else NO_CAP)
    yield from faults
    pair.blank(_DOUBLE)


def _double(text: str) -> list[Placeholder]:
    found = []
    for match in _DOUBLE.finditer(text):
        interpolation = _INTERPOLATION.fullmatch(match[0])
        name = interpolation[1] if interpolation else "".join(match[0].split())
        found.append(Placeholder(name, "", match.span()))
    return found


def _double_as_written(text: str) -> list[Placeholder]:
    return [Placeholder(match[0], "", match.span()) for match in _DOUBLE.finditer(text)]


def compare_single(pair: Pair) -> Iterator[Fault]:
    """`{name}`, `{0:N2}`, `{}`, `${name}` and `%{name}`, where no syntax is declared."""
    # In "%{n}" the sign may be a percentage's, as in Turkish, where the source has "{n}%".
    has_percentage = any("}%" in text or "} %" in text for text in (pair.source, pair.target))
    sigils = "$" if has_percentage else "$%"

    def parse(text: str) -> list[Placeholder]:
        positions = map(str, count())
        return [
            Placeholder(
                match["name"] or next(positions),
                match[0][0] if match[0][0] in sigils else "",
                match.span(),
            )
            for match in _SINGLE.finditer(text)
        ]

    yield from compare(pair, parse)
    pair.blank(_SINGLE)


def unmatched_brace(text: str) -> Range | None:
    still_open = []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            still_open.append(brace.span())
        elif not still_open:
            return brace.span()
        else:
            still_open.pop()
    return still_open[0] if still_open else None


def compare_rails(pair: Pair) -> Iterator[Fault]:
    yield from compare(pair, _rails)
    pair.blank(_RAILS)


def _rails(text: str) -> list[Placeholder]:
    return [Placeholder(match[1] or match[2], "", match.span()) for match in _RAILS.finditer(text)]


def compare_fluent(pair: Pair) -> Iterator[Fault]:
    """A variable that only chooses a variant need not be kept, but may be shown."""
    selectors = {
        match[1] for match in _FLUENT_VARIABLE.finditer(pair.source) if match[2] == "->"
    } - {one.name for one in _fluent_variables(pair.source)}

    def parse(text: str) -> list[Placeholder]:
        return [one for one in _fluent_variables(text) if one.name not in selectors]

    yield from compare(pair, parse)
    # A language may have terms of its own, and may spell out those of the source.
    kept = {match[1] for match in _FLUENT_REFERENCE.finditer(pair.target)}
    references = _FLUENT_REFERENCE.finditer(pair.source)
    if lost := [match.span() for match in references if match[1] not in kept]:
        yield pair.difference(lost, [], NO_CAP)
    # Any other brace is plain text.
    pair.blank(_FLUENT_PLACEABLE)


def _fluent_variables(text: str) -> list[Placeholder]:
    matches = _FLUENT_VARIABLE.finditer(text)
    return [Placeholder(match[1], "", match.span()) for match in matches if match[2] == "}"]
