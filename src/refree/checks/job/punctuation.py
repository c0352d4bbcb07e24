"""Final punctuation that differs from the source's, or from the target language's custom."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from refree.checks.check import Fault, quoted
from refree.checks.job.check import Job, JobCheck
from refree.checks.shared.scripts import is_unspaced
from refree.text.offsets import Range

_MARKS = {
    "full stop": ".。．｡।॥۔։።။។៕།᠃᙮꯫᱾",
    "question mark": "?？؟፧\u037e",
    "exclamation mark": "!！",
    "colon": ":：፦៖",
    "ellipsis": "…⋯",
}
_KINDS = {mark: kind for kind, marks in _MARKS.items() for mark in marks}
# What some languages mean by a character that is not in `_MARKS`, or is there as another kind.
_OWN_KINDS = {
    "el": {";": "question mark"},
    "hy": {":": "full stop", "՝": "colon", "`": "colon", "․": "full stop"},
    **{language: {"|": "full stop"} for language in ("as", "bn", "hi", "ne", "or", "pa")},
}
# The pairs of a source's kind and a target's that a language allows. "" is no mark.
_UNMARKED = {("full stop", ""), ("question mark", ""), ("exclamation mark", "")}
_ALLOWED = {
    "th": _UNMARKED,
    "lo": _UNMARKED,
    "bo": {*_UNMARKED, ("", "full stop"), ("question mark", "full stop")},
    "dz": {*_UNMARKED, ("", "full stop"), ("question mark", "full stop")},
    "my": {("question mark", "full stop"), ("question mark", ""), ("colon", "")},
    "ja": {("question mark", "full stop")},
    # Armenian marks a question on one of its words, and its full stop looks like a colon.
    "hy": {
        *_UNMARKED - {("full stop", "")},
        ("question mark", "full stop"),
        ("colon", "full stop"),
        ("colon", ""),
    },
}
# The marks that replace the ASCII ones after a letter of the language's own script.
_CUSTOMARY = {
    "ja": {".": "。"},
    "zh": {".": "。", "?": "？", "!": "！"},
    "el": {"?": ";"},
    **{language: {"?": "؟"} for language in ("ar", "fa", "ur")},
}
_OPENERS = {"?": "¿", "!": "¡"}
_ENCLOSERS = "\"'”“’‘»«›‹」』)）]"
_CLOSERS = f"{_ENCLOSERS}* \t\r\n\u00a0\u202f\u3000\u200b\u200e\u200f\u202c\u2069"
_CLOSING_TAGS = re.compile(r"(?:\s?</\w{1,20}>|\s?<br ?/?>){1,9}$")
_ACCESS_KEY = re.compile(r"\([&_]\w$")
_INITIALS = re.compile(r"\b\w\.\s?\w{1,2}\.$")
_LONGEST_ABBREVIATION = 4
_WORDS_IN_A_SENTENCE = 3


class _Ending(NamedTuple):
    kind: str
    """Empty if the text ends with no mark."""
    mark: str
    place: Range
    is_enclosed: bool = False
    """Whether a quotation mark or a bracket follows it."""


def find(job: Job) -> Iterator[Fault]:
    language = job.target_language
    watched = {*_CUSTOMARY.get(language, ()), *(_OPENERS if language == "es" else ())}
    for row, (source, target) in enumerate(zip(job.sources, job.targets, strict=True)):
        last = target[-1]
        if last.isalnum() and source[-1].isalnum():
            continue
        is_same = last == source[-1] and source.endswith("..") == target.endswith("..")
        if is_same and last in _KINDS and last not in watched:
            continue
        expected, found = _ending(source, job.source_language), _ending(target, language)
        if _differs(expected, found, source, target, job):
            yield _difference(row, expected, found)
        elif found.mark in watched and (message := _breach_of_custom(found, target, language)):
            yield Fault(row, message, target=[found.place])


def _ending(text: str, language: str) -> _Ending:
    body = text.rstrip(_CLOSERS)
    if body.endswith(">") and (tags := _CLOSING_TAGS.search(body, max(len(body) - 200, 0))):
        body = body[: tags.start()].rstrip(_CLOSERS)
    if _ACCESS_KEY.match(body[-3:]):
        body = body[:-3].rstrip(_CLOSERS)
    end = len(body)
    is_enclosed = any(closer in text[end : end + 2] for closer in _ENCLOSERS)
    if body.endswith(("...", "・・・", "。。。")):
        return _Ending("ellipsis", body[-3:], (end - 3, end), is_enclosed)
    mark = body[-1:]
    kind = _OWN_KINDS.get(language, {}).get(mark) or _KINDS.get(mark)
    return _Ending(kind, mark, (end - 1, end), is_enclosed) if kind else _Ending("", "", (end, end))


def _differs(expected: _Ending, found: _Ending, source: str, target: str, job: Job) -> bool:
    kinds = expected.kind, found.kind
    # Languages differ in how much they exclaim.
    if expected.kind == found.kind or set(kinds) == {"full stop", "exclamation mark"}:
        return False
    # The mark may belong to a quotation, which the other side has elsewhere.
    if expected.is_enclosed or found.is_enclosed:
        return False
    if kinds in _ALLOWED.get(job.target_language, ()):
        return False
    if kinds[::-1] in _ALLOWED.get(job.source_language, ()):
        return False
    if kinds == ("full stop", ""):
        return not _may_be_abbreviation(source[: expected.place[1]], expected, source)
    if kinds == ("", "full stop"):
        return not _may_be_abbreviation(target[: found.place[1]], found, source)
    # Word order may move a colon away from the end, as in "%s: name".
    return not (kinds == ("colon", "") and any(mark in target for mark in _MARKS["colon"]))


def _may_be_abbreviation(text: str, ending: _Ending, source: str) -> bool:
    """Whether a final full stop may belong to its word, as in `etc.`, `Std.` and `3.`"""
    if ending.mark != ".":
        return False
    if _INITIALS.search(text[-8:]) or text.endswith(("etc.", "usw.")):
        return True
    is_label = len(source.split(maxsplit=_WORDS_IN_A_SENTENCE)) < _WORDS_IN_A_SENTENCE
    return is_label and len(text.split()[-1]) <= _LONGEST_ABBREVIATION + 1


def _difference(row: int, expected: _Ending, found: _Ending) -> Fault:
    before, after = quoted([expected.mark]), quoted([found.mark])
    if expected.kind and found.kind:
        return Fault(row, f"the final {before} became {after}", [expected.place], [found.place])
    if expected.kind:
        return Fault(row, f"the target lacks the final {before}", source=[expected.place])
    return Fault(row, f"the target adds a final {after}", target=[found.place])


def _breach_of_custom(ending: _Ending, target: str, language: str) -> str:
    if language == "es":
        opener = _OPENERS[ending.mark]
        return "" if opener in target else f"the final `{ending.mark}` has no opening `{opener}`"
    before = target[: ending.place[0]].rstrip()[-1:]
    if before.isascii() or (language in ("ja", "zh") and not is_unspaced(before)):
        return ""
    customary = _CUSTOMARY[language][ending.mark]
    return f"the final `{ending.mark}` is written `{customary}` in `{language}`"


CHECK = JobCheck(flag="punctuation", message="the final punctuation differs", find=find)
