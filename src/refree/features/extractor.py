"""Turn segments into a matrix of features."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from refree._util.arrays import Array, ratio
from refree._util.progress import bar
from refree._util.schema import Float32s, damaged_model
from refree._util.storage import stored
from refree._util.threads import map_in_order
from refree.errors import ModelError
from refree.features.batch import Batch
from refree.features.families import FAMILIES
from refree.features.family import Column, Part
from refree.learning.feature_table import FeatureTable
from refree.neural.inference import predict
from refree.neural.network import NETWORK, Network
from refree.neural.predictions import Predictions
from refree.neural.runnable import Runnable
from refree.records import PARSER_SCORE, SIDES, Segment, in_batches
from refree.resources.resource import Resources
from refree.text.ragged import Ragged

_Tag = TypeVar("_Tag")
Batches = Iterable[tuple[list[_Tag], list[Segment]]]


@dataclass(frozen=True)
class Extracted(Generic[_Tag]):
    """One batch with its features."""

    tags: list[_Tag]
    segments: list[Segment]
    table: FeatureTable
    lacking: Array
    """Which rows lacked an input, and got a column's training mean instead."""
    views: Batch


def within_limit(segments: Sequence[Segment]) -> list[Segment]:
    return [Segment("", "") if segment.too_long else segment for segment in segments]


def usable_parts(
    family: str, inputs: Collection[str], resources: Collection[str] | None = None
) -> list[Part]:
    """Return the parts that these inputs allow, with the given resources or with any."""
    return [
        part
        for part in FAMILIES[family].parts
        if all(name in inputs for name in part.reads)
        if resources is None or all(name in resources for name in part.needs)
    ]


def needed_resources(
    families: Iterable[str], inputs: Collection[str], available: Collection[str] | None = None
) -> set[str]:
    """Return the resources that these families use: all of them, or those of the `available`."""
    parts = (part for family in families for part in usable_parts(family, inputs, available))
    names = {name for part in parts for name in (*part.needs, *part.also_uses)}
    return names if available is None else names.intersection(available)


@stored("extractor")
@dataclass(frozen=True)
class Extractor:
    """Families with their resources, and numeric input columns."""

    families: dict[str, int]
    """The version of each family."""
    input_columns: tuple[str, ...]
    with_terms: bool
    resources: Resources
    stand_ins: Float32s
    """Each column's training mean, for rows that lack the input it is made from."""
    inputs: tuple[str, ...] = SIDES
    """What it reads of a segment."""

    def __post_init__(self) -> None:
        for name, version in self.families.items():
            if name not in FAMILIES or FAMILIES[name].version != version:
                raise ModelError(
                    f"the model uses version {version} of the features '{name}', which this "
                    "release lacks. Upgrade refree."
                )

    @staticmethod
    def fit(
        families: Sequence[str],
        input_columns: Sequence[str],
        with_terms: bool,
        resources: Resources,
        segments: Sequence[Segment],
        threads: int | None = None,
        inputs: Sequence[str] = SIDES,
    ) -> "tuple[Extractor, FeatureTable]":
        """Return an extractor and these rows' features. Families with no input are left out."""
        if not any(segment.alternatives for segment in segments):
            families = [name for name in families if not FAMILIES[name].needs_alternatives]
        versions = {n: FAMILIES[n].version for n in families if usable_parts(n, inputs, resources)}
        unset = np.empty(0, np.float32)
        extractor = Extractor(
            versions, tuple(input_columns), with_terms, resources, unset, tuple(inputs)
        )
        matrix = np.empty((len(segments), len(extractor.columns)), np.float32)

        found_terms = []
        with bar("Features", unit="rows", total=len(segments)) as progress:
            done = 0
            for _, block, _ in extractor._extract_unfilled(
                in_batches(enumerate(segments)), threads, "cpu"
            ):
                matrix[done : done + len(block)] = block.matrix
                if block.terms is not None:
                    found_terms.append(block.terms)
                done += len(block)
                progress.update(len(block))
        means = ratio(np.nansum(matrix, axis=0, dtype=np.float64), (~np.isnan(matrix)).sum(axis=0))
        extractor = replace(extractor, stand_ins=means.astype(np.float32))
        extractor._fill_missing(matrix)
        terms = Ragged.join(found_terms) if with_terms else None
        return extractor, FeatureTable(matrix, terms, block.prior)

    @property
    def uses_alternatives(self) -> bool:
        return any(FAMILIES[name].needs_alternatives for name in self.families)

    @property
    def numbers(self) -> tuple[str, ...]:
        """The numeric columns that a row is read for."""
        return (*self.input_columns, *(n for n in self.inputs if n.startswith(PARSER_SCORE)))

    @property
    def network(self) -> Network | None:
        return self.resources.get(NETWORK)

    @property
    def runnables(self) -> dict[str, Runnable]:
        """The resources that need a download."""
        return {name: held for name, held in self.resources.items() if isinstance(held, Runnable)}

    @cached_property
    def columns(self) -> dict[str, str]:
        """Each column's name and description, in order."""
        predictions = Predictions.blank(self.network) if self.network else None
        blank = Batch([Segment("", "")], self.resources, predictions, self.inputs)
        return {column.name: column.description for column in self._compute(blank)}

    def extract(
        self, batches: Batches[_Tag], threads: int | None = None, device: str = "cpu"
    ) -> Iterator[Extracted[_Tag]]:
        """Yield the features of each batch. A segment that is too long is treated as empty."""
        for (tags, segments), table, batch in self._extract_unfilled(batches, threads, device):
            if not table.matrix.shape[1] == len(self.columns) == len(self.stand_ins):
                raise damaged_model("it was trained on other features than it computes")
            yield Extracted(tags, segments, table, self._fill_missing(table.matrix), batch)

    def _fill_missing(self, matrix: Array) -> Array:
        missing = np.isnan(matrix)
        np.copyto(matrix, self.stand_ins, where=missing)
        return missing.sum(axis=1) > 0

    def _extract_unfilled(
        self, batches: Batches[_Tag], threads: int | None, device: str
    ) -> Iterator[tuple[tuple[list[_Tag], list[Segment]], FeatureTable, Batch]]:
        # Listing the columns builds every lazy table once, so that threads do not race to build it.
        prior = self._prior_column(list(self.columns))

        def compute(item: tuple[Any, Predictions | None]) -> Any:
            given, predictions = item
            batch = Batch(within_limit(given[1]), self.resources, predictions, self.inputs)
            values = [column.values for column in self._compute(batch)]
            matrix = np.array(values, np.float32).reshape(-1, len(batch)).T.copy()
            terms = batch.wording_terms() if self.with_terms else None
            return given, FeatureTable(matrix, terms, prior), batch.finished()

        if self.network is None:
            return map_in_order(compute, ((given, None) for given in batches), threads)
        tagged = ((given, within_limit(given[1])) for given in batches)
        predicted = predict(self.network, tagged, threads, device)
        # One network takes nearly all the time, so it gets the threads. Two must share them.
        return map_in_order(compute, predicted, threads if len(self.runnables) > 1 else 1)

    def _prior_column(self, names: Sequence[str]) -> int | None:
        for family in self.families:
            if column := FAMILIES[family].estimate_column:
                return names.index(f"{family}.{column}")
        return None

    def _compute(self, batch: Batch) -> Iterator[Column]:
        for family in self.families:
            for part in usable_parts(family, self.inputs, self.resources):
                for name, description, values in part.compute(batch):
                    yield Column(f"{family}.{name}", description, values)
        for name in self.input_columns:
            values = np.array([segment.numbers.get(name, np.nan) for segment in batch.segments])
            yield Column(f"input.{name}", f"the input column {name}", values)
