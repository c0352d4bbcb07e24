"""gettext PO. Each plural form is a row, and gets its scores in a translator's comment."""

import gettext
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import IO, Any, NamedTuple

from refree.errors import InputError
from refree.formats.edited_text import Damage, EditedText, encoding_by_first_character
from refree.formats.format import document_format
from refree.formats.localisation.bilingual import (
    NOT_EQUIVALENT,
    DamagedUnits,
    EarlierScores,
    as_texts,
    segment_row,
)
from refree.formats.localisation.po_syntax import Entry, EntryParser
from refree.formats.rows import Opening, Origin, Result, Row
from refree.formats.streams import PathLike, name_of, read_bytes
from refree.metadata import MANY_NUMBERS, NUMBERS_TRIED, Metadata, PluralForm, Syntax
from refree.scale import Scale

_HEADER_FIELD = re.compile(r"^([\w-]+): *(.*?)\r?$", re.MULTILINE)
_CHARSET = re.compile(r"charset=([\w.:-]+)")
# A value is a word, or JSON whose strings may hold spaces.
_SCORE_FIELD = re.compile(r'(?<= )(\w++)=((?:[^\s"]++|"(?:[^"\\]++|\\.)*+")++)')
_FIRST_LINE_ENDING = re.compile(rb"\r?\n")
# GNOME's and KDE's entries for the translators' own names.
_CREDITS = (
    "translator-credits",
    "translator_credits",
    "NAME OF TRANSLATORS",
    "EMAIL OF TRANSLATORS",
)
# Weblate's flag.
_MAX_LENGTH = re.compile(r"max-length:(\d{1,9})")
_SYNTAX_OF_FLAG: dict[str, Syntax] = {
    "c-format": "c",
    "objc-format": "apple",
    "java-printf-format": "java-printf",
    "javascript-format": "javascript",
    "php-format": "php",
    "python-format": "python",
    "no-c-format": "no-printf",
    "no-javascript-format": "no-printf",
    "no-php-format": "no-printf",
    "no-python-format": "no-printf",
    "python-brace-format": "python-brace",
    "java-format": "java",
    "csharp-format": "dotnet",
    "icu-message-format": "icu",
    "ruby-format": "rails",
    "qt-format": "qt",
    "qt-plural-format": "qt",
    "kde-format": "kde",
    "kde-kuit-format": "kde",
}


class _Header(NamedTuple):
    languages: tuple[str, str] = ("", "")
    singular_form: int | None = 0
    """The plural form that translates `msgid`, if one does."""
    single_number_forms: frozenset[int] = frozenset([0])


class Catalogue:
    """Lines are kept as they are, where a library would wrap them again."""

    def __init__(self, path: PathLike, needed: Sequence[str], how: Opening) -> None:
        data, name = read_bytes(path), name_of(path)
        given = encoding_by_first_character(data) or how.encoding
        # The header is ASCII but for people's names, so it can be read before its charset is known.
        self._first_header = _first_header(EditedText(data, name, given or "latin-1"))
        self._file = EditedText(data, name, given or _declared_encoding(self._first_header))
        self._origin = Origin(name, "po", document=self)

    def rows(self) -> Iterator[Row]:
        parser, damaged = EntryParser(self._file), DamagedUnits(self._file)
        header = _parse_header(self._first_header)
        count = 0
        for entry in parser.entries():
            if entry.is_header:
                # Each domain may have its own.
                header = _parse_header(entry.strings[entry.forms[0]])
                continue
            count += 1
            flag = ""
            if entry.is_undecodable:
                flag = damaged.report(Damage(entry.line, is_undecodable=True))
            for row in self._rows_of(entry, count, header):
                row.skip = flag or row.skip
                yield row
        damaged.finish(count)
        for start, end in parser.our_comments:
            self._file.replace(start, end)

    def write(self, results: Iterable[Result], stream: IO[bytes], scale: Scale) -> None:
        first_ending = _FIRST_LINE_ENDING.search(self._file.data)
        if first_ending:
            ending = first_ending[0].decode()
        else:
            ending = "\r" if b"\r" in self._file.data else "\n"
        for row, added in results:
            if added["score"] is not None:
                start, index, _ = row.anchor
                self._file.insert(start, f"# refree{index}: {_as_comment(added)}{ending}")
        self._file.write(stream, "backslashreplace")

    def earlier_scores(self, row: Row) -> EarlierScores:
        _, index, comments = row.anchor
        own = (one for one in comments if one.startswith(f"# refree{index}:".encode()))
        texts = dict(_SCORE_FIELD.findall(next(own, b"").decode(errors="replace")))
        if "flags" in texts:
            texts["flags"] = texts["flags"].replace(",", " ")
        if "findings" in texts:
            with suppress(ValueError):
                texts["findings"] = str(json.loads(texts["findings"]))
        return EarlierScores(texts)

    def _rows_of(self, entry: Entry, number: int, header: _Header) -> Iterator[Row]:
        strings = entry.strings
        fields = {
            "context": strings.get("msgctxt", ""),
            "line": entry.line,
            "fuzzy": "fuzzy" in entry.flags,
        }
        syntaxes, max_length = _declared_by(entry.flags)
        for keyword in entry.forms:
            index = keyword.removeprefix("msgstr")
            source = strings["msgid"]
            if index and index != f"[{header.singular_form}]":
                source = strings.get("msgid_plural", source)
            plural = None
            if index and "msgid_plural" in strings:
                form = index.strip("[]")
                is_single = int(form) in header.single_number_forms
                plural = PluralForm(form, is_single, (strings["msgid"], strings["msgid_plural"]))
            row = segment_row(
                self._origin,
                entry.line,
                f"{number}{index}",
                (source, strings[keyword]),
                header.languages,
                (entry.start, index, entry.our_comments),
                fields,
            )
            context = strings.get("msgctxt", "")
            if source in _CREDITS or context in _CREDITS:
                row.skip = row.skip or NOT_EQUIVALENT
            row.metadata = Metadata(
                strings["msgid"], context, syntaxes, plural, max_length, is_app_string=True
            )
            yield row


@lru_cache(maxsize=256)
def _declared_by(flags: tuple[str, ...]) -> tuple[tuple[Syntax, ...], int | None]:
    """Return the syntaxes of an entry's placeholders, and its limit of length."""
    syntaxes = dict.fromkeys(_SYNTAX_OF_FLAG[flag] for flag in flags if flag in _SYNTAX_OF_FLAG)
    limit = _MAX_LENGTH.search(" ".join(flags))
    return tuple(syntaxes), int(limit[1]) if limit else None


def _first_header(file: EditedText) -> str:
    """Return the header's text. Errors wait for the reading in the right encoding."""
    may_come_later = b"charset=" in file.data or b"Language:" in file.data
    with suppress(InputError):
        for entry in EntryParser(file).entries():
            if entry.is_header:
                return entry.strings[entry.forms[0]]
            if not may_come_later:
                break
    return ""


def _declared_encoding(header: str) -> str:
    """A template has `charset=CHARSET`. A header that was read as ASCII is not in UTF-16."""
    declared = _CHARSET.search(header)
    with suppress(LookupError, ValueError):
        if declared and "msgid".encode(declared[1]) == b"msgid":
            return declared[1]
    return "utf-8"


def _parse_header(text: str) -> _Header:
    fields = dict(_HEADER_FIELD.findall(text))
    languages = fields.get("X-Source-Language", ""), fields.get("Language", "")
    return _Header(languages, *_plural_rule(fields.get("Plural-Forms", "")))


@lru_cache(maxsize=64)
def _plural_rule(plural_forms: str) -> tuple[int | None, frozenset[int]]:
    """Return the form for one thing, unless it also serves two, and the forms for few numbers."""
    found = re.search(r"\bplural\s*=([^;]*)", plural_forms)
    try:
        form_of = gettext.c2py(found[1].strip() if found else "n != 1")
        forms = [int(form_of(number)) for number in range(NUMBERS_TRIED)]
    except (ValueError, ZeroDivisionError, RecursionError, SyntaxError):
        # A template has `plural=EXPRESSION`.
        return 0, frozenset([0])
    rare = frozenset(form for form, count in Counter(forms).items() if count < MANY_NUMBERS)
    return None if forms[1] == forms[2] else forms[1], rare


def _as_comment(added: Mapping[str, Any]) -> str:
    texts = as_texts(added)
    if "flags" in texts:
        texts["flags"] = texts["flags"].replace(" ", ",")
    if "findings" in texts:
        # The quotes also keep a last backslash from joining the next line to the comment.
        texts["findings"] = json.dumps(texts["findings"], ensure_ascii=False)
    return " ".join(f"{name}={text}" for name, text in texts.items())


FORMATS = {"po": document_format(Catalogue)}
