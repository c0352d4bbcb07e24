"""Pair a file of sources with files of translations, in the way that their format declares."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module

from refree.errors import InputError
from refree.formats.lines import pair_by_line
from refree.formats.rows import Opening, Row
from refree.formats.streams import PathLike, extension_of, name_of

Pairing = Callable[[PathLike, Sequence[PathLike], Opening], Iterable[Row]]

# Each declares its own in `PAIRINGS`, by extension. Any other format is paired by line.
_MODULES = ("project.by_key", "documents.pairs")

PAIRINGS: dict[str, Pairing] = {
    extension: pairing
    for name in _MODULES
    for extension, pairing in import_module(f"refree.formats.{name}").PAIRINGS.items()
}


def read_aligned(
    sources: PathLike,
    translations: Sequence[PathLike] | PathLike,
    labels: Sequence[PathLike] = (),
    *,
    encoding: str | None = None,
    format: str | None = None,
    langs: str | None = None,
    source_lang: str | None = None,
) -> Iterator[Row]:
    """Yield the rows of each translation file beside their sources.

    Plain text is paired by line, and an app's strings by key. `format` is an extension, by default
    that of `sources`. With several translations, each row has its file's name as `system`.
    """
    if not isinstance(translations, Sequence) or isinstance(translations, str):
        translations = [translations]
    format = format or extension_of(sources)
    if format not in PAIRINGS:
        return pair_by_line(sources, translations, labels, encoding=encoding)
    if labels:
        raise InputError(
            f"{name_of(sources)} is not paired by line, so a file of labels cannot go with it. "
            "Score it into a table and add a column of labels, or give --format txt."
        )
    how = Opening(format, encoding, langs=langs, source_lang=source_lang)
    return iter(PAIRINGS[format](sources, translations, how))
