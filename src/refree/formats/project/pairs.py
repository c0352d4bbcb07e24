"""A translation file with its source file, and the rows of the two."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.keyed.catalogues import ROWS_TO_JUDGE, has_keys_for_sources
from refree.formats.keyed.entries import (
    MAX_FORMS,
    TOO_MANY_FORMS,
    Entry,
    KeyedFormat,
    Strings,
    malformed,
)
from refree.formats.keyed.matching import Matcher
from refree.formats.keyed.registry import KEYED_FORMATS
from refree.formats.localisation import po, tmx, xliff
from refree.formats.project.families import falls_back
from refree.formats.rows import Opening, Origin, Row
from refree.formats.streams import PIPE, InMemory, PathLike, extension_of, name_of, read_bytes
from refree.text.language_tags import Tags, parse_tags

BILINGUAL = {**po.FORMATS, **xliff.FORMATS, **tmx.FORMATS}
"""The formats that are read as rows with both sides, and written back with their scores."""

Read = Callable[[Path], bytes | None]
"""Gives a file's content in place of the disk, or None if there is no such file."""


@dataclass(frozen=True)
class FilePair:
    """As a path, it stands for its translation."""

    source: Path | None
    """None if the translation holds its own sources, or if none was found."""
    target: Path
    languages: Tags = ("", "")
    """As the paths give them."""
    falls_back: bool = False
    """Whether it need only hold what differs from another file, as de-AT beside de."""
    other_sources: tuple[Path, ...] = ()
    other_targets: tuple[Path, ...] = ()
    """On Android, the other files of each one's folder, which may hold any of its keys."""
    is_absent: bool = False
    """Whether the translation does not exist, although its language has other files."""
    reports_source: bool = True
    """Whether its rows include the source's duplicate keys."""
    may_pass: bool = False
    """Whether the lack of a source is only noted, because other files have one."""

    def __fspath__(self) -> str:
        return os.fspath(self.target)

    @property
    def files(self) -> tuple[Path, ...]:
        """Those that its rows depend on."""
        own = (self.source, self.target) if self.source else (self.target,)
        return (*own, *self.other_sources, *self.other_targets)

    @property
    def is_bilingual(self) -> bool:
        return self.source is None and extension_of(self.target) in BILINGUAL

    @property
    def lacks_source(self) -> bool:
        if self.source or self.is_bilingual:
            return False
        format = KEYED_FORMATS.get(extension_of(self.target))
        return not (format and format.holds_both_sides)


def with_sources_reported_once(pairs: list[FilePair]) -> list[FilePair]:
    """Let only the first pair of each source report that source's duplicate keys."""
    first = {pair.source: pair for pair in reversed(pairs)}
    return [replace(pair, reports_source=first[pair.source] is pair) for pair in pairs]


def read_pair(pair: FilePair, how: Opening = Opening(), read: Read | None = None) -> Iterator[Row]:  # noqa: B008
    """Stream a pair's rows. A malformed file is an `InputError` that names its line."""
    extension = how.format or extension_of(pair.source or pair.target)
    if pair.source is None and extension in BILINGUAL:
        rows = _bilingual_rows(pair, extension, how, read)
    else:
        rows = _KeyedPair(pair, KEYED_FORMATS[extension], how, read).rows()
    head = list(islice(rows, ROWS_TO_JUDGE))
    if extension != "tmx" and has_keys_for_sources(head):
        raise _keys_for_sources(pair)
    yield from chain(head, rows)


def _keys_for_sources(pair: FilePair) -> InputError:
    if pair.source:
        return InputError(
            f"{pair.source}: its texts are keys, such as cart.title, or empty, so there is nothing "
            "to judge by. Name a file that has the texts, with -s or --source-lang."
        )
    return InputError(
        f"{name_of(_as_given(pair.target))}: its sources are keys, such as cart.title, and not "
        f"text. Name the file that has the source language's texts, as in "
        f"-s messages.en{pair.target.suffix} -t {pair.target}, or give the folder that holds both, "
        "with --source-lang if that language is not English."
    )


def _as_given(path: Path) -> PathLike:
    return PIPE if str(path) == PIPE else path


def _bilingual_rows(
    pair: FilePair, extension: str, how: Opening, read: Read | None
) -> Iterator[Row]:
    file = _as_given(pair.target)
    if read:
        data = read(pair.target)
        if data is None:
            return
        file = InMemory(name_of(file), data)
    for row in BILINGUAL[extension].read(file, ("source", "target"), how):
        if pair.languages[1] and row.languages and not row.languages[1]:
            row.languages = row.languages[0], pair.languages[1]
            row.fields = {**row.fields, "target_language": pair.languages[1]}
        yield row


@dataclass
class _KeyedPair:
    pair: FilePair
    format: KeyedFormat
    how: Opening
    read: Read | None

    def rows(self) -> Iterator[Row]:
        pair = self.pair
        source = self._strings(pair.source, is_source=True) if pair.source else Strings([])
        target = Strings([]) if pair.is_absent and not self.read else self._strings(pair.target)
        targets: Sequence[Strings] = [target]
        reports_source = pair.reports_source
        if self.format.holds_both_sides:
            source, targets = target, target.translations
        elif not any(entry.text for entry in source.entries) and _has_text_for_keys(target):
            source, reports_source = _keys_as_sources(source if source.entries else target), False
        elif pair.source is None:
            self._report_no_source()
            return
        elif _is_blank_template(source, target):
            raise _keys_for_sources(pair)
        for number, strings in enumerate(targets):
            matcher = Matcher(
                source,
                strings,
                self.format,
                Origin(name_of(_as_given(pair.target))),
                self._languages(source, strings),
                pair.falls_back,
                lambda: self._entries(pair.other_sources),
                lambda: self._entries(pair.other_targets),
            )
            if self.format.holds_both_sides:
                others = [other.language for other in targets]
                matcher.falls_back = falls_back(strings.language, source.language, others)
            if reports_source and number == 0:
                yield from matcher.duplicates_in_source(Origin(str(pair.source or pair.target)))
            yield from matcher.rows()

    def _languages(self, source: Strings, target: Strings) -> Tags:
        """A conflict with `--langs` is settled later, as for any file that names its languages."""
        given = parse_tags(self.how.langs) if self.how.langs else ("", "")
        in_paths = self.pair.languages
        assumed = self.how.source_lang or given[0] or "en"
        return (
            in_paths[0] or source.language.replace("_", "-") or assumed,
            in_paths[1] or target.language.replace("_", "-") or given[1],
        )

    def _report_no_source(self) -> None:
        name = self.pair.target
        cause = f"no file in '{self.how.source_lang or 'en'}' goes with it"
        if self.pair.may_pass:
            note(f"{name} is passed over: {cause}.")
            return
        raise InputError(
            f"{name}: its sources are keys and not text, and {cause}. Name the sources' language "
            f"with --source-lang, or their file with -s FILE -t {name}."
        )

    def _entries(self, paths: Iterable[Path]) -> list[Entry]:
        return [entry for path in paths for entry in self._strings(path, is_source=True).entries]

    def _strings(self, path: Path, *, is_source: bool = False) -> Strings:
        data = self.read(path) if self.read else read_bytes(_as_given(path))
        if data is None:
            return Strings([])
        file = InMemory(name_of(_as_given(path)), data)
        if is_source:
            return _parsed_once(self.format, file, self.how.encoding)
        return _parsed(self.format, file, self.how.encoding)


def _is_blank_template(source: Strings, target: Strings) -> bool:
    has_translations = sum(bool(entry.text) for entry in target.entries) > 1
    return has_translations and len(source.entries) > 1 and not any(e.text for e in source.entries)


def _has_text_for_keys(strings: Strings) -> bool:
    """Laravel, Apple and i18next let the source's text be the key."""
    return 3 * sum(" " in entry.key for entry in strings.entries) >= len(strings.entries)


def _keys_as_sources(strings: Strings) -> Strings:
    entries = [entry._replace(text=entry.group or entry.key) for entry in strings.entries]
    return replace(strings, entries=entries, language="")


def _parsed(format: KeyedFormat, file: InMemory, encoding: str | None) -> Strings:
    strings = format.parse(file, encoding)
    for side in (strings, *strings.translations):
        counts = Counter(entry.group for entry in side.entries if entry.group)
        if counts and max(counts.values()) > MAX_FORMS:
            line = next(entry.line for entry in side.entries if counts[entry.group] > MAX_FORMS)
            raise malformed(file, line, TOO_MANY_FORMS)
    return strings


@lru_cache(maxsize=1024)
def _parsed_once(format: KeyedFormat, file: InMemory, encoding: str | None) -> Strings:
    """The content is part of the cache's key, so a changed file is parsed again."""
    return _parsed(format, file, encoding)
