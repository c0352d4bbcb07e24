"""TBX glossaries: version 2 (`martif`), and version 3 in both of its styles."""

from collections.abc import Iterator

from refree.formats.localisation.concepts import (
    DO_NOT_TRANSLATE,
    EVERY_LANGUAGE,
    FORBIDDEN,
    TRANSLATABLE,
    Concept,
    answer,
)
from refree.formats.xml_text import Node, XmlText
from refree.text.language_tags import standard_tag

_LANGUAGE_SECTIONS = ("langSet", "langSec")
_TERM_SECTIONS = ("tig", "ntig", "termSec")
_UNDETERMINED = "und"
_STATUS_KINDS = ("administrativestatus", "normativeauthorization", "usagestatus", "status")


def read_tbx(xml: XmlText) -> Iterator[Concept]:
    for entry in xml.elements(["martif", "tbx"], ["termEntry", "conceptEntry"]):
        concept = Concept()
        for section in entry.within(*_TERM_SECTIONS):
            tag = standard_tag(section.inherited("xml:lang")) or _UNDETERMINED
            notes = [note for node in section.lineage() for note in _notes(node)]
            terms = concept.forbidden if any(map(_forbids, notes)) else concept.allowed
            terms[tag] += [term.text().strip() for term in section.within("term")]
            if any(map(_keeps_untranslated, notes)):
                concept.untranslated.add(tag)
        if any(map(_keeps_untranslated, _notes(entry))):
            concept.untranslated.add(EVERY_LANGUAGE)
        yield concept


def _notes(node: Node) -> Iterator[tuple[str, str]]:
    """Yield the kind and the value of each data category of a node, but not of its sections."""
    for child in node.children:
        if isinstance(child, Node) and child.name not in (*_LANGUAGE_SECTIONS, *_TERM_SECTIONS):
            if child.name.endswith("Grp"):
                yield from _notes(child)
            else:
                kind = child.get("type", child.name).lower().removeprefix("x-")
                yield kind, child.text().strip()


def _forbids(note: tuple[str, str]) -> bool:
    kind, value = note
    if kind in _STATUS_KINDS:
        return bool(FORBIDDEN.search(value))
    return bool(FORBIDDEN.fullmatch(kind)) and answer(value) is True


def _keeps_untranslated(note: tuple[str, str]) -> bool:
    """The standard has no category for this, so each tool has its own."""
    kind, value = note
    if kind in _STATUS_KINDS:
        return bool(DO_NOT_TRANSLATE.search(value))
    if DO_NOT_TRANSLATE.fullmatch(kind):
        return answer(value) is True
    if TRANSLATABLE.fullmatch(kind) or kind == "translationnote":
        return answer(value) is False
    return False
