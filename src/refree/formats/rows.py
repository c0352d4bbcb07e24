"""One input row, whatever it came from, and the ways to read its fields."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from unicodedata import normalize

import orjson

from refree._util.progress import note
from refree.errors import InputError
from refree.formats.estimate_fields import kind_of_column
from refree.formats.finding_text import findings_as_text
from refree.metadata import NO_METADATA, Metadata
from refree.records import Segment

# Other names that a column is found under, COMET's among them.
_ALIASES = {"source": ("src",), "target": ("mt",), "post_edit": ("pe", "reference", "ref")}

_COMMA_NUMBER = re.compile(r"[-+]?\d*,\d+(?:[eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
# Features are 32-bit numbers, and learners square them.
_LARGEST = 1e18
_NO_VALUE = frozenset({"", "nan", "<na>", "none", "null", "na", "n/a", "#n/a"})


def find_column(name: str, columns: Iterable[Any]) -> Any:
    """Return the column that a name means, whatever its case and padding, or None."""
    plain = {str(column).strip().casefold(): column for column in columns}
    wanted = name.strip().casefold()
    return next((plain[key] for key in (wanted, *_ALIASES.get(wanted, ())) if key in plain), None)


def is_missing(value: Any) -> bool:
    """Null and NaN are missing. A text such as "None" or "NA" is not."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def has_decimal_comma(cell: str) -> bool:
    """Tell whether a cell is a number whose comma can only be a decimal mark."""
    return bool(_COMMA_NUMBER.fullmatch(cell)) and not _MAYBE_THOUSANDS.fullmatch(cell)


def missing_column(place: str, name: str, columns: Iterable[Any]) -> InputError:
    found = ", ".join(str(column)[:30] for column in list(columns)[:12])
    return InputError(
        f"{place}: no column '{name}' (found: {found}). Add it to the header, or name the "
        "column to use with its option, such as --source-column, --target-column or --label."
    )


@dataclass(frozen=True)
class Opening:
    """How to open a file."""

    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    """Of a workbook; by default each one that has the columns."""
    scol: int | None = None
    tcol: int | None = None
    """The columns of source and target, counted from 1, in a TSV with no header."""
    lenient: bool = False
    """Whether a row that cannot be read is given with its `skip` set, in place of an error."""
    langs: str | None = None
    """For a file that does not say which of its languages is the source."""
    source_lang: str | None = None
    """The language whose files are the sources in an app's folder; by default English."""


@dataclass(frozen=True)
class Origin:
    """Where rows came from, and the habits of that file which its output keeps."""

    name: str
    format: str = "jsonl"
    unit: str = "line"
    delimiter: str = ""
    quoted: bool = True
    decimal_commas: frozenset[str] = frozenset()
    """The columns that plainly write 0,5 for a half, which settles what 1,234 means in them."""
    header: str | None = ""
    """A table's header as it was written; None if it has none."""
    header_cells: tuple[str, ...] = ()
    """Its cells, which may be empty or repeat each other, unlike the names of fields."""
    document: Any = None
    """A `Document` that its rows can be written back into."""


@dataclass(slots=True)
class Row:
    """A row's fields, exactly as read."""

    fields: Mapping[str, Any]
    origin: Origin
    line: int
    json: str | None = None
    """The line of a JSONL file, which is written back as it was."""
    alternatives: tuple[str, ...] = ()
    """Translations of the same source in other rows."""
    segment: Segment | None = None
    """Set for a parse, once its tree has been checked."""
    skip: str = ""
    """Why it cannot be scored, as a flag."""
    languages: tuple[str, str] | None = None
    """As its file gives them, with "" for one that it does not."""
    metadata: Metadata = NO_METADATA
    anchor: Any = None
    """Its place in its document, or the cells of a ragged row."""
    raw: str | None = None
    """As it was written, in a table or JSONL."""
    shard: int = 0
    """Which of several inputs it is from."""
    masked: Mapping[str, str] | None = None
    """By field, its text with spaces in place of what is not to be judged."""

    @property
    def place(self) -> str:
        return f"{self.origin.name}, {self.origin.unit} {self.line}"

    def has(self, name: str) -> bool:
        return name in self.fields or find_column(name, self.fields) is not None

    def value(self, name: str) -> Any:
        if name in self.fields:
            return self.fields[name]
        column = find_column(name, self.fields)
        if column is None:
            raise missing_column(self.place, name, self.fields)
        return self.fields[column]

    def text(self, name: str) -> str:
        """Return a field as text; null and NaN are empty."""
        value = self.value(name)
        if isinstance(value, str):
            return value
        if isinstance(value, Collection):
            raise InputError(
                f"{self.place}: '{name}' holds a {type(value).__name__}. Give it one string."
            )
        return "" if is_missing(value) else str(value)

    def text_to_score(self, name: str) -> str:
        column = find_column(name, self.masked) if self.masked else None
        return self.masked[column] if self.masked and column else self.text(name)

    def number(self, name: str, *, required: bool = True) -> float:
        """Return a field as a finite number or, if it is empty and not required, as NaN."""
        value = self.value(name)
        written = normalize("NFKC", "" if value is None else str(value)).strip().replace("−", "-")
        if not required and written.lower() in _NO_VALUE:
            return math.nan
        if "," in written and (
            has_decimal_comma(written) or find_column(name, self.origin.decimal_commas)
        ):
            written = written.replace(",", ".")
        try:
            number = float({"True": "1", "False": "0"}.get(written, written))
        except ValueError:
            number = math.nan
        if abs(number) <= _LARGEST:
            return number
        if math.isfinite(number):
            cause = f"is {number:g}, past the limit of {_LARGEST:g}"
        elif _MAYBE_THOUSANDS.fullmatch(written):
            cause = f"is '{written}', whose comma may mark decimals or thousands"
        else:
            cause = f"is '{written[:40]}', which is not a number" if written else "is empty"
        raise InputError(
            f"{self.place}: '{name}' {cause}. Write a plain number such as 0.75, or drop the row."
        )


def beside(rows: Iterable[Any], others: Iterable[Any], name: str, remedy: str) -> Iterator[Any]:
    """Pair the input's rows with the items of another file, which must have as many."""
    for count, (row, other) in enumerate(zip_longest(rows, others)):
        if row is None or other is None:
            short, long = ("the input", name) if row is None else (name, "the input")
            raise InputError(
                f"uneven counts: {short} ends after {count:,} rows, and {long} goes on. {remedy}"
            )
        yield row, other


Reader = Callable[[Iterable[str], str, Sequence[str]], Iterator[Row]]
"""Takes lines, the file's name and the columns that are needed."""

Result = tuple[Row, Mapping[str, Any]]
"""A row with the fields that refree adds."""


def free_name(name: str, taken: Collection[Any]) -> str:
    return name if find_column(name, taken) is None else free_name(f"refree_{name}", taken)


def free_names(names: Iterable[str], taken: Collection[Any]) -> list[str]:
    """Rename added fields that the input has already, so that nothing is overwritten."""
    found = {name: free_name(name, taken) for name in names}
    if renamed := [f"'{name}' as '{free}'" for name, free in found.items() if free != name]:
        note(f"The input's own fields are kept; refree writes {', '.join(renamed[:5])}.")
    return list(found.values())


def as_cell(name: str, value: Any) -> Any:
    """Return an added field as one cell: flags with spaces between them, records as JSON."""
    if type(value) is not list:
        return value
    kind = kind_of_column(name)
    if kind == "findings":
        return findings_as_text(value)
    return orjson.dumps(value).decode() if kind == "records" else " ".join(value)
