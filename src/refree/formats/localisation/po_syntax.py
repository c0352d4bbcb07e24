"""Read the entries of a PO file as GNU gettext does."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from refree.errors import InputError
from refree.formats.edited_text import ELEMENT_LIMIT, EditedText

_CONTINUATION = b"\\\n"
_TOKEN = re.compile(
    rb"""\s*+(?:
        (?P<comment>\#[^\n]*+\n?)
      | (?P<field>
            (?P<keyword>msgid_plural|msgid|msgctxt|domain|msgstr)
            (?:(?<=msgstr)\s*+\[\s*+0*(?P<index>\d{1,9})\s*+\])?
            (?P<strings>(?:\s*+"(?:[^"\\\n]++|\\.)*+")++)
        )
      | (?P<other>\S)
      | \Z
    )""",
    re.VERBOSE,
)
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|(.))")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
# Inside a string, a byte from 128 up stands as a surrogate until its neighbours are known.
_HIGH_BYTE = re.compile("[\udc80-\udcff]")
_OBSOLETE = re.compile(rb"#~[ \t]*+[^#\s]")
_FLAGS = re.compile(rb"(?:#~[ \t]*+)?#[,!](.*)")
_AFTER_TRANSLATOR_COMMENTS = (b"#.", b"#:", b"#,", b"#!", b"#|")
_OURS = re.compile(rb"# refree(?:\[\d+\])?: score=")


@dataclass(slots=True)
class Entry:
    start: int
    """The offset at which its translator's comments end."""
    line: int = 0
    """That of its `msgid`."""
    flags: tuple[str, ...] = ()
    """Such as `fuzzy` and `c-format`."""
    is_undecodable: bool = False
    """Whether it escapes bytes that are no character of the file's encoding."""
    strings: dict[str, str] = field(default_factory=dict)
    """By keyword, such as `msgstr[1]`."""
    forms: list[str] = field(default_factory=list)
    """The keywords of its translations."""
    our_comments: tuple[bytes, ...] = ()

    @property
    def is_header(self) -> bool:
        return self.strings["msgid"] == "" and "msgctxt" not in self.strings


class EntryParser:
    """Obsolete entries and previous strings are passed over, as `msgfmt` compiles neither."""

    def __init__(self, file: EditedText) -> None:
        self._file = file
        data = file.data if b"\n" in file.data else file.data.replace(b"\r", b"\n")
        self._lines = data
        self._data = data.replace(_CONTINUATION, b"")
        # Where a backslash joins two lines, which it may do even inside a keyword.
        self._joins = [
            found.start() - count * len(_CONTINUATION)
            for count, found in enumerate(re.finditer(re.escape(_CONTINUATION), data))
        ]
        self._counted, self._line = 0, 1
        self.our_comments: list[tuple[int, int]] = []
        """The start and end of each comment with earlier scores."""
        self._comments_of_next_entry: list[bytes] = []

    def entries(self) -> Iterator[Entry]:
        entry = None
        first = len(codecs.BOM_UTF8) if self._data.startswith(codecs.BOM_UTF8) else 0
        for token in _TOKEN.finditer(self._data, first):
            kind = token.lastgroup
            if kind is None:
                break
            start, keyword = token.start(kind), token["keyword"]
            if kind == "other":
                raise self._error(start, "it is no comment, and no keyword with a quoted string")
            if entry and entry.forms and keyword not in (b"msgstr", b"msgid_plural"):
                yield self._checked(entry)
                entry = None
            if kind == "comment":
                entry = self._after_comment(entry, token[kind], start)
            elif keyword == b"domain":
                if entry and entry.strings:
                    self._checked(entry)
                entry = None
            else:
                entry = entry or Entry(self._in_file(start))
                self._add_field(entry, token)
        if entry and entry.strings:
            yield self._checked(entry)

    def _after_comment(self, entry: Entry | None, comment: bytes, start: int) -> Entry | None:
        if _OURS.match(comment):
            self.our_comments.append((self._in_file(start), self._in_file(start + len(comment))))
            self._comments_of_next_entry.append(comment)
        elif _OBSOLETE.match(comment) and not (entry and entry.strings):
            # The comments so far were those of an obsolete entry.
            self._comments_of_next_entry.clear()
            return None
        elif flags := _FLAGS.match(comment):
            entry = entry or Entry(self._in_file(start))
            entry.flags += tuple(flags[1].decode("latin-1").replace(",", " ").split())
        elif entry is None and comment.startswith(_AFTER_TRANSLATOR_COMMENTS):
            entry = Entry(self._in_file(start))
        return entry

    def _add_field(self, entry: Entry, token: re.Match[bytes]) -> None:
        start, keyword = token.start("field"), token["keyword"].decode()
        if token.end() - start > ELEMENT_LIMIT:
            raise self._file.limit_error(self._line_at(start), f"a {keyword}")
        if keyword == "msgid" or not entry.line:
            entry.line = self._line_at(start)
        if self._comments_of_next_entry:
            entry.our_comments += tuple(self._comments_of_next_entry)
            self._comments_of_next_entry.clear()
        if token["index"]:
            keyword += f"[{token['index'].decode()}]"
        if keyword in entry.strings:
            raise self._error(start, f"the entry has {keyword} twice")
        if keyword.startswith("msgstr"):
            entry.forms.append(keyword)
        try:
            strings = token["strings"].decode()
        except UnicodeDecodeError as error:
            line = self._line_at(token.start("strings") + error.start)
            raise self._file.encoding_error(line) from error
        if "\\" in strings or "\0" in strings:
            entry.strings[keyword] = self._unescaped(strings, entry)
        else:
            entry.strings[keyword] = "".join(strings.split('"')[1::2])

    def _unescaped(self, strings: str, entry: Entry) -> str:
        """A null character ends its string, as in C."""
        pieces = (_ESCAPE.sub(_character, string) for string in _STRING.findall(strings))
        text = "".join(piece.partition("\0")[0] for piece in pieces)
        if not _HIGH_BYTE.search(text):
            return text
        try:
            return text.encode(self._file.encoding, "surrogateescape").decode(self._file.encoding)
        except UnicodeError:
            entry.is_undecodable = True
            return _HIGH_BYTE.sub("\ufffd", text)

    def _checked(self, entry: Entry) -> Entry:
        if "msgid" not in entry.strings or not entry.forms:
            raise self._error_on_line(entry.line, "this entry lacks its msgid or its msgstr")
        return entry

    def _in_file(self, offset: int) -> int:
        if not self._joins:
            return offset
        return offset + len(_CONTINUATION) * bisect_left(self._joins, offset)

    def _line_at(self, offset: int) -> int:
        """Lines are counted on from the last call, so offsets must not decrease."""
        # Counting up to and with the character at the offset takes in a join just before it.
        end = self._in_file(offset + 1) - 1
        self._line += self._lines.count(b"\n", self._counted, end)
        self._counted = end
        return self._line

    def _error(self, offset: int, cause: str) -> InputError:
        return self._error_on_line(self._line_at(offset), cause)

    def _error_on_line(self, line: int, cause: str) -> InputError:
        """In the wrong encoding, half of a character can look like a backslash."""
        undecodable = self._file.first_undecodable()
        if undecodable is not None:
            return self._file.encoding_error(self._lines.count(b"\n", 0, undecodable) + 1)
        return self._file.error(line, f"not PO: {cause}. Fix it; `msgfmt -c` can help")


def _character(escape: re.Match[str]) -> str:
    """A number is one byte: gettext keeps the last eight bits of a larger one."""
    octal, hexadecimal, letter = escape.groups()
    if letter:
        return _ESCAPED.get(letter, letter)
    byte = int(octal, 8) % 256 if octal else int(hexadecimal[-2:], 16)
    return bytes([byte]).decode("ascii", "surrogateescape")
