"""Addresses, command-line options and code, which a translation must keep as they are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refree.checks.batch import Batch
from refree.checks.check import MODERATE, NO_CAP, Check, Fault, difference
from refree.checks.shared.literals import is_statement, without_language
from refree.text.offsets import Range

_INNER_DOT = re.compile(r"\.[a-z]")
_OPENING_DASH = re.compile(r"-(?<!\w-)[-A-Za-z]")

_EXTENSIONS = (
    "bat cfg conf csv dll docx? exe gz html? ini jpe?g js json log md pdf php png py rb sh sql "
    "svg toml txt xlsx? xml ya?ml zip"
)
# The name of a group is the kind of literal. Every repeat is bounded or possessive.
_LITERAL = re.compile(
    r"""\]\((?P<link>[^\s()]{1,500}+)\)|\bhref=["'](?P<href>[^"'<>\s]{1,2000}+)["']"""
    r"|(?P<url>\b(?:[A-Za-z]{2,8}://|www\.)[!#-&(-;=?-_a-z|~]*[\w/#=%])"
    r"|(?<![\w.+-])(?P<email>\w[\w.+-]{0,63}+@[\w-]++(?:\.[\w-]++)+)"
    r"|(?<!`)`(?P<code>[^`'\n]{1,200}+)`"
    r"""|(?<![^\s(\["'`|,>])(?:"""
    r"(?P<option>--(?!(?:and|but|or|the|an?|in|of|to|it|is)\s)[a-z][a-z\d]++(?:-[a-z\d]++)*+(?!--)"
    r"|-[A-Za-z](?=,? --|\]|\s(?-i:[a-z<])|$))"
    r"|(?P<path>(?:~|\.{1,2})?(?:/[\w.-]{0,60}\w){2,20}+)"
    rf"|(?P<file>[\w-]{{1,60}}+(?:[./][\w-]{{1,60}}){{0,9}}\.(?:{'|'.join(_EXTENSIONS.split())})\b)"
    r"|(?P<call>[A-Za-z_][\w.]{1,60}+\(\))"
    r"|(?P<name>[a-z]{2,30}+(?:_[a-z\d]{2,30}+){1,9}+|[A-Z]{2,30}+(?:_[A-Z\d]{2,30}+){1,9}+)"
    r"(?![\w%}>)$=]))",
    re.ASCII,
)
# Words that show an address or a file name to be an example, which may be translated.
_EXAMPLE = re.compile(
    r"(?:you|my|user|name|e-?mail|some|john|jane|first|example|sample|file)(?:[\w.-]*@|[\w-]*\.\w+$)"
    r"|\w+://(?:www\.)?example\.\w+$|[\w-]+\.(?:txt|docx?|xlsx?|pdf|jpe?g|png)$"
    r"|.*[/.@](?:your|my)?[-_]?(?:domain|site|server|host|company|path/to)\b",
    re.IGNORECASE,
)
# A language may join its endings to a literal, but these must not go on.
_ENDS = {"option": r"(?![a-z\d])", "url": r"(?![/.]?[a-z\d])", "email": r"(?!\.?[a-z\d])"}
_PLACEHOLDER = re.compile(r"%(?![0-9A-Fa-f]{2})|[{}$]")
# Backticks are also put around the names of buttons.
_CODE_SIGN = re.compile(r"\w[_./=(]\w|\w\(\)|(?<!\S)--?[a-z]|[a-z][A-Z]|[$@]\w")
_SPACE = re.compile(r"\s+")


class _Literal(NamedTuple):
    kind: str
    text: str
    place: Range


def find(batch: Batch) -> Iterator[Fault]:
    for row, source, target in batch.pairs():
        if _may_have_literals(source) and (expected := _literals(source)):
            yield from _compare(row, source, target, expected)


def _may_have_literals(text: str) -> bool:
    """Most sentences have none, and these searches are far quicker than one pattern for all."""
    if "/" in text or "@" in text or "_" in text or "`" in text or "()" in text or "](" in text:
        return True
    return bool(_INNER_DOT.search(text) or ("-" in text and _OPENING_DASH.search(text)))


def _literals(text: str) -> list[_Literal]:
    return [
        _Literal(kind, match[kind], match.span(kind))
        for match in _LITERAL.finditer(text)
        if (kind := match.lastgroup)
    ]


def _compare(row: int, source: str, target: str, expected: list[_Literal]) -> Iterator[Fault]:
    found = _literals(target)
    written = {one[:2] for one in found}
    # Each search reads the whole target, so a text with very many literals has only some sought.
    doubtful = [one for one in expected if one[:2] not in written][:100]
    lost = [one for one in doubtful if not _is_kept(one, target, found)]
    known = {one.text for one in expected}
    for is_sure in (True, False):
        if some := [one for one in lost if _must_stay(one) == is_sure]:
            kinds = {one.kind for one in some}
            added = [one.place for one in found if one.kind in kinds and one.text not in known]
            places = [one.place for one in some]
            yield difference(row, (source, target), places, added, None if is_sure else NO_CAP)


def _is_kept(literal: _Literal, target: str, found: list[_Literal]) -> bool:
    kind, text, _ = literal
    if kind in ("url", "link", "href"):
        if _PLACEHOLDER.search(text) and kind != "url" and any(one.kind == kind for one in found):
            # The check of placeholders has this one.
            return True
        page = without_language(text)
        if any(one.kind == kind and without_language(one.text) == page for one in found):
            return True
        if kind != "url":
            return False
    if kind == "name" and text.count("_") == 1 and "_" in target and text.islower():
        # In GTK's labels an underscore marks the access key.
        return len(target) < 30 or text in target
    end = _ENDS.get(kind, "")
    flags = re.IGNORECASE if kind in ("email", "file", "name", "url") else re.NOFLAG
    if re.search(re.escape(text.rstrip("/")) + end, target, flags):
        return True
    # Tokenised text has spaces inside its addresses.
    return kind in ("url", "email") and " ." in target and text in _SPACE.sub("", target)


def _must_stay(literal: _Literal) -> bool:
    """Whether a change is surely a fault. Examples, and what only looks like code, may change."""
    kind, text, _ = literal
    if kind == "name" or _EXAMPLE.match(text):
        return False
    if kind == "code":
        return bool(_CODE_SIGN.search(text)) or is_statement(text)
    return kind != "option" or text.startswith("--")


CHECK = Check(
    flag="literals",
    severity="error",
    ceiling=MODERATE,
    message="an address, an option or a piece of code was changed or lost",
    find=find,
)
