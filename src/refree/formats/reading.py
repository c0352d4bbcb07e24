"""Make segments of rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import islice
from typing import Any, Self

from refree.errors import InputError
from refree.formats.inputs import Data, read_rows
from refree.formats.row_languages import RowLanguages
from refree.formats.rows import Opening, Row
from refree.metadata import NO_METADATA
from refree.records import Segment
from refree.syntax.trees import is_tree

TRAIN_ON_PARSES = (
    "Each parser needs a model of its own. Train one on its output for a few hundred sentences "
    "that have gold trees, and name it with -m:\n"
    "    refree train PARSES --gold GOLD_TREES --treebank TREEBANK -o MODEL"
)

_MOST_ALTERNATIVES = 20


@dataclass(frozen=True)
class Reading(Opening):
    """How to read an input whose rows have two texts. `refree.options` describes the fields."""

    source_column: str = "source"
    target_column: str = "target"
    pool_alternatives: bool = False
    translator: str | None = None
    third: str | None = None
    translator_timeout: float = 120
    cache: bool = True
    has_text: bool = True
    """False for rows that hold only numbers."""

    @classmethod
    def of(cls, options: Mapping[str, object]) -> Self:
        """Take those of a public function's keywords that are about reading."""
        names = {field.name for field in fields(cls)}
        given: dict[str, Any] = {
            name: value for name, value in options.items() if name in names and value is not None
        }
        return cls(**given)

    def for_model(self, inputs: Collection[str]) -> Self:
        """Require what a model reads of a segment, and skip what it does not."""
        return replace(self, has_text=bool(inputs))

    def without_side_files(self) -> Self:
        """Drop the files whose lines go with the rows of one particular input."""
        return self

    def has_texts(self, row: Row) -> bool:
        """Tell whether a row has the columns that a segment is made of."""
        return all(map(row.has, self.text_columns))

    def as_plain_text(self, rows: list[Row]) -> list[Row]:
        """Return a table's rows with running text in their text columns."""
        return rows

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (self.source_column, self.target_column) if self.has_text else ()

    def rows(self, data: Data, *more: str) -> Iterator[Row]:
        """Stream rows that have the two texts and any `more` columns."""
        rows = self.table(data, *self.text_columns, *more)
        if not self.has_text:
            return rows
        rows = _unless_trees(rows, self.target_column)
        return self._pooled(rows) if self.pool_alternatives else rows

    def table(self, data: Data, *needed: str) -> Iterator[Row]:
        return read_rows(data, needed, self)

    def segment(self, row: Row, numbers: Sequence[str] = (), alternatives: bool = False) -> Segment:
        if row.skip:
            return Segment("", "", metadata=row.metadata)
        source, target = map(row.text_to_score, self.text_columns) if self.has_text else ("", "")
        languages = self._languages.of(row)
        if row.metadata is NO_METADATA and not (numbers or alternatives or languages):
            return Segment(source, target)
        others = _alternatives(row) if alternatives else ()
        values = {name: row.number(name, required=False) for name in numbers}
        return Segment(source, target, others, values, languages=languages, metadata=row.metadata)

    def repeat_key(self, row: Row) -> str:
        """Return what repeats of a segment share. A spreadsheet may have changed the spaces."""
        return "\0".join(" ".join(row.text(column).split()) for column in self.text_columns)

    @cached_property
    def _languages(self) -> RowLanguages:
        return RowLanguages(self.langs, (self.source_column, self.target_column))

    def _pooled(self, rows: Iterable[Row]) -> Iterator[Row]:
        rows = list(rows)
        targets = defaultdict(list)
        for row in (row for row in rows if not row.skip):
            targets[row.text(self.source_column)].append(row.text(self.target_column))
        for shared in targets.values():
            # Sorting keeps the choice among very many from depending on the order of rows.
            shared.sort()
        for row in rows:
            if row.skip:
                yield row
                continue
            others = targets[row.text(self.source_column)][: _MOST_ALTERNATIVES + 1]
            own = row.text(self.target_column)
            others.remove(own if own in others else others[-1])
            yield replace(row, alternatives=tuple(others))


def _unless_trees(rows: Iterator[Row], column: str) -> Iterator[Row]:
    for row in islice(rows, 1):
        if row.segment is not None or (not row.skip and is_tree(row.text(column))):
            raise InputError(f"{row.origin.name} holds parses, not translations. {TRAIN_ON_PARSES}")
        yield row
    yield from rows


def _alternatives(row: Row) -> tuple[str, ...]:
    given: Iterable[object] = row.alternatives
    if row.has("alternatives"):
        value = row.value("alternatives")
        given = [*given, *(value if isinstance(value, list | tuple) else [value])]
    return tuple(islice((t for t in given if isinstance(t, str) and t), _MOST_ALTERNATIVES))
