"""Read labelled rows for training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import note
from refree.errors import InputError
from refree.formats.inputs import Data, each_input, is_path
from refree.formats.reading import Reading
from refree.formats.rows import Row
from refree.learning.splits import link_groups
from refree.records import MAX_CHARACTERS, SIDES, Segment
from refree.text.fingerprints import fingerprints
from refree.text.ragged import Ragged

LEAST_ROWS = 20

_EDIT_RATES = ("hter", "ter")
_REFERENCES = ("post_edit", "reference", "ref")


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
    """A spreadsheet's closing sum would pass for one huge label."""
    others, last = labels[:-1], labels[-1]
    if (
        len(others) >= 5
        and abs(last) > 2 * np.abs(others).max()
        and np.isclose(last, others.sum(), 0.001)
    ):
        raise InputError(
            f"{name}: the last row's label is the total of the others. Delete that row."
        )


@dataclass(frozen=True)
class Labelled:
    segments: list[Segment]
    labels: Array
    groups: Array
    references: Sequence[str] = ()
    edit_rates: bool = False
    inputs: tuple[str, ...] = SIDES
    """What a model will read of the segments."""
    rows: Sequence[Row] = ()
    """All rows, those that are left out too; `places` says which each segment came from."""
    places: Sequence[int] = ()
    measure: str | None = None
    """This and the rest are known of parses with gold trees."""
    right: Ragged | None = None
    sizes: Array | None = None
    """What each label weighs in the score of a whole file."""


def read_labelled(
    data: Data, reading: Reading, label: str, group: str | None, numbers: Sequence[str]
) -> Labelled:
    every = list(_all_rows(data, reading, [label, *([group] if group else []), *numbers]))
    segments = [reading.segment(row, numbers, alternatives=True) for row in every]
    places = [n for n, row in enumerate(every) if is_within_limit(row, segments[n])]
    rows, segments = [every[n] for n in places], [segments[n] for n in places]
    name = name_of_input(data, rows)
    labels = checked_labels([row.number(label) for row in rows], name, label, LEAST_ROWS)
    sources = fingerprints([segment.source for segment in segments]).tolist()
    keys: list[Any] = [sources if reading.has_text else places]
    if group:
        # Rows with no group are not thereby related.
        keys.append([row.text(group).strip() or index for index, row in enumerate(rows)])
    found = references_of(rows), holds_edit_rates(label, rows)
    return Labelled(segments, labels, link_groups(*keys), *found, rows=every, places=places)


def is_within_limit(row: Row, segment: Segment) -> bool:
    if segment.too_long:
        note(f"{row.place} is left out: it has over {MAX_CHARACTERS:,} characters.")
    return not segment.too_long


def name_of_input(data: Data, rows: Sequence[Row]) -> str:
    names = ", ".join(map(str, filter(is_path, each_input(data))))
    return names or (rows[0].origin.name if rows else "the data")


def _all_rows(data: Data, reading: Reading, needed: Sequence[str]) -> Iterator[Row]:
    for one in each_input(data):
        yield from reading.rows(one, *needed)
