"""Decide a row's languages from its own columns, `--langs` and its file's header."""

import re
from collections.abc import Hashable
from functools import lru_cache

from refree._util.progress import note
from refree.formats.rows import Row
from refree.text.language_tags import Tags, closeness, parse_tags, standard_tag

_SIDE_NAMES = ("source", "src"), ("target", "tgt", "trg")
_LANGUAGE_COLUMN = re.compile(r"(.+?)[ _-]?lang(?:uage)?")
# Each unit of a memory names its own languages, and they may differ from unit to unit.
_FORMATS_WITHOUT_HEADER = ("tmx",)


def names_own_languages(row: Row) -> bool:
    """Whether the languages that a row has may differ from those of the rest of its file."""
    return not row.languages or row.origin.format in _FORMATS_WITHOUT_HEADER


class RowLanguages:
    """Gives each row's standard tags, and notes each conflict once."""

    def __init__(self, langs: str | None, text_columns: tuple[str, str]) -> None:
        self._text_columns = text_columns
        self._given = parse_tags(langs) if langs else ("", "")
        self._noted: set[str] = set()

    def of(self, row: Row) -> Tags | None:
        """Return None if the target's is not known.

        The source's is "" if a table names only the target's.
        """
        named = _in_columns(row, self._text_columns) or row.languages
        if named is None:
            return self._given if self._given[1] else None
        own = standard_tag(named[0]), standard_tag(named[1])
        if not row.languages and any(
            cell.strip() and not tag for cell, tag in zip(named, own, strict=True)
        ):
            self._note(
                f"{row.origin.name}: a language column has cells that are not language tags, and "
                "they are ignored. Write tags such as de or pt-BR."
            )
        source, target = map(_merged, own, self._given)
        if source is None or target is None:
            source, target = self._settled(row, own, source, target)
        if row.languages:
            # PO files seldom name the source's language.
            source = source or "en"
        return (source, target) if target else None

    def _settled(self, row: Row, own: Tags, source: str | None, target: str | None) -> Tags:
        """`--langs` wins over a file's header, but not over what a row says of itself."""
        if names_own_languages(row):
            winner = own
            self._note(f"{row.origin.name}: rows that name other languages than --langs keep them.")
        else:
            winner = self._given
            self._note(
                f"{row.origin.name} says that its languages are {own[0] or '?'}:{own[1] or '?'}. "
                f"Using --langs {':'.join(winner)} instead."
            )
        return winner[0] if source is None else source, winner[1] if target is None else target

    def _note(self, message: str) -> None:
        if message not in self._noted:
            self._noted.add(message)
            note(message)


@lru_cache(maxsize=256)
def _merged(own: str, given: str) -> str | None:
    """Return the more specific of two tags; None if they contradict each other."""
    if own and given and closeness(own, given) is None:
        return None
    return max(given, own, key=lambda tag: len(tag.split("-")) if tag else 0)


def _in_columns(row: Row, text_columns: tuple[str, str]) -> Tags | None:
    source, target = _language_columns(tuple(row.fields), text_columns)
    if not (source or target):
        return None
    return row.text(source) if source else "", row.text(target) if target else ""


@lru_cache(maxsize=256)
def _language_columns(names: tuple[Hashable, ...], text_columns: tuple[str, str]) -> Tags:
    """Return the names of the source's language column and the target's; "" for none.

    That of the text column `mt` is `mt_language`, or else its side's usual one.
    """
    by_text: dict[str, str] = {}
    for name in names:
        if isinstance(name, str) and (found := _LANGUAGE_COLUMN.fullmatch(name.strip().lower())):
            by_text.setdefault(_usual_name(found[1]), name)
    own = [by_text.pop(_usual_name(column.strip().lower()), "") for column in text_columns]
    return own[0] or by_text.get("source", ""), own[1] or by_text.get("target", "")


def _usual_name(column: str) -> str:
    return next((names[0] for names in _SIDE_NAMES if column in names), column)
