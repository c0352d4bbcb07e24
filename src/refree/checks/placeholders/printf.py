"""printf and its relatives, with the rules of `msgfmt -c` for the order and types of arguments."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import count

from refree.checks.check import NO_CAP, Fault, quoted
from refree.checks.placeholders.pair import (
    INTEGER,
    Malformed,
    Pair,
    Parser,
    Placeholder,
    compare,
    places,
    unmatched,
)
from refree.metadata import Syntax
from refree.text.markup import PRINTF
from refree.text.offsets import surplus

_POSITION = r"(?:(?P<position>[1-9]\d{0,3})\$)?"
_WIDTH = r"(?:\d++|\*(?:[1-9]\d{0,3}\$)?)?(?:\.(?:\d++|\*(?:[1-9]\d{0,3}\$)?)?)?"
_STAR = re.compile(r"\*(?:(\d+)\$)?")
_NUMBERED = re.compile(r"%(?:\d+\$|[(<](?!PRI))")
_MACRO = r"<PRI(?P<macro>[diouxX])(?P<macro_size>(?:LEAST|FAST)?(?:8|16|32|64)|MAX|PTR)>"
_C_SIZE = r"(?P<size>hh|ll|[hlLqjzZt])?"
_SAME_SIZE = {"L": "ll", "q": "ll", "Z": "z", "MAX": "j"}
# A date format's fields rightly differ between locales.
_DATE_FORMAT = re.compile(r"(?<![\d%])%[-_]?[YyHIMmBbAaTR](?![A-Za-z_])")
_LIKELY_DIRECTIVE = re.compile(rf"%%|%{_MACRO}|%(?:\d\$)?#@\w+@|{PRINTF.pattern}", re.ASCII)


def _types(**letters_of_type: str) -> dict[str, str]:
    return {letter: name for name, letters in letters_of_type.items() for letter in letters}


@dataclass(frozen=True)
class Dialect:
    directive: re.Pattern[str]
    """Matches at every `%`. Its group `type` is missing where the directive is invalid."""
    types: Mapping[str, str]
    """By letter. A directive with another letter, such as `%%`, takes no argument."""
    is_strict: bool = False
    """Whether arguments must be all numbered or named, or none, and no number be left out."""

    def parse(self, text: str) -> list[Placeholder]:
        found: list[Placeholder] = []
        positions = map(str, count(1))
        styles = set[bool]()
        for match in self.directive.finditer(text):
            parts = match.groupdict("")
            if not parts["type"] or _is_accidental(match):
                end = min(match.end() + 1, len(text))
                raise Malformed("is no valid placeholder; write `%%` for %", (match.start(), end))
            if not (kind := self._kind(parts)):
                continue
            arguments = [(star[1] or "", INTEGER) for star in _STAR.finditer(match[0])]
            for name, kind_of_argument in [*arguments, (parts["position"], kind)]:
                styles.add(bool(name))
                if name == "<":
                    name = found[-1].name if found else "0"
                found.append(Placeholder(name or next(positions), kind_of_argument, match.span()))
            if self.is_strict and len(styles) > 1:
                raise Malformed("mixes arguments with and without a position", match.span())
        return found

    def _kind(self, parts: Mapping[str, str]) -> str:
        if variable := parts.get("variable"):
            return variable
        kind = self.types.get(parts.get("macro") or parts["type"][0], "")
        size = parts.get("macro_size") or parts.get("size", "")
        size = _SAME_SIZE.get(size, size)
        if INTEGER in kind:
            return f"{size} {kind}".lstrip()
        if kind == "float":
            return "long float" if size == "ll" else kind
        return f"wide_{kind}" if size in ("l", "ll") else kind


def _is_accidental(match: re.Match[str]) -> bool:
    """The flag for a space goes with numbers, so `% s` and `% done` are slips or percentages."""
    is_in_word = match.string[match.end() : match.end() + 1].isalpha()
    return " " in match[0] and (match["type"] in "s@" or is_in_word)


def _directive(body: str) -> re.Pattern[str]:
    return re.compile(f"%(?:{body})?", re.ASCII)


_C_TYPES = _types(
    integer="di",
    unsigned_integer="ouxX",
    float="eEfFgGaA",
    char="c",
    wide_char="C",
    string="s",
    wide_string="S",
    pointer="p",
    count_pointer="n",
)

DIALECTS: dict[Syntax, Dialect] = {
    "c": Dialect(
        _directive(
            rf"{_POSITION}[-+ #0'I]*+{_WIDTH}{_C_SIZE}(?P<type>{_MACRO}|[%mdiouxXeEfFgGaAcCsSpn])"
        ),
        _C_TYPES,
        is_strict=True,
    ),
    "apple": Dialect(
        _directive(
            rf"{_POSITION}(?:(?=#@)|[-+ #0']*+){_WIDTH}{_C_SIZE}"
            r"(?P<type>#@(?P<variable>\w+)@|[%@diDouOUxXeEfFgGaAcCsSp])"
        ),
        _C_TYPES | _types(object="@", integer="D", unsigned_integer="OU"),
    ),
    "java-printf": Dialect(
        _directive(
            r"(?:(?P<position>[1-9]\d{0,3}(?=\$)|<)\$?)?[-#+ 0,(]*+\d*+(?:\.\d++)?"
            r"(?P<type>[tT][A-Za-z]|[%nbBhHsScCdoxXeEfgGaA])"
        ),
        _types(object="bBhHsS", char="cC", integer="doxX", float="eEfgGaA", time="tT"),
    ),
    "javascript": Dialect(
        _directive(rf"{_POSITION}[-+ 0I]*+\d*+(?:\.\d*+)?(?P<type>[%csbdoxXfj])"),
        _types(char="c", string="s", integer="bdoxX", float="f", any="j"),
    ),
    "php": Dialect(
        _directive(rf"{_POSITION}(?:[-+ 0]|'.)*+\d*+(?:\.\d++)?l?(?P<type>[%bduoxXeEfFgGcs])"),
        _types(integer="bduoxX", float="eEfFgG", char="c", string="s"),
    ),
    "python": Dialect(
        _directive(
            r"(?:\((?P<position>[^()]{1,200})\))?[-+ #0]*+(?:\d++|\*)?(?:\.(?:\d++|\*)?)?[hlL]?"
            r"(?P<type>[%csraiduoxXeEfFgG])"
        ),
        _types(char="c", string="sra", integer="iduoxX", float="eEfFgG"),
        is_strict=True,
    ),
}


def compare_declared(pair: Pair, syntax: Syntax) -> Iterator[Fault]:
    """Some formats declare a syntax for all entries, even those that are never formatted."""
    dialect = DIALECTS[syntax]
    parse = cache(dialect.parse)
    try:
        forms = [parse(source) for source in pair.sources]
    except Malformed:
        return
    # Else "100% sure" would hold `% s`.
    if not any(_is_formatted(source, dialect) for source in pair.sources):
        return
    if syntax == "python" and pair.plural and any(one.name.isdecimal() for one in forms[-1]):
        # Python raises an error unless every value of a tuple is used.
        pair.plural = pair.plural._replace(is_single_number=False)
    faults = list(_compare(pair, parse))
    yield from faults or (_skipped_argument(pair, parse) if syntax == "c" else ())
    pair.blank(dialect.directive)


def _is_formatted(text: str, dialect: Dialect) -> bool:
    return any(" " not in match[0] for match in dialect.directive.finditer(text))


def _skipped_argument(pair: Pair, parse: Parser) -> Iterator[Fault]:
    """C cannot find an argument unless it is told the types of those before it."""
    found = parse(pair.target)
    positions = {int(one.name) for one in found}
    if found and max(positions) > len(positions):
        last = max(found, key=lambda one: int(one.name))
        yield pair.malformed(Malformed("comes after an argument that is left out", last.place))


def compare_likely(pair: Pair) -> Iterator[Fault]:
    """Compare what looks like printf in a text that may just as well hold percentages."""
    if pair.source_has(_DATE_FORMAT):
        return
    found = _likely_placeholders(pair.target)
    is_lone_number = len(found) == 1 and found[0].is_number
    if is_lone_number and not any(map(_likely_placeholders, pair.sources)):
        # The singular of a plural message may say "one" in place of its count.
        yield pair.difference([], places(found), NO_CAP)
    else:
        yield from _compare(pair, _likely_placeholders)


def _likely_placeholders(text: str) -> list[Placeholder]:
    found = []
    positions = map(str, count(1))
    for match in _LIKELY_DIRECTIVE.finditer(text):
        if match[0] == "%%" or _is_percentage(match):
            continue
        letter = match["macro"] or match["type"] or match[0].partition("#")[2]
        position = match["name"] or match[0][1:].partition("$")[0]
        name = position.strip("()") if match["name"] or position.isdecimal() else next(positions)
        kind = INTEGER if letter in "diu" else letter
        found.append(Placeholder(name, kind, match.span()))
    return found


def _is_percentage(match: re.Match[str]) -> bool:
    """In "100%ig", "20 %ige" and "%50ean" the sign means per cent."""
    if match["name"] or not match["type"] or "$" in match[0]:
        return False
    text, (start, end) = match.string, match.span()
    in_word = text[end : end + 1].isalpha()
    is_usual = match["type"] in "ds@"
    if text[max(start - 2, 0) : start].rstrip()[-1:].isdigit():
        return in_word or not is_usual
    return in_word and not is_usual and match[0][1] in "-'123456789"


def _compare(pair: Pair, parse: Parser) -> Iterator[Fault]:
    for fault in compare(pair, parse):
        is_numbered = _NUMBERED.search(pair.source) or _NUMBERED.search(pair.target)
        yield fault if is_numbered or not fault.source else _by_type(pair, parse, fault)


def _by_type(pair: Pair, parse: Parser, fault: Fault) -> Fault:
    """Name what happened, since one lost argument shifts all those after it."""
    expected, found = parse(pair.source), parse(pair.target)
    in_source, in_target = ([one[1:] for one in side] for side in (expected, found))
    lost, added = surplus(in_source, in_target), surplus(in_target, in_source)
    if lost or added:
        return pair.difference(lost, added, fault.ceiling)
    moved = unmatched(found, expected)
    items = quoted(pair.target[start:end] for start, end in places(moved))
    return fault._replace(message=f"{items} are not in the source's order, and have no positions")
