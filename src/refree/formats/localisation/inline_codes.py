"""Tell whether an inline code separates the words around it."""

import re
from collections.abc import Mapping
from enum import Enum
from functools import lru_cache

from refree.formats.xml_text import Node


class Spacing(Enum):
    BREAK = "a paragraph, a list item, a cell, a line break or a space"
    FORMATTING = "bold or a link, which may begin inside a word"
    UNKNOWN = "a variable, an image, or a code that says nothing of itself"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Elements of HTML, Office Open XML, OpenDocument, DocBook and DITA.
_BLOCK_ELEMENTS = _words(
    "address article aside blockquote body br caption cr dd details div dl dt entry fieldset "
    "figcaption figure footer form h h1 h2 h3 h4 h5 h6 header hr legend li line-break list "
    "list-item listitem main nav ol option p para pre row section summary tab table table-cell "
    "table-row tbody tc td tfoot th thead title tr ul"
)
_FORMATTING_ELEMENTS = _words(
    "a abbr b bdi bdo big cf cite code del em font i ins kbd mark q rpr s samp small span strike "
    "strong sub sup tt u var wbr"
)
# The last word of a type: those of XLIFF and TMX, and private ones such as x-list-item.
_BLOCK_TYPES = _BLOCK_ELEMENTS | _words(
    "lb pb cb block break cell heading item linebreak newline pagebreak paragraph"
)
# In a type, `var` is a variable.
_FORMATTING_TYPES = (_FORMATTING_ELEMENTS - {"var"}) | _words(
    "bold color dulined italic link scap ulined underline underlined"
)

_TYPES = ("ctype", "type", "subType", "fs:fs")
_EQUIVALENTS = ("equiv-text", "equiv", "equivStart", "disp", "dispStart")
# Some tools escape the native code twice.
_ELEMENT = re.compile(r"(?:<|&lt;)/?(?:\w++:)?([\w-]++)")
_WHITE_SPACE = re.compile(r"(?:\s|\\[nrt]|&nbsp;|&#(?:9|10|13|160);)++")
_RTF_BREAK = re.compile(r"\\(?:par|line|cell|row|tab|page)\b")
_SOFT_HYPHENS = ("\xad", "&shy;", "&#173;")
_CHARACTERS_READ = 500


def spacing_of_code(code: Node, native_codes: Mapping[str, str]) -> Spacing:
    """Judge a code by its type, its equivalent text and the native code that it stands for.

    `native_codes` holds those that the file keeps elsewhere, by the id that a code refers to.
    """
    attributes = code.attributes
    reference = code.get("dataRef") or code.get("dataRefStart") or code.get("id")
    own_code = "" if code.name in ("g", "pc", "hi") else code.text()
    natives = [attributes[name] for name in _EQUIVALENTS if name in attributes]
    found = [_spacing_of_type(attributes[name]) for name in _TYPES if name in attributes]
    for native in (own_code, native_codes.get(reference), *natives):
        if native:
            found.append(_spacing_of_native(native[:_CHARACTERS_READ]))
    if Spacing.BREAK in found:
        return Spacing.BREAK
    return Spacing.FORMATTING if Spacing.FORMATTING in found else Spacing.UNKNOWN


def spacing_of_element(name: str) -> Spacing:
    """Judge an element of the native format, such as HTML's `li`."""
    if name.lower() in _BLOCK_ELEMENTS:
        return Spacing.BREAK
    return Spacing.FORMATTING if name.lower() in _FORMATTING_ELEMENTS else Spacing.UNKNOWN


@lru_cache(maxsize=1024)
def _spacing_of_type(name: str) -> Spacing:
    word = re.split("[-:_ ]", name.lower())[-1]
    if word in _BLOCK_TYPES:
        return Spacing.BREAK
    return Spacing.FORMATTING if word in _FORMATTING_TYPES else Spacing.UNKNOWN


@lru_cache(maxsize=1024)
def _spacing_of_native(code: str) -> Spacing:
    found = set(map(spacing_of_element, _ELEMENT.findall(code)))
    if Spacing.BREAK in found or _WHITE_SPACE.fullmatch(code) or _RTF_BREAK.search(code):
        return Spacing.BREAK
    if found == {Spacing.FORMATTING} or code in _SOFT_HYPHENS:
        return Spacing.FORMATTING
    return Spacing.UNKNOWN
