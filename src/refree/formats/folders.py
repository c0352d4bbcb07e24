"""The files to read in a folder, and their rows as one table."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.project import FilePair, find_pairs
from refree.formats.project.pairs import BILINGUAL
from refree.formats.project.walking import walk
from refree.formats.registry import FORMATS
from refree.formats.rows import Row
from refree.formats.streams import PathLike, extension_of, will_read

_TABLES = FORMATS.keys() - BILINGUAL.keys() - {"txt"}


def files_in(
    folder: PathLike, without: PathLike | None = None, source_lang: str | None = None
) -> list[Path | FilePair]:
    """Return the translations and the tables under a folder, except the output."""
    output = Path(without or os.devnull).resolve()
    pairs = [pair for pair in find_pairs([folder], source_lang) if not _lies_in(pair, output)]
    tables = [
        path
        for path in walk(folder)
        if extension_of(path) in _TABLES and path.is_file() and not _lies_in(path, output)
    ]
    if tables and any(not (pair.is_bilingual or pair.lacks_source) for pair in pairs):
        note(
            f"{os.fspath(folder)} holds an app's strings, so its tables, such as {tables[0]}, are "
            "passed over. Name a table as INPUT to score it."
        )
        tables = []
    elif tables:
        pairs = [pair for pair in pairs if not pair.lacks_source]
    # The first file's output is written before the second is opened.
    for path in (*tables, *(path for pair in pairs for path in pair.files)):
        will_read(path)
    if not (pairs or tables):
        raise InputError(
            f"{os.fspath(folder)} holds no file in a known format. Check the path. An app's files "
            "need their language in their name or their folder's, as in de.json or values-de."
        )
    return sorted([*pairs, *tables], key=Path)


def _lies_in(file: PathLike, folder: Path) -> bool:
    """A link that leads into the output is still an input."""
    path = Path(file)
    return (path.parent.resolve() / path.name).is_relative_to(folder)


def with_same_fields(rows: Iterable[Row], files: Sequence[Path | FilePair]) -> Iterator[Row]:
    """Give the rows of several localisation formats the same fields, so that a table holds them."""
    kinds = {
        BILINGUAL[extension_of(file)] if file.is_bilingual else None
        for file in files
        if isinstance(file, FilePair)
    }
    if len(kinds) < 2:
        yield from rows
        return
    for row in rows:
        if row.languages:
            own = {"file": "", "id": "", "key": row.metadata.key, "line": row.line, **row.fields}
            row.fields = own | {"context": own.get("context", ""), "fuzzy": own.get("fuzzy", False)}
        yield row
