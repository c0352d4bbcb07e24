"""What a keyed format declares, and what its parser returns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from refree.errors import InputError
from refree.formats.streams import PathLike, name_of, read_lines
from refree.metadata import Syntax

MAX_FORMS = 500
TOO_MANY_FORMS = f"a message has more than the limit of {MAX_FORMS} forms. Split it"

_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_LENGTH = re.compile(
    r"(?:char[ _]?limit|max(?:imum)?[ _-]?(?:length|chars?))\s*[=:]\s*(\d{1,6})\b", re.IGNORECASE
)


class Entry(NamedTuple):
    """One string of a file, with its escapes resolved and its placeholders as written."""

    key: str
    text: str
    line: int
    group: str = ""
    """The message that it is a form of, if it is one."""
    form: str = ""
    """A plural category, a form's index, an exact number as in `=0`, or another variant's name."""
    selector: str = ""
    """Tells the sets of forms apart, in a message that has several."""
    is_translatable: bool = True
    is_optional: bool = False
    """Whether a translation may leave it out."""
    is_private: bool = False
    """Whether a translation may have it although its source does not."""
    is_overridden: bool = False
    """Whether a later key replaces the whole object that it stands for."""
    max_length: int | None = None
    syntaxes: tuple[Syntax, ...] = ()
    """In place of its file's."""
    protected: tuple[str, ...] = ()
    """Phrases in it that are not to be translated."""


@dataclass(frozen=True, eq=False)
class Strings:
    """The entries of one language, in their file's order."""

    entries: Sequence[Entry]
    syntaxes: tuple[Syntax, ...] = ()
    language: str = ""
    """If the file names it."""
    translations: "Sequence[Strings]" = ()
    """In a file that holds both sides. The entries above are then the sources."""


@dataclass(frozen=True)
class KeyedFormat:
    parse: Callable[[PathLike, str | None], Strings]
    """It is given a file that it may read more than once, and `--encoding`."""
    holds_both_sides: bool = False
    marks_plurals: bool = True
    """False if only their names suggest that keys are plural forms, as in `files_other`."""
    needs_every_form: bool = True
    """Whether a plural must have exactly the forms of its language."""
    forms_of_any_language: tuple[str, ...] = ()
    """Those that the platform shows even where CLDR has no such category."""
    first_duplicate_wins: bool = False
    empty_is_missing: bool = False
    """Whether the source is shown in place of an empty translation."""


def text_of(path: PathLike, encoding: str | None) -> str:
    """Return a whole file with every line ending as a line feed."""
    return "".join(read_lines(path, encoding)).replace("\r\n", "\n").replace("\r", "\n")


def malformed(path: PathLike, line: int, cause: str) -> InputError:
    return InputError(f"{name_of(path)}, line {line}: {cause}.")


def joined_surrogates(text: str) -> str:
    """Escapes write a character beyond U+FFFF as two halves. A lone half becomes U+FFFD."""
    if not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def max_length_in(comment: str) -> int | None:
    """Find a limit such as `[CHAR LIMIT=20]` or `{MaxLength=20}` in a comment for translators."""
    found = _MAX_LENGTH.search(comment) if comment else None
    return int(found[1]) or None if found else None
