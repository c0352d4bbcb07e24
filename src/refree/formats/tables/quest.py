"""QuEst's files of features and of labels, and the WMT submission format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from refree._util.arrays import Array
from refree.errors import InputError, OutputError
from refree.formats.rows import Origin, Row, beside, has_decimal_comma
from refree.formats.streams import PathLike, name_of, read_lines
from refree.formats.tables.sampling import sample_of

_ONE_EACH = "Give one label for each line of features, in the same order."


class QuestFiles:
    """Rows of numbers with no header and no text. They can be read once."""

    def __init__(
        self, features: PathLike, labels: PathLike | None = None, *, encoding: str | None = None
    ) -> None:
        self._labels = labels
        self._encoding = encoding
        lines = _filled(features, encoding)
        early = sample_of(lines, lambda numbered: len(numbered[1]), 1000)
        if not early:
            raise InputError(f"{name_of(features)} is empty. Give it a line for each segment.")
        self._lines = chain(early, lines)
        first = early[0][1]
        self._separator = _separator_of(first)
        self.feature_names = tuple(f"feature_{n + 1}" for n in range(len(self._cells(first))))
        cells = (
            pair
            for _, line in early
            for pair in zip(self.feature_names, self._cells(line), strict=False)
        )
        commas = frozenset(name for name, cell in cells if has_decimal_comma(cell))
        self._origin = Origin(name_of(features), decimal_commas=commas)

    def __iter__(self) -> Iterator[Row]:
        rows = (self._row(*line) for line in self._lines)
        if self._labels is None:
            yield from rows
            return
        origin = Origin(name_of(self._labels))
        for row, (number, label) in beside(
            rows, _filled(self._labels, self._encoding), origin.name, _ONE_EACH
        ):
            row.fields = {
                **row.fields,
                "label": Row({"label": label}, origin, number).number("label"),
            }
            yield row

    def check_columns(self, wanted: Sequence[str] | None) -> None:
        """None stands for a model that reads text."""
        if wanted is None or tuple(wanted) != self.feature_names:
            raise InputError(
                f"{self._origin.name} has {len(self.feature_names)} features, and the model reads "
                f"{'text' if wanted is None else len(wanted)}. Use a model trained on such a file."
            )

    def _cells(self, line: str) -> list[str]:
        return line.rstrip(self._separator).split(self._separator)

    def _row(self, number: int, line: str) -> Row:
        if len(cells := self._cells(line)) != len(self.feature_names):
            raise InputError(
                f"{self._origin.name}, line {number}: {len(cells)} features, and the first line "
                f"has {len(self.feature_names)}. Give every line as many, with no header or title."
            )
        return Row(dict(zip(self.feature_names, cells, strict=True)), self._origin, number)


def _separator_of(line: str) -> str | None:
    """None stands for spaces, between which a comma can be a decimal mark."""
    for separator in "\t;|":
        if separator in line:
            return separator
    is_comma_separated = ", " in line or ("," in line and "." in line)
    return None if " " in line and not is_comma_separated else ","


def _filled(path: PathLike, encoding: str | None) -> Iterator[tuple[int, str]]:
    lines = enumerate(read_lines(path, encoding), 1)
    return (
        (number, _unquoted(line.strip(" \r\n")))
        for number, line in lines
        if line.strip(" \t\r\n,;")
    )


def _unquoted(line: str) -> str:
    """A spreadsheet may quote every cell. One with a comma keeps its quotes, and is refused."""
    return re.sub(r'"([^",]*)"', r"\1", line)


def feature_lines(matrix: Array) -> Iterator[str]:
    """QuEst ends every value with a tab."""
    return ("".join(f"{value!s}\t" for value in row) + "\n" for row in matrix)


def label_lines(labels: Iterable[float | None]) -> Iterator[str]:
    return (f"{'NaN' if label is None else label}\n" for label in labels)


def submission_lines(scores: Sequence[float], method: str, lower_is_better: bool) -> Iterator[str]:
    """Give the method, the segment's number, its score, and its rank from 1 for the best."""
    if not method or any(map(str.isspace, method)):
        raise OutputError("a method's name has no spaces. Give --method another.")
    order = np.argsort(np.array(scores) * (1 if lower_is_better else -1), kind="stable")
    ranks = (np.argsort(order) + 1).tolist()
    for number, (score, rank) in enumerate(zip(scores, ranks, strict=True), 1):
        yield f"{method}\t{number}\t{score}\t{rank}\n"
