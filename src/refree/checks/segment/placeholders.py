"""Variables that a program fills in. `checks.placeholders` has the rules of each syntax."""

import re
from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import MODERATE, Check, Fault
from refree.checks.placeholders import braces, icu, printf, sigils
from refree.checks.placeholders.pair import Pair
from refree.checks.shared.literals import ADDRESS, PHRASE_TAG
from refree.checks.shared.scripts import MARKUP
from refree.metadata import Metadata

# The commonest placeholders, or else a lone sign.
_TOKEN = re.compile(
    r"%(?:\d\$)?[sd@](?![\w%])|%\d(?![\w$]|\.\d)|%?\{\w+\}|\{\{\w+\}\}|\{ \$\w+ \}"
    r"|[%${}@]|:(?=[A-Za-z])",
    re.ASCII,
)
# A sign that is not plainly that of a percentage or a price.
_NOT_PROSE = re.compile(
    r"[{}%$](?:(?<=[{}])|(?<=%)(?![\s,;)]|\.(?![\d*])|$)|(?<=\$)(?!\s|\d[\d.,]\d))"
)
# Where `:name` or `@name` may begin.
_SIGN_BEFORE_NAME = re.compile(r"[:@](?<!\w.)[A-Za-z]")
# Only Java's MessageFormat doubles the apostrophe in a word.
_JAVA_APOSTROPHE = re.compile(r"\w''\w")
# The numbers that a form serves in Symfony and Laravel: "{0} No files|{1} One file".
_INTERVAL = re.compile(r"(?:^|\|) ?\{\d[\d, ]{0,20}\}")


def find(batch: Batch) -> Iterator[Fault]:
    with_markup = set(batch.counts.rows_with(MARKUP))
    language = batch.tags[1] if batch.tags else ""
    for row, source, target in batch.pairs():
        metadata = batch.segments[row].metadata
        may_have_names = (":" in source or "@" in source) and _SIGN_BEFORE_NAME.search(source)
        if not (row in with_markup or metadata.plural or may_have_names):
            continue
        is_undeclared = not (metadata.syntaxes or metadata.plural or may_have_names)
        if is_undeclared and not (_NOT_PROSE.search(source) or _NOT_PROSE.search(target)):
            continue
        if not _is_plainly_right(source, target, metadata):
            pair = Pair(row, source, target, metadata.syntaxes, metadata.plural, language)
            yield from list(_compare(pair)) or _half_placeholder(row, source, target, metadata)


def _is_plainly_right(source: str, target: str, metadata: Metadata) -> bool:
    """Most targets have the same simple placeholders in the same order, which is quick to see."""
    tokens = _TOKEN.findall(source)
    if tokens != _TOKEN.findall(target) or 1 in map(len, tokens):
        return False
    if "'" in target and ("'{" in target or "java" in metadata.syntaxes or "''" in source):
        return False
    return not metadata.plural or tokens == _TOKEN.findall(metadata.plural.source_forms[-1])


def _compare(pair: Pair) -> Iterator[Fault]:
    """Declared syntaxes come first, and then those that the text itself shows."""
    syntaxes = pair.syntaxes
    for syntax in syntaxes:
        if syntax in printf.DIALECTS:
            yield from printf.compare_declared(pair, syntax)
    if "rails" in syntaxes or "%<" in pair.source:
        yield from braces.compare_rails(pair)
    if any("{" in text for text in (pair.target, *pair.sources)):
        yield from _compare_braces(pair)
    if "qt" in syntaxes or "kde" in syntaxes:
        yield from sigils.compare_qt(pair)
    # What looks like a placeholder in an address is an escape, as in `%20s`.
    pair.blank(ADDRESS)
    yield from sigils.compare_named(pair)
    if "$" in pair.source or "$" in pair.target:
        yield from sigils.compare_dollar_numbers(pair)
    if any("%" in text for text in (pair.target, *pair.sources)):
        yield from sigils.compare_qt(pair)
        if "no-printf" not in syntaxes:
            yield from printf.compare_likely(pair)


def _half_placeholder(row: int, source: str, target: str, metadata: Metadata) -> Iterator[Fault]:
    """Find what is left of a broken placeholder that the target may do without, or has twice."""
    has_escapes = "python-brace" in metadata.syntaxes or "dotnet" in metadata.syntaxes
    if "{" not in source or has_escapes or PHRASE_TAG.search(source):
        return
    if (stray := braces.unmatched_brace(target)) and not braces.unmatched_brace(source):
        yield Fault(row, f"`{target[stray[0]]}` has no matching brace", target=[stray])


def _compare_braces(pair: Pair) -> Iterator[Fault]:
    if not pair.syntaxes and _JAVA_APOSTROPHE.search(pair.source) and "{0" in pair.source:
        pair.syntaxes = ("java",)
    if "|" in pair.source and ("%count%" in pair.source or ":count" in pair.source):
        pair.blank(_INTERVAL)
    syntaxes = pair.syntaxes
    if "fluent" in syntaxes:
        yield from braces.compare_fluent(pair)
    elif "python-brace" in syntaxes or "dotnet" in syntaxes:
        yield from braces.compare_format_fields(pair)
    elif "icu" in syntaxes or "java" in syntaxes or _has_branches(pair):
        yield from icu.compare(pair)
    yield from braces.compare_double(pair)
    yield from braces.compare_single(pair)


def _has_branches(pair: Pair) -> bool:
    return bool(icu.BRANCHING.search(pair.source) or icu.BRANCHING.search(pair.target))


CHECK = Check(
    flag="placeholders",
    severity="error",
    ceiling=MODERATE,
    message="a placeholder was changed, lost or added",
    find=find,
)
