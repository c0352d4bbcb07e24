"""The zip archive of an Office file: its parts, their relationships and limits on their size."""

import io
import posixpath
import struct
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from refree.errors import InputError, RefreeError
from refree.formats.streams import PathLike, name_of, read_bytes

MB = 1_000_000
MAX_PART_BYTES = 100 * MB
"""For a part that is parsed, unless its reader sets another limit."""

_MAX_TOTAL_BYTES = 2000 * MB
_MAX_ELEMENT_BYTES = 10 * MB
_MAX_COMPRESSION = 200
_MAX_DEPTH = 100
_CHUNK_BYTES = 1 << 17

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    expat.ExpatError,
    EOFError,
    LookupError,
    NotImplementedError,
    OverflowError,
    ValueError,
)


@lru_cache(maxsize=1024)
def local_name(tag: str) -> str:
    """Namespaces are ignored, since the strict and transitional formats differ mainly in them."""
    return tag.rpartition(":")[2]


class Relationship(NamedTuple):
    id: str
    kind: str
    """The last word of its type, such as `worksheet`."""
    part: str


class Package(ABC):
    """Each kind of file supplies the words of its error messages."""

    description: str
    extension: str
    remedy_for_size: str
    units: str
    """The largest elements that are held in memory."""

    def __init__(self, path: PathLike) -> None:
        self.name = name_of(path)
        data = read_bytes(path)
        if data.startswith(_COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise self._password_error()
            raise self.old_format_error()
        with self.reporting_damage():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
            # Part names ignore letter case.
            self.parts = {entry.filename.lower(): entry for entry in self._zip.infolist()}
            self._check_entries(len(data))

    @abstractmethod
    def old_format_error(self) -> InputError:
        """Return the error for a file of Office 97-2003."""

    def _check_entries(self, packed_bytes: int) -> None:
        for entry in self.parts.values():
            if entry.flag_bits & 1:
                raise self._password_error()
            # zipfile cannot unpack the other methods a piece at a time.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("its compression method is not one that Office reads")
        # The stated sizes are binding: zipfile stops there, and then the checksum fails.
        total = sum(entry.file_size for entry in self.parts.values())
        if total > _MAX_TOTAL_BYTES:
            raise self._limit_error("it unpacks to more than", f"{_MAX_TOTAL_BYTES // MB:,} MB")
        if total > max(MAX_PART_BYTES, _MAX_COMPRESSION * packed_bytes):
            raise self._limit_error("it unpacks to more than", f"{_MAX_COMPRESSION} times its size")

    def _password_error(self) -> InputError:
        return InputError(f"{self.name} is protected by a password. Save a copy without one.")

    def _limit_error(self, cause: str, limit: str) -> InputError:
        return InputError(f"{self.name}: {cause} the limit of {limit}. {self.remedy_for_size}.")

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except RefreeError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{self.name} is not a whole {self.description} ({str(error)[:100]}). Open it and "
                f"save it as .{self.extension}."
            ) from error

    def chunks(self, part: str, max_bytes: int = _MAX_TOTAL_BYTES) -> Iterator[bytes]:
        if part not in self.parts:
            raise ValueError(f"{part} is missing")
        if self.parts[part].file_size > max_bytes:
            raise self._limit_error(f"its part {part} is over", f"{max_bytes // MB:,} MB")
        with self._zip.open(self.parts[part]) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk

    def elements(
        self, part: str, *paths: str, max_bytes: int = MAX_PART_BYTES
    ) -> Iterator[Element]:
        """Stream the elements at `paths`, each given as `parent/child`, in constant memory."""
        builder = TreeBuilder()
        document = builder.start("document", {})
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = builder.start
        parser.EndElementHandler = builder.end
        parser.CharacterDataHandler = builder.data
        parser.StartDoctypeDeclHandler = _refuse_doctype
        unfinished_bytes = 0
        for chunk in self.chunks(part, max_bytes):
            parser.Parse(chunk)
            found: list[Element] = []
            has_advanced = _take_finished(document, paths, found, is_open=True)
            unfinished_bytes = 0 if has_advanced else unfinished_bytes + len(chunk)
            if unfinished_bytes > _MAX_ELEMENT_BYTES:
                limit = f"{_MAX_ELEMENT_BYTES // MB} MB"
                raise self._limit_error(f"{self.units} in {part} is over", limit)
            yield from found
        parser.Parse(b"", True)
        found = []
        _take_finished(document, paths, found, is_open=False)
        yield from found

    def relationships(self, part: str) -> list[Relationship]:
        if relationships_part(part) not in self.parts:
            return []
        found = []
        for link in self.elements(relationships_part(part), "Relationships/Relationship"):
            path = posixpath.join("/", posixpath.dirname(part), link.attrib["Target"])
            target = posixpath.normpath(path).lstrip("/").lower()
            if target not in self.parts:
                target = unquote(target).lower()
            kind = link.attrib["Type"].rpartition("/")[2]
            found.append(Relationship(link.attrib["Id"], kind, target))
        return found

    def related(self, part: str, kind: str) -> list[str]:
        """Return the parts of one kind that `part` refers to and the archive has."""
        links = self.relationships(part)
        return [link.part for link in links if link.kind == kind and link.part in self.parts]


def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _refuse_doctype(*_: object) -> None:
    raise ValueError("it has a document type declaration")


def _take_finished(
    parent: Element, paths: tuple[str, ...], found: list[Element], *, is_open: bool, depth: int = 0
) -> bool:
    """Remove the finished elements from a growing tree, and tell whether there were any."""
    if depth > _MAX_DEPTH:
        raise ValueError(f"its XML nests deeper than {_MAX_DEPTH} levels")
    finished = len(parent) - 1 if is_open and len(parent) else len(parent)
    has_advanced = finished > 0
    for position, child in enumerate(parent):
        is_child_open = position == finished
        if f"{local_name(parent.tag)}/{local_name(child.tag)}" not in paths:
            has_advanced |= _take_finished(
                child, paths, found, is_open=is_child_open, depth=depth + 1
            )
        elif not is_child_open:
            found.append(child)
    del parent[:finished]
    return has_advanced
