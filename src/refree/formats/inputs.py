"""Read rows from a file, a folder or Python objects."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeGuard

from refree.errors import InputError
from refree.formats.excel.archive import refuse_unread_format
from refree.formats.folders import files_in, with_same_fields
from refree.formats.format import lines_of
from refree.formats.keyed.registry import KEYED_FORMATS
from refree.formats.project import FilePair, find_pairs, read_pair
from refree.formats.registry import FORMATS
from refree.formats.rows import Opening, Row
from refree.formats.streams import OVERLONG_LINE, PIPE, PathLike, extension_of, name_of, will_read
from refree.formats.tables import delimited, python_data
from refree.formats.unreadable import rows_of_readable

Data = PathLike | Iterable[Any]
"""A file or a folder, or an iterable of tuples or dicts, or a DataFrame."""

UNDECODABLE = "undecodable"
TOO_LONG = "too-long"

_SURROGATE = re.compile("[\udc80-\udcff]")


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, str | os.PathLike)


def each_input(data: Any) -> list[Any]:
    """Return a list of files as it is, and anything else, such as sentences, as a list of one."""
    if isinstance(data, list | tuple) and data and all(map(is_path, data)):
        first = next((item for item in data if item != PIPE), PIPE)
        if not isinstance(first, str) or _names_a_file(first):
            return list(data)
    return [data]


def _names_a_file(text: str) -> bool:
    if text == PIPE or (os.path.exists(text) and not os.path.isdir(text)):  # noqa: PTH110, PTH112
        return True
    return extension_of(text) in FORMATS and not re.search(r"[\s(]", text)


def read_rows(data: Data, needed: Sequence[str], how: Opening = Opening()) -> Iterator[Row]:  # noqa: B008
    """Stream rows. The `needed` columns find a table's header and name a tuple's items."""
    if not is_path(data):
        return python_data.read(data, needed)
    if isinstance(data, FilePair) and not how.format:
        return read_pair(data, how)
    if Path(data).is_dir():
        files = files_in(data, source_lang=how.source_lang)
        rows = rows_of_readable(files, lambda file: read_rows(file, needed, how))
        return with_same_fields(rows, files)
    will_read(data)
    if pairs := pairs_of(data, how):
        return rows_of_readable(pairs, lambda pair: read_pair(pair, how))
    read = _read_bare if how.scol or how.tcol else FORMATS[_format_of(data, needed, how)].read
    rows = iter(read(data, needed, how))
    return map(_flag_if_unreadable, rows) if how.lenient else rows


def pairs_of(path: PathLike, how: Opening) -> list[FilePair]:
    """A translation's file finds its source, and a source's file finds its translations."""
    format = how.format or extension_of(path)
    if format not in KEYED_FORMATS or how.scol or how.tcol:
        return []
    if format != extension_of(path) or not Path(path).is_file():
        # A pipe named `rows.json` may hold JSONL. For a missing file, reading gives the message.
        is_certain = how.format or format in FORMATS or not Path(path).exists()
        return [FilePair(None, Path(path))] if is_certain else []
    pairs = find_pairs([path], how.source_lang)
    for file in (file for pair in pairs for file in pair.files):
        will_read(file)
    return pairs


def _format_of(path: PathLike, needed: Sequence[str], how: Opening) -> str:
    """The reader of `txt` goes by the content, and a corpus in a TSV often has no header."""
    format = how.format or extension_of(path)
    refuse_unread_format(name_of(path), format)
    if format in FORMATS and not (how.lenient and format == "tsv"):
        return format
    if format and len(needed) != 1 and not how.lenient:
        if format in KEYED_FORMATS and Path(path).is_file():
            raise InputError(
                f"{name_of(path)}: cannot tell the format, or find this file in another "
                "language. If it has an app's strings by key, name both files, as in "
                f"-s en.{format} -t de.{format}. Otherwise name its --format, such as jsonl."
            )
        raise InputError(
            f"{name_of(path)}: cannot tell the format. Name it with --format, as one of "
            f"{', '.join(sorted(FORMATS))}, or give line-aligned files with -s and -t."
        )
    return "txt"


def _read_bare(path: PathLike, needed: Sequence[str], how: Opening) -> Iterator[Row]:
    if not (how.scol and how.tcol) or how.scol == how.tcol:
        raise InputError("give both --scol and --tcol, as two different numbers.")
    places = dict(zip((how.scol, how.tcol), needed, strict=False))
    return delimited.read_bare(lines_of(path, how), name_of(path), places, how.lenient)


def _flag_if_unreadable(row: Row) -> Row:
    if row.raw and not row.raw.isascii():
        if OVERLONG_LINE in row.raw:
            row.skip = TOO_LONG
        elif _SURROGATE.search(row.raw):
            row.skip = UNDECODABLE
    return row
