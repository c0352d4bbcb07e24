"""Apple's `.strings`: lines of `"key" = "text";` in the old property list syntax."""

import re

from refree.formats.keyed.entries import (
    Entry,
    KeyedFormat,
    Strings,
    joined_surrogates,
    malformed,
    max_length_in,
    text_of,
)
from refree.formats.streams import PathLike, read_bytes

_GAP = r"(?:\s++|//[^\n]*+|/\*(?>.*?\*/))*+"
_STRING = r"""(?:"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|[\w$/:.-]++)"""
_SPACE_AND_COMMENTS = re.compile(_GAP, re.DOTALL)
# A key alone stands for itself.
_PAIR = re.compile(rf"({_GAP})({_STRING}){_GAP}(?:={_GAP}({_STRING}){_GAP})?;", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:[Uu]([0-9a-fA-F]{1,4})|([0-7]{1,3})|(.))", re.DOTALL)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def parse(path: PathLike, encoding: str | None) -> Strings:
    if read_bytes(path).startswith(b"bplist"):
        raise malformed(path, 1, "it is a compiled property list. Give the project's own file")
    text = text_of(path, encoding)
    entries = []
    position = counted = 0
    line = 1
    while pair := _PAIR.match(text, position):
        line += text.count("\n", counted, pair.start(2))
        counted, position = pair.start(2), pair.end()
        comment, key, value = pair.groups()
        entries.append(
            Entry(_unquoted(key), _unquoted(value or key), line, max_length=max_length_in(comment))
        )
    rest = _SPACE_AND_COMMENTS.match(text, position)
    if rest and rest.end() < len(text):
        cause = (
            'this is not "key" = "text"; Check its semicolon, and write a quote in a text as \\"'
        )
        raise malformed(path, text.count("\n", 0, rest.end()) + 1, cause)
    return Strings(entries, ("apple",))


def _unquoted(written: str) -> str:
    text = written[1:-1] if written[0] in "\"'" else written
    return joined_surrogates(_ESCAPE.sub(_character, text)) if "\\" in text else text


def _character(escape: re.Match[str]) -> str:
    hexadecimal, octal, other = escape.groups()
    if other:
        return _CONTROLS.get(other, other)
    return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))


FORMATS = {"strings": KeyedFormat(parse)}
