"""Variables that a program fills in: printf, braces, shell and ICU styles."""

import re
from collections import Counter

from refree.checks.literals import ADDRESS, PRINTF
from refree.checks.verdict import ERROR, NO_CAP, Finding

_NAMED = re.compile(
    r"%[A-Z][A-Z_\d]{1,40}%|\$\([A-Za-z_]\w{0,60}\)|(?<![\w$])\$(?:[a-z_]\w{2}|[A-Z_]{4})\w*"
    r"|(?<![\d%])%[1-9](?![\d$]|[.,]\d)",
    re.ASCII,
)
# A date format's fields rightly differ between locales.
_DATE_FORMAT = re.compile(r"(?<![\d%])%[-_]?[YyHIMmBbAaTR](?![A-Za-z_])")
_PERCENTAGE = re.compile(r"(\d)\s?[%％٪]")
_BRACE = re.compile(r"[{}]")
_DOUBLE_BRACED = re.compile(r"\{\{([^{}]{1,200})\}\}|\{%([^{}]{1,200})%\}")
_ARGUMENT = re.compile(
    r"\s{0,4}([\w.$\[\]-]{0,60})\s{0,4}(?:[:!][^{}]{0,40})?"
    r"(?:\}|,\s{0,40}(plural|selectordinal|select|choice|number|date|time|-?\d+)\b)"
)
_BRANCHING = ("plural", "select", "selectordinal")


def judge_placeholders(source: str, target: str) -> Finding | None:
    source, target = ADDRESS.sub(" ", source), ADDRESS.sub(" ", target)
    expected, found = _named(source, target), _named(target, source)
    if expected != found:
        return Finding("placeholders", ERROR)
    if "%" not in source + target or _DATE_FORMAT.search(source):
        return None
    expected_types, found_types = _anonymous(source), _anonymous(target)
    if expected_types == found_types:
        return None
    # The singular of a plural message may say "one" in place of its count, or the reverse.
    only_a_count = not expected_types and found_types == Counter("d")
    return Finding("placeholders", NO_CAP if only_a_count else ERROR)


def _named(text: str, other: str) -> set[str]:
    """Return the placeholders that have a name or a number, which may be used many times."""
    # Turkish and Basque write 5% as %5.
    percentages = {f"%{digit}" for digit in _PERCENTAGE.findall(other)}
    names = set(_NAMED.findall(PRINTF.sub(" ", text))) - percentages
    names.update(match["name"] + match["type"] for match in PRINTF.finditer(text) if match["name"])
    if "{" in text or "}" in text:
        names.update("".join(match[0].split()) for match in _DOUBLE_BRACED.finditer(text))
        names.update(_braced(_DOUBLE_BRACED.sub(" ", text)))
    return names


def _braced(text: str) -> set[str]:
    names = set()
    # For each open brace, whether its children are the branches of an ICU plural or select.
    branching: list[bool] = []
    nameless = 0
    for brace in _BRACE.finditer(text):
        if brace[0] == "}":
            del branching[-1:]
            continue
        is_branch = bool(branching) and branching[-1]
        argument = None if is_branch else _ARGUMENT.match(text, brace.end())
        if argument:
            name, style = argument.groups("")
            nameless += not name
            sigil = "$" if text[brace.start() - 1 : brace.start()] == "$" else ""
            names.add(f"{sigil}{{{name or -nameless},{style}}}")
        branching.append(argument is not None and argument[2] in _BRANCHING)
    if any(branching):
        names.add("{")
    return names


def _anonymous(text: str) -> Counter[str]:
    """Count printf conversions by type. `%2$s` counts as `%s`, since that is how one reorders."""
    text = text.replace("%%", " ")
    types: Counter[str] = Counter()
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
        types[match["type"].replace("i", "d")] += 1
    return types
