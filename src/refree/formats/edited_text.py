"""A text file that is written back with a few edits, and every other byte as it was."""

import codecs
from itertools import pairwise
from typing import IO, NamedTuple

from refree.errors import InputError

ELEMENT_LIMIT = 20_000_000
"""The most bytes in one XML element that is read, one XML tag, or one PO string."""

# UTF-32 comes first, since its little-endian forms begin like those of UTF-16.
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
# These codecs would write a byte order mark before every piece of the file.
_WITHOUT_MARK = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}


class Damage(NamedTuple):
    """The first place at which a unit of a file cannot be read."""

    line: int
    is_undecodable: bool


def encoding_by_first_character(data: bytes, character: str = "\ufeff") -> str | None:
    """Return the Unicode encoding in which a file starts with a byte order mark or a character."""
    candidates = (*_WIDE_ENCODINGS, "utf-8")
    return next((name for name in candidates if data.startswith(character.encode(name))), None)


class EditedText:
    """Offsets count the bytes of `data`, which is the file in UTF-8.

    What could not be decoded is invalid UTF-8 there, and is written back as it was.
    """

    def __init__(self, data: bytes, name: str, encoding: str) -> None:
        self.name = name
        self.data = self._original = data
        self._edits: list[tuple[int, int, str]] = []
        try:
            usual_name = codecs.lookup(encoding).name
            self.encoding = _WITHOUT_MARK.get(usual_name, usual_name)
            is_wide = self.encoding in _WIDE_ENCODINGS
            self._errors = "surrogatepass" if is_wide else "surrogateescape"
            if self.encoding != "utf-8":
                text = data.decode(self.encoding, self._errors)
                self.data = text.encode("utf-8", "surrogatepass")
        except UnicodeDecodeError as error:
            raise self.encoding_error(data.count(b"\n", 0, error.start) + 1) from error
        except (LookupError, ValueError) as error:
            raise InputError(
                f"{name}: unknown encoding '{encoding[:40]}'. "
                "Give --encoding a name such as utf-8 or cp1252."
            ) from error

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}.")

    def encoding_error(self, line: int) -> InputError:
        return self.error(
            line,
            f"the text is not in the encoding {self.encoding}. "
            "Save the file as UTF-8, or name its encoding, as in --encoding cp1252",
        )

    def limit_error(self, line: int, what: str) -> InputError:
        return self.error(
            line, f"{what} is longer than the limit of {ELEMENT_LIMIT:,} bytes. Split or remove it"
        )

    def first_undecodable(self, start: int = 0, end: int | None = None) -> int | None:
        """Return the offset of the first byte in a range that is not in the file's encoding."""
        try:
            self.data[start:end].decode()
        except UnicodeDecodeError as error:
            return start + error.start
        return None

    def replace(self, start: int, end: int, text: str = "") -> None:
        self._edits.append((start, end, text))

    def insert(self, at: int, text: str) -> None:
        self._edits.append((at, at, text))

    def write(self, stream: IO[bytes], errors: str = "xmlcharrefreplace") -> None:
        """`errors` says how new text is written where the file's encoding lacks a character."""
        edits = sorted(self._edits, key=lambda edit: edit[:2])
        data = self.data
        if self.encoding != "utf-8":
            data, edits = self._in_own_encoding(edits)
        done = 0
        for start, end, text in edits:
            stream.write(data[done:start] + text.encode(self.encoding, errors))
            done = end
        stream.write(data[done:])

    def _in_own_encoding(
        self, edits: list[tuple[int, int, str]]
    ) -> tuple[bytes, list[tuple[int, int, str]]]:
        """Return the file's own bytes, and the edits with their offsets in those."""
        cuts = sorted({0, len(self.data), *(cut for edit in edits for cut in edit[:2])})
        encoded = bytearray()
        offsets = {0: 0}
        for start, end in pairwise(cuts):
            text = self.data[start:end].decode("utf-8", "surrogatepass")
            encoded += text.encode(self.encoding, self._errors)
            offsets[end] = len(encoded)
        # Some code pages have two codes for one character, and the encoder may pick the other.
        data = self._original if len(encoded) == len(self._original) else bytes(encoded)
        return data, [(offsets[start], offsets[end], text) for start, end, text in edits]
