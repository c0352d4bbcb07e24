"""CoNLL-U files. Results go into comments, and every other line stays as it is."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import orjson

from refree.errors import InputError, OutputError
from refree.formats.estimate_fields import kind_of_column
from refree.formats.format import tree_format
from refree.formats.rows import Origin, Row, as_cell
from refree.records import Segment
from refree.syntax.trees.conllu import read_sentence
from refree.syntax.trees.notation import NotationError

_MAX_LINES = 200_000
_COMMENT = re.compile(r"^#\s*([^=\r\n]*?)\s*= ?(.*?)\s*$", re.MULTILINE)
_HEAD = re.compile(r"(?:[ \t]*(?:#[^\r\n]*)?(?:\r\n|\n|\r))*")
_NAMES_A_SENTENCE = re.compile(r"#\s*(?:sent_id|text)\s*=")
# Comments that refree reads or writes are fields, so that none is overwritten.
_OURS = re.compile("(?:refree_)*(?:label|score|low|high|flags|spans|(?:matched|gold|parsed)_units)")


def read(lines: Iterable[str], name: str, needed: Sequence[str]) -> Iterator[Row]:
    origin = Origin(name, "conllu")
    wanted = {column.casefold() for column in (*needed, "parser_score")} - {"source", "target"}
    for count, (line, text) in enumerate(_sentences(lines, name), 1):
        try:
            sentence = read_sentence(text)
        except NotationError as error:
            raise InputError(f"{name}, line {line + error.line}: {error}.") from error
        comments = dict(_COMMENT.findall(_head_of(text)))
        fields = {"id": comments.get("sent_id", count), "source": sentence.text, "target": text}
        fields |= {
            k: v for k, v in comments.items() if k.casefold() in wanted or _OURS.fullmatch(k)
        }
        segment = Segment(sentence.text, "", parse=text if sentence.heads else "")
        yield Row(fields, origin, line, segment=segment)


def _sentences(lines: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    """Yield each sentence's first line number and text, with the empty lines that follow it.

    A sentence is held until the next begins, since comments at the file's end go with the last.
    """
    first = 1
    held: list[str] = []
    upcoming: list[str] = []
    has_begun = False
    for line in lines:
        if line.strip():
            has_begun |= not line.startswith("#") or bool(_NAMES_A_SENTENCE.match(line))
            upcoming.append(line)
            if len(upcoming) > _MAX_LINES:
                raise InputError(
                    f"{name}, line {first + len(held)}: the sentence is past the limit of "
                    f"{_MAX_LINES:,} lines. Put an empty line between sentences."
                )
            continue
        if has_begun:
            if held:
                yield first, "".join(held)
            first += len(held)
            held, upcoming = upcoming, []
            has_begun = False
        if held and not upcoming:
            held.append(line)
        else:
            upcoming.append(line)
    if held:
        yield first, "".join(held if has_begun else held + upcoming)
    if has_begun:
        yield first + len(held), "".join(upcoming)


def _head_of(text: str) -> str:
    found = _HEAD.match(text)
    return found[0] if found else ""


def write(results: Iterable[tuple[Row, Mapping[str, Any]]]) -> Iterator[str]:
    for row, added in results:
        if row.origin.format != "conllu":
            raise OutputError("only a CoNLL-U input can be written as CoNLL-U. Write .jsonl.")
        text = row.fields["target"]
        ending = "\r\n" if "\r\n" in text else "\r" if "\n" not in text and "\r" in text else "\n"
        head = _head_of(text)
        if head == text:
            head = text.rstrip() + ending
        comments = (f"# {name} = {_value(name, value)}".rstrip() for name, value in added.items())
        yield head + ending.join([*comments, text[len(head) :]])


def _value(name: str, value: Any) -> str:
    if kind_of_column(name) in ("names", "findings"):
        return as_cell(name, value)
    return "" if value is None else orjson.dumps(value).decode()


FORMATS = dict.fromkeys(("conllu", "conll"), tree_format(read, write))
