"""Cut a unit of XLIFF 1.2 or 2.x into segments."""

from collections.abc import Mapping
from typing import NamedTuple

from refree.formats.localisation.content import Content, ContentReader
from refree.formats.xml_text import Node


class UnitSegment(NamedTuple):
    identifier: str
    """Empty if it is the whole unit."""
    source_element: Node | None
    target_element: Node | None
    source: Content
    target: Content
    state: str
    is_locked: bool


def segments_of_version_1(unit: Node, native_codes: Mapping[str, str]) -> list[UnitSegment]:
    """`native_codes` are those that Trados keeps in the file's header."""
    source, target = unit.first("source"), unit.first("target")
    state = target.get("state") if target else ""
    is_locked = unit.inherited("translate") == "no" or _is_locked_by_tool(unit)
    sources = _segment_markers(unit.first("seg-source"))
    targets = _segment_markers(target) if sources else {}
    pairs: dict[str, tuple[Node | None, Node | None]] = {"": (source, target)}
    locked = set[str]()
    if sources and (targets or target is None or not target.text().strip()):
        pairs = {name: (marker, targets.get(name)) for name, marker in sources.items()}
        locked = {seg.get("id") for seg in unit.within("seg") if seg.get("locked") == "true"}
    source_reader = ContentReader(_identify, native_codes)
    target_reader = ContentReader(_identify, native_codes)
    return [
        UnitSegment(
            name,
            source,
            target,
            source_reader.read(source),
            target_reader.read(target),
            state,
            # Trados writes the id of a split segment, such as "1 a", as "1_x0020_a" in the marker.
            is_locked or name.replace("_x0020_", " ") in locked or _is_in_protected_marker(source),
        )
        for name, (source, target) in pairs.items()
    ]


def segments_of_version_2(unit: Node) -> list[UnitSegment]:
    original_data = unit.first("originalData")
    data = original_data.named("data") if original_data else []
    native_codes = {item.get("id"): item.text() for item in data}
    # A marker that opens in white space between segments holds for the segments after it.
    parts = unit.named("segment", "ignorable")
    is_protected = unit.inherited("translate") == "no"
    has_exception = is_protected and _has_translatable_marker(parts, "source")
    source_reader = ContentReader(_identify, native_codes, is_protected=has_exception)
    sources = {part: source_reader.read(part.first("source")) for part in parts}
    target_reader = ContentReader(
        _identify,
        native_codes,
        is_protected=has_exception and _has_translatable_marker(parts, "target"),
    )
    targets = {part: target_reader.read(part.first("target")) for part in _in_target_order(parts)}
    is_locked = (is_protected and not has_exception) or _is_locked_by_tool(unit)
    segments = unit.named("segment")
    return [
        UnitSegment(
            segment.get("id", str(number)) if len(segments) > 1 else "",
            segment.first("source"),
            segment.first("target"),
            sources[segment],
            targets[segment],
            segment.get("state", "initial"),
            is_locked,
        )
        for number, segment in enumerate(segments, 1)
    ]


def _segment_markers(element: Node | None) -> dict[str, Node]:
    markers = element.within("mrk") if element else ()
    return {marker.get("mid"): marker for marker in markers if marker.get("mtype") == "seg"}


def _is_in_protected_marker(element: Node | None) -> bool:
    if element is None or element.name != "mrk":
        return False
    return any(node.get("mtype") == "protected" for node in element.lineage())


def _is_locked_by_tool(unit: Node) -> bool:
    """memoQ writes `mq:locked="locked"`, and Phrase `m:locked="true"`."""
    return any(
        name.endswith(":locked") and value in ("locked", "true")
        for name, value in unit.attributes.items()
    )


def _has_translatable_marker(parts: list[Node], side: str) -> bool:
    elements = (element for part in parts for element in part.named(side))
    markers = (marker for element in elements for marker in element.within("mrk", "sm"))
    return any(marker.get("translate") == "yes" for marker in markers)


def _in_target_order(parts: list[Node]) -> list[Node]:
    """A target's `order` is its place among the unit's targets, from 1."""
    if len(parts) == 1:
        return parts
    places = {}
    for place, part in enumerate(parts, 1):
        target = part.first("target")
        order = target.get("order").strip() if target else ""
        places[part] = float(order) if order.isdecimal() else place
    return sorted(parts, key=places.__getitem__)


def _identify(code: Node) -> str:
    return code.get("startRef") or code.get("rid") or code.get("id")
