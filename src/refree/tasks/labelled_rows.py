"""Labelled rows as training takes them, and the checks on labels that all tasks share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import note
from refree.errors import InputError
from refree.formats.inputs import Data, each_input, is_path
from refree.formats.rows import Row
from refree.metrics.gold import Gold
from refree.records import MAX_CHARACTERS, SIDES, Segment
from refree.text.ragged import Ragged

LEAST_ROWS = 20

_EDIT_RATES = ("hter", "ter")
_REFERENCES = ("post_edit", "reference", "ref")


@dataclass(frozen=True)
class LabelRequest:
    """What training wants read from its rows."""

    label: str
    gold: Gold
    """If it is given, labels are computed from it."""
    group: str | None
    families: Sequence[str]
    sides: tuple[str, ...]
    columns: Sequence[str]
    """Numeric columns that serve as features."""

    @property
    def other_columns(self) -> list[str]:
        return [self.group, *self.columns] if self.group else list(self.columns)


@dataclass(frozen=True)
class Labelled:
    label: str
    """The name of the labels' column."""
    segments: list[Segment]
    labels: Array
    groups: Array
    references: Sequence[str] = ()
    edit_rates: bool = False
    inputs: tuple[str, ...] = SIDES
    """What a model will read of the segments."""
    rows: Sequence[Row] = ()
    """All rows, including those left out; `places` says which one each segment came from."""
    places: Sequence[int] = ()
    measure: str | None = None
    """This and the remaining fields are set for parses with gold trees."""
    right: Ragged | None = None
    sizes: Array | None = None
    """The weight of each label in the score of a whole file."""


def references_of(rows: Sequence[Row]) -> list[str]:
    """Return the post-edits and references, which must reach no feature through a corpus."""
    values = (row.value(name) for name in _REFERENCES for row in rows if row.has(name))
    return [value for value in values if isinstance(value, str)]


def holds_edit_rates(label: str, rows: Sequence[Row]) -> bool:
    """Tell whether a label column is named as an edit rate, or repeats one that is."""
    return label.lower().removeprefix("refree_") in _EDIT_RATES or any(
        all(row.has(name) and row.value(name) == row.value(label) for row in rows[:100])
        for name in (*_EDIT_RATES, "refree_hter")
    )


def checked_labels(labels: Sequence[float], name: str, label: str, least: int) -> Array:
    if len(labels) < least:
        raise InputError(
            f"{name}: too few rows: {len(labels)}, and at least {least} are needed. "
            "Label more; a few hundred give a useful model."
        )
    if min(labels) == max(labels):
        raise InputError(
            f"{name}: the labels are constant: '{label}' is {labels[0]:g} in every row. "
            "Add rows with other values, or name another column with --label."
        )
    refuse_total_row(np.array(labels), name)
    return np.array(labels)


def refuse_total_row(labels: Array, name: str) -> None:
    """A spreadsheet's closing sum would be taken for one huge label."""
    others, last = labels[:-1], labels[-1]
    if (
        len(others) >= 5
        and abs(last) > 2 * np.abs(others).max()
        and np.isclose(last, others.sum(), 0.001)
    ):
        raise InputError(
            f"{name}: the last row's label is the total of the others. Delete that row."
        )


def is_within_limit(row: Row, segment: Segment) -> bool:
    if segment.too_long:
        note(f"{row.place} is left out: it has over {MAX_CHARACTERS:,} characters.")
    return not segment.too_long


def name_of_input(data: Data, rows: Sequence[Row]) -> str:
    names = ", ".join(map(str, filter(is_path, each_input(data))))
    return names or (rows[0].origin.name if rows else "the data")


def refuse_label_as_feature(label: str, columns: Sequence[str]) -> None:
    if label.casefold() in map(str.casefold, columns):
        raise InputError(
            f"the recipe uses the label '{label}' as a feature. Take it out of `columns`."
        )
