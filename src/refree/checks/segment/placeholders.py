"""Variables that a program fills in: printf, braces, shell and ICU styles."""

import re
from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import MODERATE, NO_CAP, Check, Fault, difference
from refree.checks.shared.literals import ADDRESS
from refree.checks.shared.scripts import MARKUP
from refree.text.markup import PRINTF
from refree.text.offsets import Range, TrackedText, surplus

_NAMED = re.compile(
    r"%[A-Z][A-Z_\d]{1,40}%|\$\([A-Za-z_]\w{0,60}\)|(?<![\w$])\$(?:[a-z_]\w{2}|[A-Z_]{4})\w*"
    r"|(?<![\d%])%[1-9](?![\d$]|[.,]\d)",
    re.ASCII,
)
# A date format's fields rightly differ between locales.
_DATE_FORMAT = re.compile(r"(?<![\d%])%[-_]?[YyHIMmBbAaTR](?![A-Za-z_])")
_PERCENTAGE = re.compile(r"(\d)\s?[%％٪]")
_ESCAPED_PERCENT = re.compile("%%")
_BRACE = re.compile(r"[{}]")
_DOUBLE_BRACED = re.compile(r"\{\{([^{}]{1,200})\}\}|\{%([^{}]{1,200})%\}")
_ARGUMENT = re.compile(
    r"\s{0,4}([\w.$\[\]-]{0,60})\s{0,4}(?:[:!][^{}]{0,40})?"
    r"(?:\}|,\s{0,40}(plural|selectordinal|select|choice|number|date|time|-?\d+)\b)"
)
_BRANCHING = ("plural", "select", "selectordinal")

_Named = dict[str, tuple[TrackedText, Range]]
"""Each placeholder's identity, with a text and a range in it where it occurs."""


def find(batch: Batch) -> Iterator[Fault]:
    for row, source, target in batch.pairs(batch.counts.rows_with(MARKUP)):
        plain_source = TrackedText(source).sub(ADDRESS, " ")
        plain_target = TrackedText(target).sub(ADDRESS, " ")
        lost, added = _compare_named(plain_source, plain_target)
        ceiling = MODERATE
        if not (lost or added):
            lost, added, ceiling = _compare_anonymous(plain_source, plain_target)
        if lost or added:
            yield difference(row, (source, target), lost, added, ceiling)


def _compare_named(source: TrackedText, target: TrackedText) -> tuple[list[Range], list[Range]]:
    """Return the lost placeholders and the added ones."""
    expected, found = _named(source, target.text), _named(target, source.text)
    return _absent(expected, found), _absent(found, expected)


def _absent(named: _Named, others: _Named) -> list[Range]:
    return [text.original(*place) for name, (text, place) in named.items() if name not in others]


def _compare_anonymous(
    source: TrackedText, target: TrackedText
) -> tuple[list[Range], list[Range], float]:
    """Return the lost conversions, the added ones, and the ceiling if there are any."""
    if "%" not in source.text + target.text or _DATE_FORMAT.search(source.text):
        return [], [], NO_CAP
    source, target = source.sub(_ESCAPED_PERCENT, " "), target.sub(_ESCAPED_PERCENT, " ")
    expected, found = _anonymous(source.text), _anonymous(target.text)
    kinds = sorted([kind for kind, _ in found])
    if kinds == sorted([kind for kind, _ in expected]):
        return [], [], NO_CAP
    # The singular of a plural message may say "one" in place of its count, or the reverse.
    ceiling = NO_CAP if not expected and kinds == ["d"] else MODERATE
    lost, added = (
        _unpaired(expected, found, source, target),
        _unpaired(found, expected, target, source),
    )
    return lost, added, ceiling


def _unpaired(
    own: list[tuple[str, Range]],
    others: list[tuple[str, Range]],
    text: TrackedText,
    other: TrackedText,
) -> list[Range]:
    """Pair conversions that are written alike first, so that a lost `%1$s` is not named `%2$s`."""
    written = {other.text[start:end] for _, (start, end) in others}
    alike_first = sorted(own, key=lambda one: text.text[slice(*one[1])] not in written)
    return text.originals(sorted(surplus(alike_first, others)))


def _named(text: TrackedText, other: str) -> _Named:
    """Return the placeholders that have a name or a number, which may be used many times."""
    # Turkish and Basque write 5% as %5.
    percentages = {f"%{digit}" for digit in _PERCENTAGE.findall(other)}
    rest = text.sub(PRINTF, " ")
    names = {
        match[0]: (rest, match.span())
        for match in _NAMED.finditer(rest.text)
        if match[0] not in percentages
    }
    if "%(" in text.text:
        for match in PRINTF.finditer(text.text):
            if match["name"]:
                names[match["name"] + match["type"]] = text, match.span()
    if "{" in text.text:
        for match in _DOUBLE_BRACED.finditer(text.text):
            names["".join(match[0].split())] = text, match.span()
        names |= _braced(text.sub(_DOUBLE_BRACED, " "))
    return names


def _braced(edited: TrackedText) -> _Named:
    text = edited.text
    names: _Named = {}
    # For each open brace, its range if its children are the branches of an ICU plural or select.
    branching: list[Range | None] = []
    nameless = 0
    for brace in _BRACE.finditer(text):
        if brace[0] == "}":
            del branching[-1:]
            continue
        is_branch = bool(branching and branching[-1])
        argument = None if is_branch else _ARGUMENT.match(text, brace.end())
        if argument is None:
            branching.append(None)
            continue
        name, style = argument.groups("")
        if not name:
            nameless += 1
        sigil = "$" if text.endswith("$", 0, brace.start()) else ""
        place = brace.start() - len(sigil), argument.end()
        names[f"{sigil}{{{name or -nameless},{style}}}"] = edited, place
        branching.append(place if style in _BRANCHING else None)
    if unclosed := next(filter(None, branching), None):
        names["unclosed"] = edited, (unclosed[0], len(text))
    return names


def _anonymous(text: str) -> list[tuple[str, Range]]:
    """Return the type of each printf conversion. `%2$s` is a `%s` that has been reordered."""
    conversions = []
    positions = set()
    for match in PRINTF.finditer(text):
        start, end = match.span()
        # In "100%ig", "20 %ige" and "%50ean" the sign means per cent.
        after_number = text[max(start - 2, 0) : start].rstrip()[-1:].isdigit()
        if match["name"] or match[0] in positions:
            continue
        in_word = text[end : end + 1].isalpha()
        if after_number and (in_word or match["type"] not in "ds"):
            continue
        if in_word and match["type"] not in "ds" and match[0][1] in "-'123456789":
            continue
        if "$" in match[0]:
            positions.add(match[0])
        conversions.append((match["type"].replace("i", "d"), (start, end)))
    return conversions


CHECK = Check(
    flag="placeholders",
    severity="error",
    ceiling=MODERATE,
    message="a placeholder was changed, lost or added",
    find=find,
)
