"""XLIFF 1.2 and 2.x, with the habits of Trados and memoQ. Scores are ITS quality ratings."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

from refree._util.progress import note
from refree.formats.localisation.bilingual import (
    LOCKED,
    NO_TARGET,
    as_texts,
    content_of,
    segment_row,
)
from refree.formats.rows import Opening, Origin, Result, Row
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.formats.xml_text import Node, XmlText, written
from refree.scale import Scale

ITS, OURS = "http://www.w3.org/2005/11/its", "urn:refree"

_MARKER = "refree-"
_NOT_STARTED = ("new", "needs-translation", "initial")
# A pair of codes may be written as one element or as two.
_ENDS = {"g": "<>", "pc": "<>", "bx": "<", "bpt": "<", "sc": "<", "ex": ">", "ept": ">", "ec": ">"}


class _Part(NamedTuple):
    """One segment of a unit."""

    identifier: str
    source: Node | None
    target: Node | None
    rated: Node | None
    """The element that takes the rating. None if the target's content must be wrapped for it."""
    state: str
    is_locked: bool = False


class Xliff:
    def __init__(self, path: PathLike, needed: Sequence[str], how: Opening) -> None:
        self._xml = XmlText(read_bytes(path), name_of(path), how.encoding)
        self._origin = Origin(self._xml.name, "xlf", document=self)

    def rows(self) -> Iterator[Row]:
        for unit in self._xml.elements(["xliff"], ["trans-unit", "unit"]):
            is_second = unit.name == "unit"
            parts = list(_parts_of_version_2(unit) if is_second else _parts_of_version_1(unit))
            names = ("srcLang", "trgLang") if is_second else ("source-language", "target-language")
            is_locked = unit.inherited("translate") == "no" or _has(
                unit, "locked", "locked", "true"
            )
            # A code may have moved into another segment of its unit.
            targets = [content_of(part.target, _identify) for part in parts]
            kept = sum((target.codes for target in targets), Counter[Hashable]())
            for part, target in zip(parts, targets, strict=True):
                source = content_of(part.source, _identify)
                skip = LOCKED if is_locked or part.is_locked else ""
                if not skip and part.state in _NOT_STARTED and target.text == source.text:
                    skip = NO_TARGET
                source_code, target_code = (
                    unit.inherited(name) or (node.inherited("xml:lang") if node else "")
                    for name, node in zip(names, (part.source, part.target), strict=True)
                )
                identifier = "/".join(filter(None, (unit.get("id"), part.identifier)))
                found = (source.text, target.text), (source_code, target_code), part, skip
                row = segment_row(self._origin, (part.source or unit).line, identifier, *found)
                row.lost_tags = bool(source.codes.keys() - kept.keys())
                if skip != LOCKED:
                    self._remove_earlier_scores(part, unit if part is parts[0] else None)
                yield row

    def write(self, results: Iterable[Result], stream: IO[bytes], scale: Scale) -> None:
        prefixes, others = None, 0
        for number, (row, added) in enumerate(results, 1):
            if added["score"] is None:
                continue
            part: _Part = row.anchor
            assert part.target is not None
            its, ours = prefixes = prefixes or self._declare([*part.target.lineage()][-1])
            attributes = {f"{ours}:{name}": text for name, text in as_texts(added).items()}
            if part.rated and _is_rated_by_others(part.rated):
                others += 1
            else:
                rating = f"{100 * scale.share(added['score']):.2f}"
                mark = {
                    f"{its}:locQualityRatingScore": rating,
                    f"{its}:locQualityRatingProfileRef": OURS,
                }
                attributes = mark | attributes
            if part.rated:
                self._xml.add_attributes(part.rated, attributes)
            else:
                tag = f"{part.target.prefix}mrk"
                attributes = {"id": f"{_MARKER}{number}", "type": "its:generic", **attributes}
                self._xml.insert(
                    self._xml.opening_end(part.target), f"<{tag}{written(attributes)}>"
                )
                self._xml.insert(part.target.closing, f"</{tag}>")
        if others:
            note(
                f"{self._xml.name}: {others:,} segments keep another rating; ours is in "
                "refree:score."
            )
        self._xml.write(stream)

    def _declare(self, root: Node) -> tuple[str, str]:
        """Return the prefixes of ITS and of our own attributes."""
        prefixes = []
        for prefix, namespace in (("its", ITS), ("refree", OURS)):
            declared = _prefixes(root, namespace)
            while not declared and f"xmlns:{prefix}".encode() in self._xml.data:
                prefix += "_"
            if not declared:
                version = {f"{prefix}:version": "2.0"} if namespace == ITS else {}
                self._xml.add_attributes(root, {f"xmlns:{prefix}": namespace, **version})
            prefixes.append(next(iter(declared), prefix))
        return prefixes[0], prefixes[1]

    def _remove_earlier_scores(self, part: _Part, unit: Node | None) -> None:
        for node in [unit, part.target, *(part.target.within("mrk") if part.target else ())]:
            if node and node.name == "mrk" and node.get("id").startswith(_MARKER):
                self._xml.replace(node.start, self._xml.opening_end(node))
                if not self._xml.is_empty_tag(node):
                    self._xml.replace(node.closing, self._xml.end(node))
            elif node and any(":" in name for name in node.attributes):
                ours = tuple(f"{prefix}:" for prefix in _prefixes(node, OURS))
                ratings = (":locQualityRatingScore", ":locQualityRatingProfileRef")
                ratings_are_ours = _has(node, "locQualityRatingProfileRef", OURS)
                names = [
                    n
                    for n in node.attributes
                    if n.startswith(ours) or (ratings_are_ours and n.endswith(ratings))
                ]
                self._xml.remove_attributes(node, names)


def _parts_of_version_1(unit: Node) -> Iterator[_Part]:
    source, target = unit.first("source"), unit.first("target")
    state = target.get("state") if target else ""
    sources, targets = (
        {mark.get("mid"): mark for mark in node.within("mrk") if mark.get("mtype") == "seg"}
        if node
        else {}
        for node in (unit.first("seg-source"), target)
    )
    if not sources or (target and not targets and target.text().strip()):
        yield _Part("", source, target, target, state)
        return
    locked = {seg.get("id") for seg in unit.within("seg") if seg.get("locked") == "true"}
    for name, mark in sources.items():
        # Trados writes the id of a split segment, such as "1 a", as "1_x0020_a" here.
        is_locked = name.replace("_x0020_", " ") in locked
        yield _Part(name, mark, targets.get(name), targets.get(name), state, is_locked)


def _parts_of_version_2(unit: Node) -> Iterator[_Part]:
    """Neither a segment nor its target may have attributes of ours, but a unit or a marker may."""
    segments = unit.named("segment")
    rated = unit if len(segments) == 1 and not _is_rated_by_others(unit) else None
    for number, segment in enumerate(segments, 1):
        name = segment.get("id", str(number)) if len(segments) > 1 else ""
        yield _Part(
            name, segment.first("source"), segment.first("target"), rated, segment.get("state")
        )


def _identify(code: Node) -> list[Hashable]:
    name = code.get("startRef") or code.get("rid") or code.get("id")
    return [(end, name) for end in _ENDS.get(code.name, "|")]


def _prefixes(node: Node, namespace: str) -> list[str]:
    declared = (item for owner in node.lineage() for item in owner.attributes.items())
    return [
        name[6:] for name, value in declared if value == namespace and name.startswith("xmlns:")
    ]


def _has(node: Node, name: str, *values: str) -> bool:
    """Look for an attribute under any prefix, with one of the values or with any."""
    found = (value for key, value in node.attributes.items() if key.endswith(f":{name}"))
    return any(not values or value in values for value in found)


def _is_rated_by_others(node: Node) -> bool:
    is_rated = any(
        _has(node, f"locQualityRating{kind}") for kind in ("Score", "Vote", "ProfileRef")
    )
    return is_rated and not _has(node, "locQualityRatingProfileRef", OURS)
