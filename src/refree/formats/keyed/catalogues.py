"""PO and XLIFF whose sources are keys, so that each file holds only one language."""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from refree.formats.keyed.entries import Entry, KeyedFormat, Strings
from refree.formats.localisation.bilingual import LOCKED
from refree.formats.localisation.po import Catalogue
from refree.formats.localisation.xliff import Xliff
from refree.formats.rows import Opening, Row
from refree.formats.streams import PathLike

ROWS_TO_JUDGE = 50

_KEY = re.compile(
    r"[A-Za-z][\w-]*+(?:[.:][\w-]++)++|[A-Za-z][A-Za-z\d]*+(?:_[A-Za-z\d]++)++"
    r"|[a-z]{2,}+(?:[A-Z][a-z\d]++)++",
    re.ASCII,
)


def has_keys_for_sources(rows: Sequence[Row]) -> bool:
    """Whether most sources are like `cart.title` or `CART_TITLE`, and their targets are not."""
    texts = [(row.text("source"), row.text("target")) for row in rows]
    translated = [(source, target) for source, target in texts if source and target]
    keys = sum(is_key(source) and not is_key(target) for source, target in translated)
    return keys >= 2 and 2 * keys > len(translated)


def is_key(text: str) -> bool:
    return _KEY.fullmatch(text) is not None


def rows_of(kind: type[Catalogue | Xliff], path: PathLike, encoding: str | None) -> Iterable[Row]:
    return kind(path, (), Opening(encoding=encoding)).rows()


def _parse(kind: type[Catalogue | Xliff], path: PathLike, encoding: str | None) -> Strings:
    rows = list(rows_of(kind, path, encoding))
    language = rows[0].text("target_language") if rows else ""
    return Strings([_entry_of(row) for row in rows], language=language)


def _entry_of(row: Row) -> Entry:
    """Symfony looks a unit up by its `resname`, or else by its source, and never by its id."""
    metadata, source = row.metadata, row.text("source")
    name = source if is_key(source) and not metadata.plural else metadata.key
    key = "|".join(filter(None, (metadata.context, name)))
    entry = Entry(
        key,
        row.text("target"),
        row.line,
        is_translatable=row.skip != LOCKED,
        max_length=metadata.max_length,
        syntaxes=metadata.syntaxes,
    )
    if metadata.plural is None:
        return entry
    form = metadata.plural.category
    return entry._replace(key=f"{key}[{form}]", group=key, form=form)


KINDS: dict[str, type[Catalogue | Xliff]] = {"po": Catalogue, "xlf": Xliff, "xliff": Xliff}
_FORMAT_OF_KIND = {
    kind: KeyedFormat(partial(_parse, kind), needs_every_form=False, empty_is_missing=True)
    for kind in (Catalogue, Xliff)
}
FORMATS = {extension: _FORMAT_OF_KIND[kind] for extension, kind in KINDS.items()}
