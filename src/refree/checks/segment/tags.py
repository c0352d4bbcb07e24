"""XML and HTML tags that are lost, added or no longer nested, and a file's lost inline codes."""

import re
from collections.abc import Iterator

from refree.checks.batch import Batch
from refree.checks.check import MODERATE, NO_CAP, Check, Fault, difference, quoted
from refree.checks.shared.scripts import MARKUP
from refree.text.markup import TAG, is_markup_tag
from refree.text.offsets import Range, surplus

# XLIFF tools add these to one side, to annotate segments and terms.
_ANNOTATION = "mrk"
_SPACED_TAG = re.compile(r"< ?(/?) ?(\w[^<>]{0,200}?) ?(/?) ?>")
_KEPT_ATTRIBUTE = re.compile(r"""\b(?:id|rid|src)\s?=\s?\W?([\w./:%-]+)""")

_Tags = list[tuple[tuple[str, ...], Range]]
"""Each tag's slash, name and identifying attributes, with its range."""


def find(batch: Batch) -> Iterator[Fault]:
    for row, source, target in batch.pairs(batch.counts.rows_with(MARKUP)):
        if ("<" in source or "<" in target) and (fault := _compare(row, source, target)):
            # Tokenised text has spaces inside its tags.
            repaired = (_SPACED_TAG.sub(r"<\1\2\3>", text) for text in (source, target))
            if _compare(row, *repaired):
                yield fault
            else:
                yield fault._replace(message="the tags differ in their spaces", ceiling=NO_CAP)
    for row, segment in enumerate(batch.segments):
        if segment.lost_tags:
            yield Fault(row, "the target lacks an inline code of the source")


def _compare(row: int, source: str, target: str) -> Fault | None:
    in_source, in_target = list(TAG.finditer(source)), list(TAG.finditer(target))
    closed = {match[2].lower() for match in in_source + in_target if match[1]}
    expected, found = _tags(in_source, closed), _tags(in_target, closed)
    if sorted([key for key, _ in expected]) != sorted([key for key, _ in found]):
        return difference(row, (source, target), surplus(expected, found), surplus(found, expected))
    misplaced = _misplaced(found, closed)
    if misplaced is None or _misplaced(expected, closed):
        return None
    message = f"{quoted([target[slice(*misplaced)]])} is not nested as in the source"
    return Fault(row, message, target=[misplaced])


def _tags(matches: list[re.Match[str]], closed: set[str]) -> _Tags:
    tags: _Tags = []
    for match in matches:
        slash, name, attributes, _ = match.groups("")
        if is_markup_tag(match, closed) and name != _ANNOTATION:
            identity = sorted(_KEPT_ATTRIBUTE.findall(attributes))
            tags.append(((slash, name.lower(), *identity), match.span()))
    return tags


def _misplaced(tags: _Tags, closed: set[str]) -> Range | None:
    """Return the first tag that breaks the nesting."""
    still_open: list[tuple[str, Range]] = []
    for (slash, name, *_), place in tags:
        if slash:
            if not still_open or still_open.pop()[0] != name:
                return place
        elif name in closed:
            still_open.append((name, place))
    return still_open[0][1] if still_open else None


CHECK = Check(
    flag="tags",
    severity="error",
    ceiling=MODERATE,
    message="a tag was lost, added or broken",
    find=find,
    changes_meaning=False,
)
