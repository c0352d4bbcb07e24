"""XML and HTML tags."""

import re
from collections import Counter

from refree.checks.literals import TAG
from refree.checks.verdict import ERROR, NO_CAP, Finding

# Alone and without attributes, any other name is likely prose, as in "Usage: copy <file>".
_STANDALONE = re.compile(r"[biup]|br|hr|li|td|tr|em|div|span|strong|h[1-6]|\d+", re.IGNORECASE)
# XLIFF tools add these to one side, to mark segments and terms.
_ANNOTATION = "mrk"
_SPACED_TAG = re.compile(r"< ?(/?) ?(\w[^<>]{0,200}?) ?(/?) ?>")
_KEPT_ATTRIBUTE = re.compile(r"""\b(?:id|rid|src)\s?=\s?\W?([\w./:%-]+)""")


def judge_tags(source: str, target: str) -> Finding | None:
    if "<" not in source and "<" not in target:
        return None
    if _agree(source, target):
        return None
    # Tokenised text has spaces inside its tags.
    mended = (_SPACED_TAG.sub(r"<\1\2\3>", text) for text in (source, target))
    return Finding("tags", NO_CAP if _agree(*mended) else ERROR)


def _agree(source: str, target: str) -> bool:
    expected, found = TAG.findall(source), TAG.findall(target)
    closed = {name.lower() for slash, name, _, _ in expected + found if slash}
    expected_tags, found_tags = _tags(expected, closed), _tags(found, closed)
    if Counter(expected_tags) != Counter(found_tags):
        return False
    return _nests(found_tags, closed) or not _nests(expected_tags, closed)


def _tags(matches: list[tuple[str, ...]], closed: set[str]) -> list[tuple[str, ...]]:
    """Return each tag's slash, name and identifying attributes."""
    return [
        (slash, name.lower(), *sorted(_KEPT_ATTRIBUTE.findall(attributes)))
        for slash, name, attributes, empty in matches
        if name != _ANNOTATION
        if empty or "=" in attributes or name.lower() in closed or _STANDALONE.fullmatch(name)
    ]


def _nests(tags: list[tuple[str, ...]], closed: set[str]) -> bool:
    still_open: list[str] = []
    for slash, name, *_ in tags:
        if slash:
            if not still_open or still_open.pop() != name:
                return False
        elif name in closed:
            still_open.append(name)
    return not still_open
