"""Tags in the text, and a file's inline codes, that are lost, added, changed or crossed."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from refree.checks.batch import Batch
from refree.checks.check import MODERATE, NO_CAP, Check, Fault, quoted
from refree.checks.placeholders.icu import BRANCHING
from refree.checks.shared.literals import PHRASE_TAG, without_language
from refree.checks.shared.scripts import MARKUP
from refree.metadata import NO_METADATA, InlineCode, Metadata, Role
from refree.text.markup import TAG, is_markup_tag
from refree.text.offsets import Range

# XLIFF tools add these to one side, to annotate segments and terms.
_ANNOTATION = "mrk"
_SPACED_TAG = re.compile(r"< ?(/?) ?(\w[^<>]{0,200}?) ?(/?) ?>")
_ANY_TAG = re.compile(r"<[^<>]{0,2000}>|[<>]")
_KEPT_ATTRIBUTE = re.compile(r"""\b(?:id|rid|src)\s?=\s?\W?([\w./:%-]+)""")
_LINK = re.compile(r"""\bhref\s?=\s?["']([^"']*)""")
_FLUENT_VARIANT = "*["
_EMPHASIS = ("b", "i", "u", "strong", "em", "code", "kbd")
_LABELS = {"open": "<{}>", "close": "</{}>", "standalone": "<{}/>"}


class _Tag(NamedTuple):
    name: str
    """The same for both ends of a pair."""
    role: Role
    identity: Hashable
    """What else the target must keep."""
    label: str
    place: Range

    @property
    def key(self) -> Hashable:
        return self[:3]


def find(batch: Batch) -> Iterator[Fault]:
    for row, source, target in batch.pairs(batch.counts.rows_with(MARKUP)):
        if ("<" in source or "<" in target) and not _is_plainly_right(source, target):
            yield from _compare_texts(row, source, target, batch.segments[row].metadata)
    for row, segment in enumerate(batch.segments):
        if segment.metadata is not NO_METADATA:
            yield from _compare_codes(row, segment.metadata)


def _is_plainly_right(source: str, target: str) -> bool:
    tags = _ANY_TAG.findall(source)
    return (
        "<" not in tags
        and ">" not in tags
        and "{" not in source
        and tags == _ANY_TAG.findall(target)
    )


def _compare_texts(row: int, source: str, target: str, metadata: Metadata) -> Iterator[Fault]:
    # Languages differ in their number of plural forms, and each form has its own tags.
    has_forms = any(BRANCHING.search(text) or _FLUENT_VARIANT in text for text in (source, target))

    def compare(source: str, target: str) -> Fault | None:
        return _compare(row, *_tags_of(source, target), is_counted=not has_forms)

    fault = compare(source, target)
    if fault is None:
        return
    plural = metadata.plural
    if plural and not all(compare(form, target) for form in plural.source_forms):
        return
    # The tags may have gone with the number that they were around.
    has_dropped_number = plural and plural.is_single_number and _signs(target) < _signs(source)
    if _only_emphasis_differs(*_tags_of(source, target), may_vanish=bool(has_dropped_number)):
        yield fault._replace(ceiling=NO_CAP)
    elif compare(*(_SPACED_TAG.sub(r"<\1\2\3>", text) for text in (source, target))):
        yield fault
    else:
        # Tokenised text has spaces inside its tags.
        ceiling = NO_CAP if metadata is NO_METADATA else None
        yield fault._replace(message=f"a tag has spaces in it: {fault.message}", ceiling=ceiling)


def _signs(text: str) -> int:
    return text.count("%") + text.count("{")


def _only_emphasis_differs(expected: list[_Tag], found: list[_Tag], *, may_vanish: bool) -> bool:
    """Another order of words may split one stretch of bold in two, or join two."""
    lost, added = _surplus(expected, found, True), _surplus(found, expected, True)
    differing = lost + added
    on_both_sides = {tag.name for tag in expected} & {tag.name for tag in found}
    opened = Counter(tag.name for tag in differing if tag.role == "open")
    closed = Counter(tag.name for tag in differing if tag.role == "close")
    return (
        bool(differing)
        and not (lost and added)
        and opened == closed
        and all(tag.name in _EMPHASIS for tag in differing)
        and (may_vanish or on_both_sides.issuperset(opened))
        and _misplaced(found) is None
    )


def _tags_of(source: str, target: str) -> tuple[list[_Tag], list[_Tag]]:
    in_source, in_target = list(TAG.finditer(source)), list(TAG.finditer(target))
    closed = {match[2].lower() for match in in_source + in_target if match[1]}
    return (
        _xml_tags(in_source, closed) + _phrase_tags(source),
        _xml_tags(in_target, closed) + _phrase_tags(target),
    )


def _xml_tags(matches: list[re.Match[str]], closed: set[str]) -> list[_Tag]:
    tags = []
    for match in matches:
        slash, name, attributes, empty = match.groups("")
        if is_markup_tag(match, closed) and name != _ANNOTATION:
            role: Role = "close" if slash else "open"
            if name.lower() not in closed or (empty and not slash):
                role = "standalone"
            identity = tuple(sorted(_KEPT_ATTRIBUTE.findall(attributes)))
            tags.append(_Tag(name.lower(), role, identity, match[0], match.span()))
    return tags


def _phrase_tags(text: str) -> list[_Tag]:
    return [
        _Tag(
            f"{{{match[1] or match[2]}", "open" if match[1] else "close", (), match[0], match.span()
        )
        for match in PHRASE_TAG.finditer(text)
    ]


def _compare_codes(row: int, metadata: Metadata) -> Iterator[Fault]:
    source, target = metadata.source_codes, metadata.target_codes
    if source or target:
        # Native code counts only where every code of that id has it.
        bare = {(code.id, code.role) for code in source + target if not code.native}
        if fault := _compare(row, _code_tags(source, bare), _code_tags(target, bare)):
            yield fault._replace(in_original=True)
    if metadata.lost_protected_text:
        yield Fault(row, f"the target lacks the protected {quoted(metadata.lost_protected_text)}")


def _code_tags(codes: Sequence[InlineCode], bare: set[tuple[str, Role]]) -> list[_Tag]:
    tags = []
    for code in codes:
        element = TAG.fullmatch(code.native.strip())
        if (code.id, code.role) in bare:
            identity: Hashable = None
        elif element:
            # Attributes such as `title` and `alt` are translated.
            kept = _KEPT_ATTRIBUTE.findall(code.native) + _LINK.findall(code.native)
            identity = element[2].lower(), *map(without_language, kept)
        else:
            identity = code.native.strip()
        label = code.native.strip() or _LABELS[code.role].format(code.id or "code")
        tags.append(_Tag(code.id, code.role, identity, label, (code.offset, code.offset)))
    return tags


def _compare(
    row: int, expected: list[_Tag], found: list[_Tag], *, is_counted: bool = True
) -> Fault | None:
    lost, added = _surplus(expected, found, is_counted), _surplus(found, expected, is_counted)
    if lost or added:
        before, after = (quoted(tag.label for tag in tags) for tags in (lost, added))
        if lost:
            message = f"{before} became {after}" if added else f"the target lacks {before}"
        elif {tag.key for tag in added} <= {tag.key for tag in expected}:
            message = f"the target repeats {after}"
        else:
            message = f"the target adds {after}"
        return Fault(row, message, [tag.place for tag in lost], [tag.place for tag in added])
    misplaced = _misplaced(found)
    if misplaced is None or _misplaced(expected):
        return None
    message = f"{quoted([misplaced.label])} is not nested as in the source"
    return Fault(row, message, target=[misplaced.place])


def _surplus(tags: list[_Tag], others: list[_Tag], is_counted: bool) -> list[_Tag]:
    available = Counter(other.key for other in others)
    left = []
    for tag in tags:
        if available[tag.key] <= 0:
            left.append(tag)
        elif is_counted:
            available[tag.key] -= 1
    return left


def _misplaced(tags: list[_Tag]) -> _Tag | None:
    """Return the first tag that breaks the nesting. A pair may have its other end elsewhere."""
    paired = {tag.name for tag in tags if tag.role == "open"}
    paired &= {tag.name for tag in tags if tag.role == "close"}
    still_open: list[_Tag] = []
    for tag in (tag for tag in tags if tag.name in paired):
        if tag.role == "open":
            still_open.append(tag)
        elif tag.role == "close" and not (still_open and still_open.pop().name == tag.name):
            return tag
    return still_open[0] if still_open else None


CHECK = Check(
    flag="tags",
    severity="error",
    ceiling=MODERATE,
    message="a tag or an inline code was lost, added or broken",
    find=find,
    changes_meaning=False,
)
