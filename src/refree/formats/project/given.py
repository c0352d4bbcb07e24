"""Pair the files that a user names, and tell their languages from their paths."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from refree.formats.keyed.plurals import UNKNOWN_RULE, plural_rule
from refree.formats.keyed.registry import KEYED_FORMATS
from refree.formats.project.conventions import Slot, absolute, slots_of
from refree.formats.project.families import Families, falls_back
from refree.formats.project.pairs import FilePair, with_sources_reported_once
from refree.formats.streams import PathLike, extension_of


def given_pairs(source: PathLike, targets: Sequence[PathLike]) -> list[FilePair]:
    languages = [_languages_of(absolute(source), absolute(target)) for target in targets]
    families = Families(None)
    pairs = []
    for target, (source_language, slot) in zip(targets, languages, strict=True):
        siblings = families.matching(slot.pattern).slots.values() if slot.pattern else ()
        others = [other.language for other in (*siblings, *(slot for _, slot in languages))]
        pair = FilePair(Path(source), Path(target), (source_language, slot.language))
        is_partial = falls_back(slot.language, source_language, others) or slot.is_partial
        pairs.append(replace(pair, falls_back=is_partial))
    return with_sources_reported_once(pairs)


def _languages_of(source: Path, target: Path) -> tuple[str, Slot]:
    """Prefer the reading under which the two paths differ only in their languages."""
    of_source, of_target = _named_slots(source), _named_slots(target)
    for slot in of_target:
        for other in of_source:
            if slot.pattern == other.pattern and slot.language:
                return other.language, slot
    # A folder that both are in says nothing of either, and mt.json is seldom Maltese.
    common = {slot.language for slot in of_source} & {slot.language for slot in of_target}
    source_slot, target_slot = (
        next((slot for slot in slots if _is_known(slot.language, {"mt", *common})), Slot("", ""))
        for slots in (of_source, of_target)
    )
    return source_slot.language, target_slot


def _is_known(language: str, unlikely: set[str]) -> bool:
    """Many short words, such as `big`, are the code of a language that CLDR has no rules for."""
    return language not in unlikely and plural_rule(language) is not UNKNOWN_RULE


def _named_slots(path: Path) -> list[Slot]:
    return slots_of(path) if extension_of(path) in KEYED_FORMATS else []
