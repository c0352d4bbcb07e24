"""Plain text with one segment a line, alone or aligned with other files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from refree.errors import InputError
from refree.formats.format import table_format
from refree.formats.rows import Origin, Reader, Row, find_column
from refree.formats.streams import PathLike, name_of, read_lines
from refree.formats.tables import delimited, jsonl
from refree.formats.tables.delimited_writer import write_tsv
from refree.formats.tables.sampling import sample_of
from refree.formats.treebanks import conllu, penn

_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]+"\s*:')
_BLANK_OR_COMMENT = re.compile(rf"\s*$|{penn.COMMENT}")
_BRACKETS = re.compile(rf"\s*\(\s*(?:[^\s()]*\s*(?:\(|$)|\)\s*$)|{penn.UNPARSED}")
_CONLLU = re.compile(r"[0-9][-.0-9]*(?:\t[^\t]*){7}")


def read(
    lines: Iterable[str], name: str, needed: Sequence[str], lenient: bool = False
) -> Iterator[Row]:
    """Read JSONL or a table with a header, as Excel saves one, if it is that; else lines."""
    lines = iter(lines)
    head = sample_of(lines, len, delimited.HEADER_WITHIN)
    if _JSON_OBJECT.match("".join(head)):
        yield from jsonl.read(chain(head, lines), name, needed, lenient)
        return
    if head and _has_header(head, needed):
        yield from delimited.read(chain(head, lines), name, needed, lenient)
        return
    if len(needed) > 1 and (read_trees := tree_reader(head)):
        yield from read_trees(chain(head, lines), name, needed)
        return
    if lenient and len(needed) == 2 and 2 * sum(line.count("\t") == 1 for line in head) > len(head):
        yield from delimited.read_bare(
            chain(head, lines), name, dict(enumerate(needed, 1)), lenient
        )
        return
    if len(needed) > 1 and head:
        raise InputError(
            f"{name}: no header names the columns {', '.join(needed)}. Add one, number "
            "them with --scol and --tcol, or give line-aligned files with -s and -t."
        )
    origin = Origin(name)
    for number, line in enumerate(chain(head, lines), 1):
        yield Row({needed[0]: line.rstrip("\r\n")}, origin, number)


def tree_reader(head: Sequence[str]) -> Reader | None:
    """Return the reader of the trees that a file begins with, if it does."""
    first = next((line for line in head if not _BLANK_OR_COMMENT.match(line)), "")
    if _BRACKETS.match(first):
        return penn.TreeFile
    return conllu.read if _CONLLU.match(first) else None


def _has_header(head: Sequence[str], needed: Sequence[str]) -> bool:
    position, delimiter, cells = delimited.likeliest_header(head, needed)
    found = [find_column(column, cells) is not None for column in needed]
    # Further down, a corpus may well hold a pair such as "Source TAB Quelle".
    named = any(found) and (all(found) or position == 0)
    # Where bare lines would do, a sentence such as "Source, unknown" must not pass for a header.
    plain = len(needed) > 1 or delimiter == "\t" or " " not in head[position].strip()
    return named and len(cells) > 1 and plain


def pair_by_line(
    sources: PathLike,
    translations: Sequence[PathLike],
    labels: Sequence[PathLike] = (),
    *,
    encoding: str | None = None,
) -> Iterator[Row]:
    """Yield a row for each line of each translation file, with `system` if there are several."""
    if labels and len(labels) != len(translations):
        raise InputError(
            f"{len(translations)} translation files but {len(labels)} label files. "
            "Give --labels once for each translation file, in the same order."
        )
    paths = [sources, *translations, *labels]
    origins = [Origin(name_of(path)) for path in labels or translations]
    files = zip_longest(*(read_lines(path, encoding) for path in paths))
    for number, found in enumerate(files, 1):
        if None in found:
            counts = [number - (line is None) for line in found]
            has_text = any(line and line.strip() for line in found)
            for rest in files:
                counts = [n + (line is not None) for n, line in zip(counts, rest, strict=True)]
                has_text = has_text or any(line and line.strip() for line in rest)
            if not has_text:
                # Editors leave empty lines at the end of a file.
                return
            sizes = ", ".join(f"{name_of(p)} has {n}" for p, n in zip(paths, counts, strict=True))
            raise InputError(
                f"uneven line counts: {sizes}. Give files with one line for each segment or, to "
                "align running text by its paragraphs, add --format text."
            )
        source, *texts = (line.rstrip("\r\n") for line in found)
        targets = texts[: len(translations)]
        for index, origin in enumerate(origins):
            fields = {"source": source, "target": targets[index]}
            if len(targets) > 1:
                fields["system"] = name_of(translations[index])
            if labels:
                fields["label"] = texts[len(targets) + index]
            others = (*targets[:index], *targets[index + 1 :])
            yield Row(fields, origin, number, alternatives=others)


FORMATS = {"txt": table_format(read, write_tsv)}
