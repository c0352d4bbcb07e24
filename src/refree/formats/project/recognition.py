"""Tell the files that may be translations from a project's other files."""

import re
from pathlib import Path

from refree.formats.keyed.registry import KEYED_FORMATS
from refree.formats.project.pairs import BILINGUAL
from refree.formats.streams import extension_of

# A site may have one of these in the folder of each language.
_SETTINGS = ("package.json", "package-lock.json", "tsconfig.json", "mkdocs.yml", "_config.yml")
# Kotlin Multiplatform keeps Android's format under these names, in folders such as `base` and `de`.
_ANDROID_NAMES = ("strings", "plurals", "arrays")
_HEAD_BYTES = 512
_MARKS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe \t\r\n"
_QT_OR_GZIP = (b"<?xml", b"<!DOCTYPE TS", b"<TS", b"<!--", b"\x1f\x8b")
_FREEMARKER = re.compile(rb"^<|^\[#|<#\w|\$\{[a-z]")


def may_be_translation(path: Path) -> bool:
    """TypeScript shares its extension with Qt's translations, and FreeMarker with Fluent."""
    extension = extension_of(path)
    if extension == "xml":
        return path.parent.name.startswith("values") or path.stem in _ANDROID_NAMES
    if extension == "ts":
        return _head(path).startswith(_QT_OR_GZIP)
    if extension == "ftl":
        return _FREEMARKER.search(_head(path)) is None
    return (extension in KEYED_FORMATS or extension in BILINGUAL) and path.name not in _SETTINGS


def _head(path: Path) -> bytes:
    """Without its zero bytes, the start of a file in UTF-16 reads as ASCII."""
    if not path.is_file():
        return b""
    try:
        with path.open("rb") as stream:
            return stream.read(_HEAD_BYTES).replace(b"\0", b"").lstrip(_MARKS_AND_SPACE)
    except OSError:
        return b""
