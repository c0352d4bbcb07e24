"""The same file in every language, and which of those files is the source."""

import glob
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from refree.formats.project.conventions import DEFAULT, Slot, slots_of
from refree.text.language_tags import closeness, language_of, standard_tag


@dataclass(frozen=True)
class Family:
    slots: dict[Path, Slot]
    source: Path | None


class Families:
    """Looks at the disk once for each pattern. Paths are absolute."""

    def __init__(self, source_lang: str | None) -> None:
        self.wanted = source_lang or "en"
        self.slots_of = cache(slots_of)
        self.matching = cache(self._matching)

    def _matching(self, pattern: str) -> Family:
        paths = map(Path, sorted(glob.glob(pattern)))  # noqa: PTH207
        slots = {
            path: slot
            for path in paths
            for slot in self.slots_of(path)
            if slot.pattern == pattern and path.is_file()
        }
        whole = {path: slot.language for path, slot in slots.items() if not slot.is_partial}
        return Family(slots, self._source_among(whole))

    def _source_among(self, languages: dict[Path, str]) -> Path | None:
        default = next((path for path, tag in languages.items() if tag == DEFAULT), None)
        wanted = standard_tag(self.wanted)
        named = next((path for path, tag in languages.items() if standard_tag(tag) == wanted), None)
        if default and named and language_of(wanted) == "en":
            # Beside an English default, the file for English has a few overrides or nothing.
            return default if default.stat().st_size > 2 * named.stat().st_size else named
        variants = [path for path, tag in languages.items() if closeness(tag, wanted) is not None]
        variants.sort(key=lambda path: standard_tag(languages[path]) != _usual_variant(wanted))
        return named or default or next(iter(variants), None)


def falls_back(language: str, source_language: str, others: Iterable[str]) -> bool:
    """Tell whether a file need only hold what differs: en-GB beside en, or de-AT beside de."""
    tag = standard_tag(language)
    if not tag:
        return False
    parents = [other for other in others if other != language and _is_parent(other, language)]
    return _is_same_writing(source_language, tag) or bool(parents)


def _is_parent(general: str, specific: str) -> bool:
    is_prefix = specific.lower().startswith((f"{general.lower()}-", f"{general.lower()}@"))
    return is_prefix and _is_same_writing(general, specific)


def _is_same_writing(one: str, other: str) -> bool:
    """zh-TW does not fall back on zh, nor sr-Latn on sr."""
    from langcodes import Language

    if not one or language_of(one) != language_of(other):
        return False
    return len({Language.get(standard_tag(tag)).maximize().script for tag in (one, other)}) == 1


def _usual_variant(tag: str) -> str:
    from langcodes import Language

    return f"{tag}-{Language.get(tag).maximize().territory}"
