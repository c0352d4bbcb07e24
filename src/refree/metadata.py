"""What a file says about a segment, beside its two texts."""

from typing import Literal, NamedTuple

Syntax = Literal[
    # The printf family. Android's strings are `java-printf`, and Ruby's `%<name>d` is `rails`.
    "c",
    "apple",
    "java-printf",
    "javascript",
    "php",
    "python",
    "no-printf",
    # Arguments in braces. `java` is MessageFormat's `{0}`, and ARB is `icu`.
    "python-brace",
    "java",
    "dotnet",
    "icu",
    "fluent",
    "i18next",
    "rails",
    # Others.
    "qt",
    "kde",
    "webextension",
    "symfony",
    "laravel",
    "drupal",
]
"""A syntax of placeholders. `no-printf` says that `%` is plain text."""

Role = Literal["open", "close", "standalone"]
PairingFault = Literal[
    "missing", "extra", "duplicate", "repeated", "missing-form", "no-form", "unused-form"
]
"""`repeated` is a duplicate with the same text. `no-form` is a missing form with no `other`."""

# As in `msgfmt -c`: a form for at least five of the numbers up to 1,000 must show its number.
NUMBERS_TRIED = 1001
MANY_NUMBERS = 5


class PluralForm(NamedTuple):
    """A segment's place among the plural forms of its message."""

    category: str
    """CLDR's name, such as `few`, or the form's index in a file that only numbers them."""
    is_single_number: bool
    """Whether it serves one number, or just a few such as 0 and 1, and so may leave it out."""
    source_forms: tuple[str, ...]
    """All the forms of the source, with the most general one last."""


class InlineCode(NamedTuple):
    """Markup that the file holds as an element, and that the segment's text leaves out."""

    id: str
    """The same for the code on the other side, and for both ends of a pair."""
    role: Role
    native: str
    """What it stands for, such as `<b>` or `%s`, if the file says."""
    offset: int
    """Where it stood in the text."""


class Metadata(NamedTuple):
    """What the checks need to know of a segment's entry in its file. A table's rows have none."""

    key: str = ""
    context: str = ""
    """What tells entries with the same source apart, such as `msgctxt`."""
    syntaxes: tuple[Syntax, ...] = ()
    """Those that the format or the entry's flags declare. Others are detected in the text."""
    plural: PluralForm | None = None
    max_length: int | None = None
    """The most characters that the target may have."""
    source_codes: tuple[InlineCode, ...] = ()
    target_codes: tuple[InlineCode, ...] = ()
    lost_protected_text: tuple[str, ...] = ()
    """The source's phrases that are marked as not to be translated, and that the target lacks."""
    pairing_fault: PairingFault | None = None
    """Whether the key is missing from the target's file, is only there, or is there twice."""
    is_app_string: bool = False
    """Whether it is a string of a program, which translators often reword to fit its place."""


NO_METADATA = Metadata()
