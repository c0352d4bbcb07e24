"""Pair the files that `-s` and `-t` name by key."""

from collections.abc import Iterator, Sequence

from refree.errors import InputError
from refree.formats.keyed.registry import KEYED_FORMATS
from refree.formats.project.given import given_pairs
from refree.formats.project.pairs import FilePair, read_pair
from refree.formats.rows import Opening, Row
from refree.formats.streams import PathLike, extension_of, is_stream, name_of, will_read
from refree.formats.unreadable import rows_of_readable


def checked_pairs(source: PathLike, targets: Sequence[PathLike], how: Opening) -> list[FilePair]:
    format = KEYED_FORMATS[how.format or extension_of(source)]
    if format.holds_both_sides:
        raise InputError(
            f"{name_of(source)}: a .{how.format} file holds its own sources. Give it as INPUT, or "
            "add --format txt if it is plain text."
        )
    for path in (source, *targets):
        will_read(path)
        if KEYED_FORMATS.get(extension_of(path), format) is not format:
            raise InputError(
                f"{name_of(path)} is not a .{how.format} file. Give -s and -t files of one format."
            )
    if len(targets) > 1 and (source == "-" or is_stream(source)):
        raise InputError("a pipe of sources can go with only one -t file. Save it as a file.")
    return given_pairs(source, targets)


def pair_by_key(source: PathLike, targets: Sequence[PathLike], how: Opening) -> Iterator[Row]:
    pairs = checked_pairs(source, targets, how)

    def rows(pair: FilePair) -> Iterator[Row]:
        for row in read_pair(pair, how):
            if len(pairs) > 1:
                row.fields = {**row.fields, "system": name_of(pair.target)}
            yield row

    yield from rows_of_readable(pairs, rows)


PAIRINGS = dict.fromkeys(KEYED_FORMATS, pair_by_key)
