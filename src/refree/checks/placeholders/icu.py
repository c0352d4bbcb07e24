"""Compare ICU messages. A target may have its own plural categories, or no branches at all."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from refree.checks.check import NO_CAP, Fault, quoted
from refree.checks.placeholders.icu_syntax import PLURAL_TYPES, Argument, Branch, parse
from refree.checks.placeholders.pair import (
    INTEGER,
    Malformed,
    Pair,
    Placeholder,
    is_the_number,
    places,
)
from refree.formats.keyed.plurals import plural_rule

BRANCHING = re.compile(r"\{\s*+[\w.-]++\s*+,\s*+(?:plural|selectordinal|select|choice)\b")

# In ICU an apostrophe quotes only before a brace. In Java it always does.
_ICU_QUOTED = re.compile(r"''|'[{}](?:[^']|'')*+'?")
_JAVA_QUOTED = re.compile(r"'[^']*+'?")
_ELISION = re.compile(r"(?<=\w)'\{[^{}]{0,60}\}?")
# Of a message's choices, and of each one's branches, which keeps the time linear.
_MOST_COMPARED = 12
_BRACE = re.compile(r"(?<=\{)[^{}]*+|[{}]")


def compare(pair: Pair) -> Iterator[Fault]:
    if "java" in pair.syntaxes:
        quoting: re.Pattern[str] | None = _JAVA_QUOTED
    else:
        # Flutter has no quoting by default, so `'{name}'` counts as an argument if it can be one.
        quoting = None if _parsed(pair.source, None) is not None else _ICU_QUOTED
    expected = _parsed(pair.source, quoting)
    if expected is None:
        return
    try:
        found = parse(_unquoted(pair.target, quoting))
    except Malformed as error:
        found = _parsed(pair.target, quoting or _ICU_QUOTED) or []
        if not found:
            yield pair.malformed(error)
            pair.blank(_BRACE)
            return
    yield from _compare_arguments(pair, expected, found)
    if "'{" not in pair.source and (elision := _ELISION.search(pair.target)):
        cause = "is shown as it stands, since an apostrophe quotes the brace; write ’ or ''"
        if not pair.target.endswith("'", 0, elision.start()):
            yield pair.malformed(Malformed(cause, elision.span()), NO_CAP)
    pair.blank(_BRACE)


def _unquoted(text: str, quoting: re.Pattern[str] | None) -> str:
    return quoting.sub(lambda match: " " * len(match[0]), text) if quoting else text


def _parsed(text: str, quoting: re.Pattern[str] | None) -> list[Argument] | None:
    try:
        return parse(_unquoted(text, quoting))
    except Malformed:
        return None


def _compare_arguments(
    pair: Pair, expected: list[Argument], found: list[Argument]
) -> Iterator[Fault]:
    known = {one.name: one for one in _all(expected)}
    originals = {one.name: one for one in _all(expected) if one.branches}
    added = [one for one in _all(found) if one.name not in known]
    lost = _absent(_shown(expected), _shown(found))
    if lost or added:
        # A program often passes a number twice: bare to choose a form, and formatted to be shown.
        if added:
            is_doubtful = not (lost or originals) and all(one.type == "plural" for one in added)
        else:
            shows_selector = any(one.name in originals for one in _shown(found))
            is_doubtful = shows_selector and all(one.is_number for one in lost)
        ceiling = NO_CAP if is_doubtful else None
        yield pair.difference(places(lost), [one.place for one in added], ceiling)
        return
    outside = _shown(found, into_branches=False)
    for argument in islice((one for one in _all(found) if one.branches), _MOST_COMPARED):
        if original := originals.get(argument.name):
            yield from _compare_branches(pair, original, argument, outside)


def _compare_branches(
    pair: Pair, original: Argument, argument: Argument, outside: list[Placeholder]
) -> Iterator[Fault]:
    is_plural = argument.type in PLURAL_TYPES
    if is_plural != (original.type in PLURAL_TYPES):
        yield pair.difference([original.place], [argument.place])
        return
    if argument.type == "select":
        unknown = [
            one.place for key, one in argument.branches.items() if key not in original.branches
        ]
        unused = [
            one.place for key, one in original.branches.items() if key not in argument.branches
        ]
        if unknown and unused:
            yield pair.difference(unused, unknown)
    for key, branch in islice(argument.branches.items(), _MOST_COMPARED):
        if key.startswith("=") and key not in original.branches:
            continue
        model = original.branches.get(key) or original.branches["other"]
        if lost := _lost_in_branch(model, branch, outside):
            may_drop = is_plural and (key.startswith("=") or _is_single(argument, key, pair))
            if not (may_drop and _is_number_of(argument, lost, model)):
                items = quoted(pair.source[start:end] for start, end in places(lost))
                message = f"the branch `{key}` lacks {items}"
                yield Fault(pair.row, message, places(lost), [branch.place])


def _lost_in_branch(model: Branch, branch: Branch, outside: list[Placeholder]) -> list[Placeholder]:
    return _absent(_shown(model.arguments), _shown(branch.arguments) + outside)


def _is_single(argument: Argument, category: str, pair: Pair) -> bool:
    return plural_rule(pair.language, argument.type == "selectordinal").is_single_number(category)


def _is_number_of(argument: Argument, lost: list[Placeholder], model: Branch) -> bool:
    shown = [
        one._replace(kind=INTEGER) if one.name == argument.name else one
        for one in _shown(model.arguments)
    ]
    names = {one.name for one in lost}
    return is_the_number([one for one in shown if one.name in names], shown)


def _all(arguments: Iterable[Argument]) -> Iterator[Argument]:
    for argument in arguments:
        yield argument
        for branch in argument.branches.values():
            yield from _all(branch.arguments)


def _shown(arguments: Iterable[Argument], *, into_branches: bool = True) -> list[Placeholder]:
    """Return the arguments whose values a reader sees where every choice falls on `other`."""
    shown = []
    for argument in arguments:
        if not argument.branches:
            shown.append(Placeholder(argument.name, "", argument.place))
        elif into_branches:
            shown += _shown(argument.branches["other"].arguments)
    return shown


def _absent(own: list[Placeholder], others: list[Placeholder]) -> list[Placeholder]:
    names = {other.name for other in others}
    return [one for one in own if one.name not in names]
