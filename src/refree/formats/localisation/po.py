"""gettext PO. Each plural form is a row, and gets its scores in a translator's comment."""

import gettext
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO

from refree.errors import InputError
from refree.formats.localisation.bilingual import as_texts, segment_row
from refree.formats.rows import Opening, Origin, Result, Row
from refree.formats.streams import PathLike, decoded, name_of, read_bytes
from refree.scale import Scale

_CHARSET = re.compile(rb'^"Content-Type:[^"\n]*charset=(?!CHARSET)([\w.:-]+)', re.MULTILINE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_STRING = re.compile(r'(msgctxt|msgid|msgid_plural|msgstr(?:\[\d{1,3}\])?|)\s*"((?:[^"\\]|\\.)*+)"')
_ESCAPE = re.compile(r"\\([0-7]{1,3}|x[\da-fA-F]{1,2}|.)")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_OURS = re.compile(r"# refree(?:\[\d+\])?: score=")
_BYTE_ORDER_MARK = "\ufeff"


@dataclass
class _Entry:
    comments_end: int
    """The line before which its translator's comments end, from 0."""
    strings: dict[str, str] = field(default_factory=dict)

    @property
    def forms(self) -> list[str]:
        return [key for key in self.strings if key.startswith("msgstr")]


class Catalogue:
    """Lines are kept as they are, where a library would wrap them anew."""

    def __init__(self, path: PathLike, needed: Sequence[str], how: Opening) -> None:
        data, self._origin = read_bytes(path), Origin(name_of(path), "po", document=self)
        declared = _CHARSET.search(data)
        self._encoding = how.encoding or (declared[1].decode() if declared else "utf-8")
        text = decoded(data, self._encoding, self._origin.name)
        self._mark = _BYTE_ORDER_MARK * text.startswith(_BYTE_ORDER_MARK)
        self._lines: list[str] = _LINE.findall(text.removeprefix(_BYTE_ORDER_MARK))

    def rows(self) -> Iterator[Row]:
        header, singular, count = dict[str, str](), 0, 0
        for entry in self._entries():
            strings, line = entry.strings, entry.comments_end + 1
            if "msgid" not in strings or not entry.forms:
                raise self._error(line, "this entry lacks its msgid or its msgstr")
            if not strings["msgid"] and "msgctxt" not in strings:
                header = dict(
                    re.findall(r"^([\w-]+): *(.*)", strings[entry.forms[0]], re.MULTILINE)
                )
                singular = _singular_form(header.get("Plural-Forms", ""))
                continue
            codes = (header.get("X-Source-Language", ""), header.get("Language", ""))
            count += 1
            for key in entry.forms:
                form = key.removeprefix("msgstr")
                is_plural = form not in ("", f"[{singular}]") and "msgid_plural" in strings
                texts = strings["msgid_plural" if is_plural else "msgid"], strings[key]
                yield segment_row(
                    self._origin, line, f"{count}{form}", texts, codes, (entry.comments_end, form)
                )

    def write(self, results: Iterable[Result], stream: IO[bytes], scale: Scale) -> None:
        before = [""] * len(self._lines)
        ending = "\r\n" if "\r\n" in "".join(self._lines[:1]) else "\n"
        for row, added in results:
            if added["score"] is not None:
                (line, form), texts = row.anchor, as_texts(added).items()
                fields = " ".join(
                    f"{n}={t.replace(' ', ',') if n == 'flags' else t}" for n, t in texts
                )
                before[line] += f"# refree{form}: {fields}{ending}"
        kept = ("" if _OURS.match(line) else line for line in self._lines)
        text = "".join(map("".join, zip(before, kept, strict=True)))
        stream.write((self._mark + text).encode(self._encoding, "backslashreplace"))

    def _entries(self) -> Iterator[_Entry]:
        entry, key = None, ""
        for number, line in enumerate(map(str.strip, self._lines)):
            found = _STRING.fullmatch(line)
            is_comment = line.startswith("#")
            if line and not (is_comment or (found and (found[1] or key))):
                raise self._error(
                    number + 1, "it is no comment, and no keyword with a quoted string"
                )
            if (
                entry
                and entry.forms
                and (is_comment or (found and found[1] in ("msgctxt", "msgid")))
            ):
                yield entry
                entry, key = None, ""
            if line.startswith("#~") and not (entry and entry.strings):
                entry = None
            elif found or line.startswith(("#.", "#:", "#,", "#|")):
                entry = entry or _Entry(number)
            if found and entry:
                if found[1] in entry.strings:
                    raise self._error(number + 1, f"the entry has {found[1]} twice")
                key = found[1] or key
                entry.strings[key] = entry.strings.get(key, "") + _ESCAPE.sub(_unescaped, found[2])
        if entry and entry.strings:
            yield entry

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(
            f"{self._origin.name}, line {line}: not PO: {cause}. Mend it; `msgfmt -c` can help."
        )


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if code[0] in "01234567" or code[1:]:
        return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))
    return _ESCAPED.get(code, code)


def _singular_form(header: str) -> int:
    """Return the form for one thing, or -1 if that is also the form for several."""
    found = re.search(r"\bplural\s*=([^;]*)", header)
    try:
        form_of = gettext.c2py(found[1].strip() if found else "n != 1")
        return -1 if form_of(1) == form_of(2) else form_of(1)
    except (ValueError, ZeroDivisionError, RecursionError):
        # A template has `plural=EXPRESSION`.
        return 0
