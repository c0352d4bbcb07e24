"""What every task can do. Other code calls these methods, and never asks which task it has."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

from refree._util.arrays import Array
from refree.checks import Check
from refree.features.extractor import Extracted, Extractor
from refree.formats.inputs import Data
from refree.formats.reading import Reading
from refree.formats.rows import Result, Row
from refree.learning.totals import TotalError
from refree.metrics.gold import Gold
from refree.records import Locations, Segment
from refree.scale import Scale
from refree.tasks.labelled_rows import Labelled, LabelRequest


class TrueScores(Protocol):
    """The true scores of some consecutive rows."""

    def values(self) -> Sequence[float | None]:
        """Return a score from 0 to 1 for each row, or None for a row that is left out."""

    def results(self) -> Iterator[Result]:
        """Yield each row with the fields that `label` adds."""

    @property
    def totals(self) -> Callable[[], Mapping[str, Counter[str]]]:
        """Gives the sums for each part of the whole file's summary, if the task has one."""


class Task(Protocol):
    name: str
    options: frozenset[str]
    """The options that it takes, of those that not every task does."""
    checks: Sequence[Check]
    may_share_language: bool
    """Whether both sides can be in one language, and so draw on one monolingual corpus."""
    example: tuple[str, str] | None
    """A source and a target that any model of the task can score, if there is such a pair."""
    spans_remedy: str
    """What to tell a user whose model cannot mark spans."""

    def recognises(self, data: Data, options: Mapping[str, object]) -> bool:
        """Tell whether an input can only be of this task, without consuming it."""

    def reading(self, options: Mapping[str, object]) -> Reading:
        """Return how its segments are read, given a public function's keywords."""

    def true_scores(self, data: Data, gold: Gold, reading: Reading) -> Iterator[TrueScores]:
        """Compare every row with its post-edit or gold tree."""

    def with_true_scores(
        self, data: Data, gold: Gold, reading: Reading
    ) -> tuple[Iterator[Row], str]:
        """Return the rows that get a true score, and the name of the column that now holds it."""

    def read_labelled(self, data: Data, request: LabelRequest, reading: Reading) -> Labelled:
        """Read the rows to train on."""

    def scale_of(self, labels: Array, lower_is_better: bool) -> Scale:
        """Return the range that a model trained on these labels scores in."""

    def fit_total_error(self, labelled: Labelled, out_of_fold: Array) -> TotalError | None:
        """Learn how far a whole file's estimate may be off, if the task has such a score."""

    def text_to_check(self, segment: Segment) -> Segment:
        """Return the two texts that the checks read."""

    def failure(self, segment: Segment) -> str | None:
        """Return the flag of a segment that gets the worst score by rule, if it is one."""

    def unfamiliar(
        self, extractor: Extractor, batch: Extracted[Row], is_first: bool
    ) -> Mapping[int, str]:
        """Flag the rows, by position, that are unlike the training rows, or refuse the batch."""

    def gives_risk(self, extractor: Extractor) -> bool:
        """Whether its estimates have `risk`, and with spans, `omissions` and `sentences`."""

    def locations(
        self, extractor: Extractor, batch: Extracted[Row], position: int, device: str
    ) -> Locations:
        """Return the parts of one segment that are probably wrong."""
