"""Placeholders that a sign introduces: `%1`, `%name%`, `$NAME$`, `$1`, `:name` and `@name`.

Prose has such signs too, so an undeclared syntax counts only if the source clearly uses it.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from refree.checks.check import NO_CAP, Fault
from refree.checks.placeholders.pair import Pair, Placeholder, compare
from refree.metadata import Syntax

_PERCENTAGE = re.compile(r"(?<![%\d])(\d{1,3})(?:[.,]\d+)?\s?[%％٪]")
_QT = re.compile(r"%L?(?P<name>[1-9]\d?+(?!\$[-+#0-9.l]{0,6}[sdf@])|n)")
_CLEARLY_QT = re.compile(r"(?<![\d%])%(?:L?1(?![\d$]|[.,]\d|[dsf]\b)|L\d|L?n\b)")
_DOLLAR_NUMBER = re.compile(r"(?<![A-Z$%])(?<!%\d)\$(?P<name>[1-9])(?!\d|[.,]\d)", re.ASCII)
_PRICE = re.compile(r"\$\d(?:\d|[.,]\d|[kKmM]\b|bn| ?(?:[mb]|tr)illion)")


@dataclass(frozen=True)
class _Style:
    signs: str
    pattern: re.Pattern[str]
    """Its group `name` names the argument."""
    evidence: re.Pattern[str]
    """What shows that a source uses the style."""
    syntax: Syntax | None = None
    normalise: Callable[[str], str] = str
    is_ambiguous: bool = False
    """Whether it is sought only where no other syntax is declared."""
    takes_endings: bool = False
    """Whether the program replaces the name even if letters follow it."""


_NOT_AFTER_WORD = r"(?<![^\s(\[\"'“‘«„>])"

_STYLES = (
    _Style(
        "%",
        re.compile(r"%(?P<name>[^\W\d][\w.-]{1,60}+)%"),
        # Not "%dx%d" or "%smin%s".
        re.compile(r"(?<!%)%(?:[A-Z][A-Z_\d]{1,40}|id|[A-Za-z_][\w.-]{2,60}+(?!%[sd\d]\b))%"),
        "symfony",
    ),
    _Style(
        "$",
        re.compile(r"\$(?P<name>[\w@]{1,60}+)\$"),
        re.compile(r"\$[A-Za-z_]\w{1,60}+\$", re.ASCII),
        "webextension",
        str.lower,
    ),
    _Style(
        "$",
        # i18next's nesting, and Make's variables.
        re.compile(r"\$t?\((?P<name>[\w.:-]{1,200}+)(?:\)|(?=,))"),
        re.compile(r"\$t?\([A-Za-z_]"),
        "i18next",
    ),
    _Style(
        "$",
        re.compile(r"(?<!\$)\$(?P<name>[^\W\d]\w{0,60}+)"),
        re.compile(r"(?<![\w$])\$(?:[a-z_]\w{2}|[A-Z_]{4})", re.ASCII),
        takes_endings=True,
    ),
    _Style(
        ":",
        re.compile(r"(?<![A-Za-z\d:]):(?P<name>[^\W\d]\w{0,60}+)"),
        re.compile(rf"{_NOT_AFTER_WORD}:[A-Za-z][A-Za-z_]{{2,60}}+(?![:\w])", re.ASCII),
        "laravel",
        # `:Name` and `:NAME` change the case of the value.
        str.lower,
        is_ambiguous=True,
        takes_endings=True,
    ),
    _Style(
        "@%",
        re.compile(r"(?<![A-Za-z\d%])(?P<name>[@%][^\W\d]\w{1,60}+)"),
        # Not a handle with its server, and not `%smore`, `%dpx` or `%lld`.
        re.compile(
            rf"{_NOT_AFTER_WORD}(?:@(?!mention)|%(?![sd]|l[ldu]|zu))[a-z][a-z_]{{2,60}}+"
            r"(?![\w@%]|\.\w)",
            re.ASCII,
        ),
        "drupal",
        is_ambiguous=True,
        takes_endings=True,
    ),
)


def compare_named(pair: Pair) -> Iterator[Fault]:
    written = "".join(pair.sources)
    for style in _STYLES:
        if style.syntax not in pair.syntaxes:
            if style.is_ambiguous and pair.syntaxes:
                continue
            if not any(sign in written for sign in style.signs):
                continue
            if not pair.source_has(style.evidence):
                continue
        yield from _compare_style(pair, style)
        pair.blank(style.pattern)


def _compare_style(pair: Pair, style: _Style) -> Iterator[Fault]:
    matches = (match for source in pair.sources for match in style.pattern.finditer(source))
    known = {style.normalise(match["name"]) for match in matches}

    def parse(text: str) -> list[Placeholder]:
        found = []
        for match in style.pattern.finditer(text):
            name = style.normalise(match["name"])
            if style.takes_endings:
                beginnings = (name[:end] for end in range(len(name), 0, -1))
                name = next((one for one in beginnings if one in known), name)
            found.append(Placeholder(name, "", match.span()))
        return found

    for fault in compare(pair, parse):
        # A sign that only the target has may be its own punctuation.
        if fault.source or not fault.target or not style.takes_endings:
            yield fault


def compare_qt(pair: Pair) -> Iterator[Fault]:
    """`%1`, `%L1` and `%n`, as in Qt and KDE."""
    is_declared = "qt" in pair.syntaxes or "kde" in pair.syntaxes
    if not is_declared and not pair.source_has(_CLEARLY_QT):
        return
    # Turkish and Basque write 5% as %5.
    in_source = set(_PERCENTAGE.findall(pair.source))
    in_target = set(_PERCENTAGE.findall(pair.target))
    arguments = {match["name"] for source in pair.sources for match in _QT.finditer(source)}
    percentages = {number[:2] for number in in_source} - arguments
    if not is_declared:
        percentages |= in_target

    def parse(text: str) -> list[Placeholder]:
        return [one for one in _named_by(_QT, text) if one.name not in percentages]

    if arguments:
        yield from compare(pair, parse)
    else:
        # With no argument to fill in, `%50` can only be a percentage.
        yield from compare(pair, lambda text: [one for one in parse(text) if len(one.name) == 1])
    pair.blank(_QT)


def compare_dollar_numbers(pair: Pair) -> Iterator[Fault]:
    """`$1` is an argument in WebExtension and MediaWiki, and a price elsewhere."""
    arguments = {one.name for one in _named_by(_DOLLAR_NUMBER, pair.source)}
    ceiling = None
    if "webextension" not in pair.syntaxes:
        counts_up = arguments == set(map(str, range(1, len(arguments) + 1)))
        if pair.syntaxes or not arguments or not counts_up or _PRICE.search(pair.source):
            return
        if not _DOLLAR_NUMBER.search(pair.target):
            if all(digit in pair.target for digit in arguments):
                return
            ceiling = NO_CAP if len(arguments) == 1 else None
    yield from compare(pair, lambda text: _named_by(_DOLLAR_NUMBER, text), ceiling)


def _named_by(pattern: re.Pattern[str], text: str) -> list[Placeholder]:
    return [Placeholder(match["name"], "", match.span()) for match in pattern.finditer(text)]
