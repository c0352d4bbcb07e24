"""Write scores into XLIFF where its schema allows them, and read or remove earlier ones."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from xml.sax.saxutils import escape

from refree._util.progress import note
from refree.formats.localisation.bilingual import as_texts
from refree.formats.localisation.content import with_offsets_in_file
from refree.formats.localisation.xliff_strict import may_be_strict
from refree.formats.localisation.xliff_units import UnitSegment
from refree.formats.rows import Result
from refree.formats.xml_text import Node, XmlText, written
from refree.scale import Scale

ITS = "http://www.w3.org/2005/11/its"
OURS = "urn:refree"

_RATING = "locQualityRatingScore"
_PROFILE = "locQualityRatingProfileRef"
_ANY_RATING = (f":{_RATING}", f":{_PROFILE}", ":locQualityRatingVote")
_MARKER_ID = "refree-"
_CONTEXT_TYPE = "x-refree-"


class _Scores(NamedTuple):
    fields: dict[str, str]
    rating: str | None
    """From 0 to 100, as ITS asks. None where another tool has rated the element."""


class _PendingScores(NamedTuple):
    """Those of an XLIFF 1.2 segment, whose place is known only once the whole file is read."""

    scores: _Scores
    identifier: str
    prefix: str
    attributes_end: int
    target_end: int


class ScoreWriter:
    """Scores are attributes. The strict 1.2 schema allows none, so there they are contexts."""

    def __init__(self, xml: XmlText) -> None:
        self._xml = xml
        self._may_have_scores = b"refree" in xml.data
        self._prefixes: tuple[str, str] | None = None

    def add(self, results: Iterable[Result], scale: Scale) -> None:
        pending: list[_PendingScores] = []
        root, rated_by_others = None, 0
        for number, (row, added) in enumerate(results, 1):
            if added["score"] is None:
                continue
            unit, segment = row.anchor
            root = root or unit.root
            fields = as_texts(with_offsets_in_file(added, segment.source, segment.target))
            scores = _Scores(fields, f"{100 * scale.share(added['score']):.2f}")
            if unit.name == "unit":
                self._add_to_version_2(unit, segment, scores, number)
                continue
            if _is_rated_by_others(segment.target_element):
                scores = scores._replace(rating=None)
                rated_by_others += 1
            pending.append(self._pending(unit, segment, scores))
        if root and pending:
            self._add_to_version_1(root, pending)
        if rated_by_others:
            note(
                f"{self._xml.name}: {rated_by_others:,} segments keep another rating; ours is in "
                "refree:score."
            )

    def remove_earlier(self, unit: Node, segments: list[UnitSegment]) -> None:
        """A locked segment is left as it is."""
        if not self._may_have_scores:
            return
        locked = {segment.identifier for segment in segments if segment.is_locked}
        for group in unit.named("context-group"):
            contexts = _our_contexts(group)
            if "score" in contexts and contexts.get("mid", "") not in locked:
                self._xml.remove(group)
        targets = [one.target_element for one in segments if not one.is_locked]
        elements = {unit} if targets else set()
        for target in filter(None, targets):
            elements.update([target, *target.within("mrk")])
        for element in elements:
            if element.name == "mrk" and element.get("id").startswith(_MARKER_ID):
                self._remove_tags(element)
            else:
                self._remove_our_attributes(element)

    def _pending(self, unit: Node, segment: UnitSegment, scores: _Scores) -> _PendingScores:
        element = segment.target_element
        assert element
        target = next(node for node in element.lineage() if node.parent is unit)
        attributes_end, target_end = self._xml.attributes_end(element), self._xml.end(target)
        return _PendingScores(scores, segment.identifier, unit.prefix, attributes_end, target_end)

    def _add_to_version_1(self, root: Node, pending: list[_PendingScores]) -> None:
        is_strict = may_be_strict(root, self._xml.names_seen)
        for one in pending:
            if is_strict:
                self._xml.insert(one.target_end, _context_group(one))
            else:
                self._xml.insert(one.attributes_end, written(self._attributes(root, one.scores)))

    def _add_to_version_2(
        self, unit: Node, segment: UnitSegment, scores: _Scores, number: int
    ) -> None:
        """Neither a segment nor its target may have our attributes, but a unit or a marker may."""
        attributes = self._attributes(unit.root, scores)
        if not segment.identifier and not _is_rated_by_others(unit):
            self._xml.add_attributes(unit, attributes)
            return
        target = segment.target_element
        assert target
        tag = f"{target.prefix}mrk"
        attributes = {"id": f"{_MARKER_ID}{number}", "type": "its:generic", **attributes}
        self._xml.insert(self._xml.opening_end(target), f"<{tag}{written(attributes)}>")
        self._xml.insert(target.closing, f"</{tag}>")

    def _attributes(self, root: Node, scores: _Scores) -> Mapping[str, str]:
        if self._prefixes is None:
            self._prefixes = self._declare(root, "its", ITS), self._declare(root, "refree", OURS)
        its, ours = self._prefixes
        attributes = {f"{ours}:{name}": text for name, text in scores.fields.items()}
        if scores.rating is None:
            return attributes
        return {f"{its}:{_RATING}": scores.rating, f"{its}:{_PROFILE}": OURS, **attributes}

    def _declare(self, root: Node, prefix: str, namespace: str) -> str:
        """Return a namespace's prefix, which is declared on the root if it is not yet."""
        if declared := _prefixes_of(root, namespace):
            return declared[0]
        while f"xmlns:{prefix}".encode() in self._xml.data:
            prefix += "_"
        version = {f"{prefix}:version": "2.0"} if namespace == ITS else {}
        self._xml.add_attributes(root, {f"xmlns:{prefix}": namespace, **version})
        return prefix

    def _remove_tags(self, element: Node) -> None:
        self._xml.replace(element.start, self._xml.opening_end(element))
        if not self._xml.is_empty_tag(element):
            self._xml.replace(element.closing, self._xml.end(element))

    def _remove_our_attributes(self, element: Node) -> None:
        prefixed = [name for name in element.attributes if ":" in name]
        if not prefixed:
            return
        ours = _prefixes_of(element, OURS)
        ratings = (_RATING, _PROFILE) if _is_rated_by_us(element) else ()
        names = [
            name
            for name in prefixed
            if name.partition(":")[0] in ours or name.partition(":")[2] in ratings
        ]
        self._xml.remove_attributes(element, names)


def scores_of(unit: Node, segment: UnitSegment) -> dict[str, str]:
    """Return the fields that an earlier run wrote for a segment, in any of their places."""
    for contexts in map(_our_contexts, unit.named("context-group")):
        if "score" in contexts and contexts.get("mid", "") == segment.identifier:
            return contexts
    target = segment.target_element
    elements = [target, *target.named("mrk")] if target else []
    if not segment.identifier:
        elements.append(unit)
    for element in elements:
        ours = _prefixes_of(element, OURS)
        names = (name.partition(":") for name in element.attributes)
        fields = {
            name: element.get(f"{prefix}:{name}") for prefix, _, name in names if prefix in ours
        }
        if "score" in fields:
            return fields
    return {}


def _our_contexts(group: Node) -> dict[str, str]:
    return {
        one.get("context-type").removeprefix(_CONTEXT_TYPE): one.text()
        for one in group.named("context")
        if one.get("context-type").startswith(_CONTEXT_TYPE)
    }


def _context_group(pending: _PendingScores) -> str:
    """The group has no name, since no two in a file may have the same."""
    fields = {"mid": pending.identifier, "rating": pending.scores.rating, **pending.scores.fields}
    tag = f"{pending.prefix}context"
    contexts = "".join(
        f'<{tag} context-type="{_CONTEXT_TYPE}{name}">{escape(text)}</{tag}>'
        for name, text in fields.items()
        if text
    )
    return f'<{tag}-group purpose="information">{contexts}</{tag}-group>'


def _prefixes_of(element: Node, namespace: str) -> list[str]:
    return [
        name.removeprefix("xmlns:")
        for node in element.lineage()
        for name, value in node.attributes.items()
        if value == namespace and name.startswith("xmlns:")
    ]


def _is_rated_by_us(element: Node) -> bool:
    attributes = element.attributes.items()
    return any(value == OURS and name.endswith(f":{_PROFILE}") for name, value in attributes)


def _is_rated_by_others(element: Node) -> bool:
    is_rated = any(name.endswith(_ANY_RATING) for name in element.attributes)
    return is_rated and not _is_rated_by_us(element)
