"""Find the translation files among some paths, and the source of each."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from refree.errors import InputError
from refree.formats.keyed import catalogues
from refree.formats.keyed.registry import KEYED_FORMATS
from refree.formats.project.conventions import (
    DEFAULT,
    absolute,
    is_in_locale_folder,
)
from refree.formats.project.families import Families, Family, falls_back
from refree.formats.project.pairs import BILINGUAL, FilePair, with_sources_reported_once
from refree.formats.project.recognition import may_be_translation
from refree.formats.project.walking import walk
from refree.formats.streams import PathLike, extension_of
from refree.text.language_tags import is_tag


def find_pairs(paths: Iterable[PathLike], source_lang: str | None = None) -> list[FilePair]:
    """Return the pairs in some folders and files, by the conventions of their platforms.

    A source file gives every pair that depends on it, and a file that is no translation gives none.
    """
    if source_lang and not is_tag(source_lang):
        raise InputError(
            f"--source-lang '{source_lang[:60]}' is not a language tag. Give one such as pt-BR."
        )
    families = Families(source_lang)
    found: dict[Path, FilePair] = {}
    for path in map(Path, paths):
        finder = _Finder(families, is_relative=not path.is_absolute())
        pairs = finder.in_folder(path) if path.is_dir() else finder.of_file(path)
        for pair in pairs:
            found.setdefault(absolute(pair.target), pair)
    has_sources = any(not pair.lacks_source for pair in found.values())
    return with_sources_reported_once(
        [replace(pair, may_pass=has_sources) for pair in found.values()]
    )


class _Finder:
    def __init__(self, families: Families, *, is_relative: bool) -> None:
        self._families = families
        self._is_relative = is_relative
        self._has_keys = cache(_has_keys_for_sources)
        self._xml_files = cache(_xml_files)

    def in_folder(self, folder: Path) -> list[FilePair]:
        files = [path for path in walk(folder) if may_be_translation(absolute(path))]
        walked = {*files, *(self._shown(absolute(path)) for path in files)}
        pairs = {
            pair.target: pair for path in files if path.is_file() for pair in self.of_file(path)
        }
        inside = [pair for pair in pairs.values() if pair.target in walked]
        return sorted([*inside, *_absent_files(inside, walked)], key=lambda pair: pair.target)

    def of_file(self, given: Path) -> list[FilePair]:
        extension, path = extension_of(given), absolute(given)
        if not may_be_translation(path):
            return []
        if extension not in KEYED_FORMATS or KEYED_FORMATS[extension].holds_both_sides:
            return [FilePair(None, given)]
        families = [self._families.matching(slot.pattern) for slot in self._families.slots_of(path)]
        families = [family for family in families if path in family.slots]
        for family in families:
            if family.source and (extension not in BILINGUAL or self._has_keys(family.source)):
                targets = list(family.slots) if family.source == path else [path]
                if pairs := [self._pair(family, one) for one in targets if _is_target(family, one)]:
                    return pairs
        is_source = any(family.source == path for family in families)
        if extension == "xml":
            return [] if is_source else self._with_strings_file(path)
        likely = [
            family.slots[path].language
            for family in families
            if len(family.slots) > 1 or is_in_locale_folder(path)
        ]
        language = next(filter(None, likely), "")
        is_translation = extension in BILINGUAL or (language and not is_source)
        return [FilePair(None, given, ("", language))] if is_translation else []

    def _pair(self, family: Family, target: Path) -> FilePair:
        assert family.source
        slot, source_language = family.slots[target], family.slots[family.source].language
        others = [other.language for other in family.slots.values()]
        is_partial = falls_back(slot.language, source_language or self._families.wanted, others)
        pair = FilePair(
            self._shown(family.source),
            self._shown(target),
            (source_language, slot.language),
            falls_back=is_partial or slot.is_partial,
        )
        if extension_of(target) != "xml":
            return pair
        return replace(
            pair,
            other_sources=self._beside(family.source),
            other_targets=self._beside(target),
        )

    def _with_strings_file(self, path: Path) -> list[FilePair]:
        """Android looks a key up in a whole folder, so a file's name need not be the source's."""
        for slot in self._families.slots_of(path.with_name("strings.xml")):
            family = self._families.matching(slot.pattern)
            if family.source and slot.language and family.source.parent != path.parent:
                slots = {**family.slots, path: slot._replace(is_partial=True)}
                return [self._pair(Family(slots, family.source), path)]
        return []

    def _beside(self, path: Path) -> tuple[Path, ...]:
        return tuple(self._shown(other) for other in self._xml_files(path.parent) if other != path)

    def _shown(self, path: Path) -> Path:
        return Path(os.path.relpath(path)) if self._is_relative else path


def _is_target(family: Family, path: Path) -> bool:
    return path != family.source and family.slots[path].language != DEFAULT


def _absent_files(pairs: list[FilePair], files: set[Path]) -> Iterator[FilePair]:
    """Yield a pair for each source file that a language's folder lacks altogether."""
    languages = defaultdict[tuple[Path, str], dict[Path, FilePair]](dict)
    for pair in pairs:
        if (
            pair.source
            and not pair.falls_back
            and (folders := _folders_of(pair.source, pair.target))
        ):
            languages[folders[0], pair.target.suffix][folders[1]] = pair
    translated = {pair.source for pair in pairs}
    for (source_folder, suffix), by_folder in languages.items():
        # Android keeps colours and keys of settings in the same folder as its strings.
        candidates = translated if suffix == ".xml" else files
        for source in candidates:
            if not (source and source.suffix == suffix and source.is_relative_to(source_folder)):
                continue
            for folder, pair in by_folder.items():
                target = folder / source.relative_to(source_folder)
                if not target.exists():
                    others = (*pair.other_targets, pair.target) if suffix == ".xml" else ()
                    yield FilePair(
                        source, target, pair.languages, other_targets=others, is_absent=True
                    )


def _folders_of(source: Path, target: Path) -> tuple[Path, Path] | None:
    """Return the two languages' folders, if the paths differ only in those."""
    if source.name != target.name:
        return None
    folders = zip(source.parents, target.parents, strict=False)
    return next(((one, other) for one, other in folders if one.name != other.name), None)


def _xml_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.xml") if not path.name.startswith("."))


def _has_keys_for_sources(path: Path) -> bool:
    """Reading the file itself will report any error."""
    with suppress(InputError):
        rows = catalogues.rows_of(catalogues.KINDS[extension_of(path)], path, None)
        return catalogues.has_keys_for_sources(list(islice(rows, catalogues.ROWS_TO_JUDGE)))
    return False
