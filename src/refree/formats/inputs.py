"""Read rows from a file, a folder or Python objects."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeGuard

from refree.errors import InputError
from refree.formats.excel.archive import refuse_unread_format
from refree.formats.format import lines_of
from refree.formats.registry import FORMATS
from refree.formats.rows import Opening, Row
from refree.formats.streams import OVERLONG_LINE, PIPE, PathLike, extension_of, name_of, will_read
from refree.formats.tables import delimited, python_data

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


def files_in(folder: PathLike, without: PathLike | None = None) -> list[Path]:
    """Return the files of known formats under a folder, except hidden ones and the output."""
    output = Path(without or os.devnull).resolve()
    found = []
    for path in sorted(Path(folder).rglob("*")):
        is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        is_known = extension_of(path) in FORMATS.keys() - {"txt"} and path.is_file()
        if is_known and not is_hidden and not _lies_in(path, output):
            # The first file's output is written before the second is opened.
            will_read(path)
            found.append(path)
    if not found:
        raise InputError(f"{os.fspath(folder)} holds no file in a known format. Check the path.")
    return found


def _lies_in(path: Path, folder: Path) -> bool:
    """A link that leads into the output is still an input."""
    return (path.parent.resolve() / path.name).is_relative_to(folder)


def read_rows(data: Data, needed: Sequence[str], how: Opening = Opening()) -> Iterator[Row]:  # noqa: B008
    """Stream rows. The `needed` columns find a table's header and name a tuple's items."""
    if not is_path(data):
        return python_data.read(data, needed)
    if Path(data).is_dir():
        return chain.from_iterable(read_rows(path, needed, how) for path in files_in(data))
    will_read(data)
    read = _read_bare if how.scol or how.tcol else FORMATS[_format_of(data, needed, how)].read
    rows = iter(read(data, needed, how))
    return map(_flag_if_unreadable, rows) if how.lenient else rows


def _format_of(path: PathLike, needed: Sequence[str], how: Opening) -> str:
    """The reader of `txt` goes by the content, and a corpus in a TSV often has no header."""
    format = how.format or extension_of(path)
    refuse_unread_format(name_of(path), format)
    if format in FORMATS and not (how.lenient and format == "tsv"):
        return format
    if format and len(needed) != 1 and not how.lenient:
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
