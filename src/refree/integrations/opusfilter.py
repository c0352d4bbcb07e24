"""A filter for OpusFilter, which names it with `module: refree.integrations.opusfilter`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path

from opusfilter import CLEAN_HIGH, CLEAN_LOW, ConfigurationError, FilterABC

from refree.model.folder import holds_model
from refree.model.model import load
from refree.model.scoring import Scorer

Pairs = Iterable[Sequence[str]]


class RefreeFilter(FilterABC):  # type: ignore[misc]
    """Accepts pairs that score at least as well as `threshold`, by default the scale's middle."""

    # OpusFilter reads this from the class. An instance has its own model's direction.
    score_direction = CLEAN_HIGH
    accept_threshold, reject_threshold = 0.0, 100 + 1e-6

    def __init__(
        self,
        model: str = "lite",
        threshold: float | None = None,
        langs: str | None = None,
        threads: int | None = None,
        name: str | None = None,
        workdir: str = "",
    ) -> None:
        super().__init__(name=name, workdir=workdir)
        folder = Path(workdir, model)
        loaded = load(folder if holds_model(folder) else model)
        self._scorer = Scorer.of(loaded, {"langs": langs, "threads": threads})
        self._scale = scale = loaded.scale
        self.threshold = scale.at(0.5) if threshold is None else threshold
        self.score_direction = CLEAN_LOW if scale.lower_is_better else CLEAN_HIGH
        self.accept_threshold, self.reject_threshold = scale.worst, scale.at(1 + 1e-6)

    def score(self, pairs: Pairs) -> Iterator[float]:
        """A pair that is too long to score gets the worst score."""
        for _, found in self._scorer.score(map(_two_sides, pairs)):
            yield self._scale.worst if found.score is None else found.score

    def accept(self, score: float) -> bool:
        return self._scale.reaches(score, self.threshold)

    def filter(self, pairs: Pairs) -> Iterator[Sequence[str]]:
        return self._those_with(True, pairs)

    def filterfalse(self, pairs: Pairs) -> Iterator[Sequence[str]]:
        return self._those_with(False, pairs)

    def _those_with(self, wanted: bool, pairs: Pairs) -> Iterator[Sequence[str]]:
        """The base class would score one pair at a time."""
        pairs, copies = tee(pairs)
        return (
            pair
            for pair, decision in zip(pairs, self.decisions(copies), strict=True)
            if decision == wanted
        )


def _two_sides(pair: Sequence[str]) -> Sequence[str]:
    if len(pair) != 2:
        raise ConfigurationError(f"RefreeFilter takes two languages, not {len(pair)}")
    return pair
