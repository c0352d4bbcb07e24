"""The training run that a resource is built for."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from refree._util.arrays import Array
from refree.neural.network import Network
from refree.records import SIDES, Segment, Side
from refree.resources.inputs import ResourceInputs
from refree.selection.interpretants import Budget
from refree.selection.languages import task_languages
from refree.text.fingerprints import fingerprints
from refree.text.languages import Languages, parse_languages
from refree.text.ragged import Ragged


@dataclass(frozen=True)
class BuildContext:
    """The labelled rows and the settings, which every resource may use without declaring them."""

    segments: Sequence[Segment]
    segment_inputs: tuple[str, ...]
    """What the model will read of a segment."""
    groups: Array
    calibration: Array
    """True for the rows that are set aside to calibrate the intervals."""
    references: Sequence[str]
    unit_labels: Ragged | None
    """For each bracket or arc, 1 if it is right, 0 if it is wrong and -1 if that is unknown."""
    given: ResourceInputs
    selection: Budget
    may_share_language: bool
    load_network: Callable[[], Network]
    """Loads the recipe's pretrained network."""
    seed: int
    threads: int | None
    cleanup: ExitStack = field(default_factory=ExitStack)
    """Closed when all the resources are built."""

    def texts(self, side: Side) -> list[str]:
        return [getattr(segment, side) for segment in self.segments]

    @cached_property
    def sources_only(self) -> bool:
        """Whether each row has a single text, as the sentence of a parse is."""
        return not any(self.texts("target"))

    @cached_property
    def detectable_languages(self) -> Languages:
        """The two languages, under codes that the language identifier knows."""
        return task_languages(self.given.langs, self.texts("source"), self.texts("target"))

    @cached_property
    def languages(self) -> dict[Side, str]:
        """Each side's language, as `--langs` gives it or else as detected."""
        langs = self.given.langs
        codes = parse_languages(langs) if langs else self.detectable_languages
        return dict(zip(SIDES, codes, strict=True))

    @cached_property
    def held_out(self) -> Array:
        """The fingerprints of the task's own texts, which no corpus may pass on to a resource."""
        groups = [
            *map(self.texts, SIDES),
            *self.given.upcoming.values(),
            self.references,
            self.given.upcoming_references,
        ]
        return fingerprints([text for group in groups for text in group if text])

    def is_held_out(self, texts: Sequence[str]) -> Array:
        return np.isin(fingerprints(texts), self.held_out)
