"""Write the rows that a filter keeps, as they were, and those that it rejects, with the reason."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from refree.errors import OutputError
from refree.formats.inputs import UNDECODABLE
from refree.formats.outputs import write_rows
from refree.formats.registry import WRITABLE
from refree.formats.rows import Origin, Row, free_name, free_names
from refree.formats.streams import PIPE, PathLike, extension_of, open_output
from refree.formats.tables.jsonl import plain_json

_JSONL = ("jsonl", "ndjson")


def write_kept(sifted: Iterable[tuple[Row, bool]], path: PathLike | None) -> None:
    """Rows keep their very text, unless the extension asks for another format."""
    sifted, format = iter(sifted), extension_of(path or PIPE)
    first = next(sifted, None)
    rows = (row for row, is_kept in chain([first] if first else [], sifted) if is_kept)
    origin = first[0].origin if first and first[0].raw is not None else None
    others = {*WRITABLE} - {"txt", *(_JSONL if origin and origin.format == "jsonl" else ())}
    is_converted = origin is None or format in others - {origin.format, extension_of(origin.name)}
    if is_converted and (first or format in others):
        return write_rows(((row, {}) for row in rows), path)
    with open_output(path) as output:
        output.write((origin and origin.header) or "")
        for row in rows:
            if origin and _layout(row.origin) != _layout(origin):
                raise OutputError(
                    f"{row.origin.name} has other columns than {origin.name}. Give -o a folder."
                )
            output.write(_ended(row.raw or ""))
    return None


@contextmanager
def rejected_writer(path: PathLike | None) -> Iterator[Callable[[Row, float | None, str], None]]:
    """JSONL has each row's fields; anything else has its text, with two more cells."""
    if path is None:
        yield lambda row, score, reason: None
        return
    format, names = extension_of(path), list[str]()
    if format in ("xlsx", "parquet"):
        raise OutputError(
            f"{path}: rejected rows may be ragged. Write them as .jsonl or as the input is."
        )
    # Bytes that could not be decoded are written back, but JSON must stay UTF-8.
    with open_output(path, "backslashreplace" if format in _JSONL else "surrogateescape") as output:

        def write(row: Row, score: float | None, reason: str) -> None:
            text, join = (row.raw or "").rstrip("\r\n"), row.origin.delimiter.join
            if format in _JSONL or not row.origin.delimiter:
                is_read = row.fields and row.skip != UNDECODABLE
                fields = dict(row.fields) if is_read else {"text": text}
                added = {"place": row.place, "score": score, "reason": reason}
                fields |= {free_name(name, fields): value for name, value in added.items()}
                output.write(plain_json(fields) + "\n")
                return
            if not names and row.origin.header:
                names.extend(free_names(["score", "reason"], row.fields))
                output.write(join([row.origin.header.rstrip("\r\n"), *names]) + "\n")
            output.write(join([text, "" if score is None else str(score), reason]) + "\n")

        yield write


def _layout(origin: Origin) -> tuple[str, str, str]:
    return origin.format, origin.delimiter, (origin.header or "").strip()


def _ended(line: str) -> str:
    return line if line.endswith(("\n", "\r")) else f"{line}\n"
