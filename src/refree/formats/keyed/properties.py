"""Java's resource bundles."""

from refree.errors import InputError
from refree.formats.keyed.entries import (
    Entry,
    KeyedFormat,
    Strings,
    joined_surrogates,
    malformed,
    max_length_in,
    text_of,
)
from refree.formats.streams import PathLike


def parse(path: PathLike, encoding: str | None) -> Strings:
    import javaproperties

    entries = []
    line = 1
    comment = ""
    try:
        for element in javaproperties.parse(_text(path, encoding)):
            if isinstance(element, javaproperties.KeyValue):
                key, text = joined_surrogates(element.key), joined_surrogates(element.value)
                entries.append(Entry(key, text, line, max_length=max_length_in(comment)))
            comment = element.source if isinstance(element, javaproperties.Comment) else ""
            line += element.source.count("\n")
    except javaproperties.InvalidUEscapeError as error:
        cause = "\\u is not followed by four hexadecimal digits. Write a backslash as \\\\"
        raise malformed(path, line, cause) from error
    return Strings(entries)


def _text(path: PathLike, encoding: str | None) -> str:
    """Java reads a bundle as ISO 8859-1 if it is not valid UTF-8."""
    try:
        return text_of(path, encoding)
    except InputError:
        return text_of(path, encoding or "latin-1")


FORMATS = {"properties": KeyedFormat(parse)}
