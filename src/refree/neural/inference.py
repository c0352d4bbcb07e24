"""Run a network over a stream of batches."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from refree._util.arrays import Array
from refree._util.threads import worker_count
from refree.neural.calibration import sigmoid
from refree.neural.heads import ERROR_TAG
from refree.neural.network import Network
from refree.neural.windows import Text, windows
from refree.records import Segment

_Tag = TypeVar("_Tag")

_SUBWORDS_AT_ONCE = {"cpu": 512, "cuda": 16384}
# Enough to keep the workers busy while one batch is written and the next is read.
_BATCHES_IN_FLIGHT = 2
_WORST_WINDOW_SHARE = 0.5


@dataclass(frozen=True)
class Predictions:
    """A network's outputs for each row of a batch."""

    scores: Array
    """From 0 to 100."""
    outputs: dict[str, Array]
    """The vectors of `Network.output_sizes`, averaged over each row's windows."""
    source: dict[str, list[Array]]
    target: dict[str, list[Array]]
    """For each subword output of that side, the probabilities of each row's subwords."""

    @property
    def target_errors(self) -> list[Array]:
        """The probability of an error in each subword of each target."""
        return self.target[ERROR_TAG]

    @staticmethod
    def blank(network: Network) -> "Predictions":
        """Return one row of zeros, so that columns can be listed without running the network."""
        return Predictions(
            scores=np.zeros(1),
            outputs={name: np.zeros((1, size)) for name, size in network.output_sizes.items()},
            source={name: [np.zeros(0)] for name in network.heads.source},
            target={name: [np.zeros(0)] for name in network.heads.target},
        )


def predict(
    network: Network,
    batches: Iterable[tuple[_Tag, Sequence[Segment]]],
    threads: int | None,
    device: str,
) -> Iterator[tuple[_Tag, Predictions]]:
    """Yield each batch's tag with its predictions. All threads share a batch, however small."""
    workers = worker_count(threads)
    if workers == 1:
        for tag, segments in batches:
            job = _Job(network, segments, device)
            yield tag, job.predictions([job.run(group) for group in job.groups])
        return

    in_flight: deque[tuple[_Tag, _Job, list[Future[dict[str, Array]]]]] = deque()

    def finish_oldest() -> tuple[_Tag, Predictions]:
        tag, job, runs = in_flight.popleft()
        return tag, job.predictions([run.result() for run in runs])

    pool = ThreadPoolExecutor(workers)
    try:
        for tag, segments in batches:
            job = _Job(network, segments, device)
            in_flight.append((tag, job, [pool.submit(job.run, group) for group in job.groups]))
            if len(in_flight) == _BATCHES_IN_FLIGHT:
                yield finish_oldest()
        while in_flight:
            yield finish_oldest()
    finally:
        pool.shutdown(cancel_futures=True)


class _Job:
    """One batch, cut into windows, which are run in groups of equal length."""

    def __init__(self, network: Network, segments: Sequence[Segment], device: str) -> None:
        self._network = network
        self._runtime = network.runtime(device)
        subwords = self._runtime.subwords
        self._sources = [Text(one.source, subwords.ids(one.source)) for one in segments]
        self._targets = [Text(one.target, subwords.ids(one.target)) for one in segments]
        start, end = np.array([[subwords.START], [subwords.END]], np.int32)
        used = [start, end, *(text.ids for text in self._sources + self._targets)]
        self._words = self._runtime.words(np.concatenate(used))

        self._windows: list[Array] = []
        target_starts: list[int] = []
        first_windows = []
        for source, target in zip(self._sources, self._targets, strict=True):
            first_windows.append(len(self._windows))
            for window in windows(source, target, subwords, self._words):
                source_ids, target_ids = source.ids[window.source], target.ids[window.target]
                ids = np.concatenate([start, source_ids, end, start, target_ids, end])
                self._windows.append(ids)
                target_starts.append(len(source_ids) + 2)
        self._target_starts = np.array(target_starts)
        self._first_windows = np.array(first_windows)

        # Localisation jobs repeat many segments, and each is run once.
        seen: dict[bytes, int] = {}
        self._originals = [seen.setdefault(ids.tobytes(), n) for n, ids in enumerate(self._windows)]
        self.groups = list(self._group(seen.values(), _SUBWORDS_AT_ONCE[device]))

    def _group(self, indices: Iterable[int], subwords: int) -> Iterator[list[int]]:
        by_length = defaultdict(list)
        for index in indices:
            by_length[len(self._windows[index])].append(index)
        for length, same in sorted(by_length.items(), reverse=True):
            count = min(math.ceil(len(same) * length / subwords), len(same))
            yield from (same[first::count] for first in range(count))

    def run(self, group: list[int]) -> dict[str, Array]:
        ids = np.array([self._windows[index] for index in group])
        return self._runtime.run(self._words, ids, self._target_starts[group])

    def predictions(self, results: Sequence[dict[str, Array]]) -> Predictions:
        """Put together what `run` returned for each of `groups`."""
        network = self._network
        done = (index for group in self.groups for index in group)
        places = {index: place for place, index in enumerate(done)}
        order = [places[index] for index in self._originals]
        vectors = {
            name: np.concatenate([result[name][:, 0] for result in results])[order]
            for name in network.output_sizes
        }
        log_odds = [row for result in results for row in result["subwords"]]
        of_sources, of_targets = [], []
        for place, target_start in zip(order, self._target_starts, strict=True):
            # Each side's start and end symbols are left out.
            of_sources.append(log_odds[place][1 : target_start - 1])
            of_targets.append(log_odds[place][target_start + 1 : -1])
        return Predictions(
            scores=self._scores(vectors["sentence"]),
            outputs={name: self._mean_by_row(values) for name, values in vectors.items()},
            source=self._probabilities(network.heads.source, of_sources, self._sources),
            target=self._probabilities(network.heads.target, of_targets, self._targets),
        )

    def _scores(self, sentence_outputs: Array) -> Array:
        scores = self._network.judge(sentence_outputs, self._lengths())[0]
        has_no_source = self._target_starts == 2
        has_no_target = self._lengths() - self._target_starts == 2
        scores[has_no_source | has_no_target] = 0
        # A mean alone would hide one bad sentence in a good page.
        typical = self._mean_by_row(scores[:, None])[:, 0]
        worst = np.minimum.reduceat(scores, self._first_windows)
        return typical + _WORST_WINDOW_SHARE * (worst - typical)

    def _probabilities(
        self, names: Iterable[str], log_odds: list[Array], texts: list[Text]
    ) -> dict[str, list[Array]]:
        probabilities = sigmoid(np.concatenate(log_odds))
        ends = np.cumsum([len(text.ids) for text in texts])
        column = self._network.heads.subword_names.index
        return {name: np.split(probabilities[:, column(name)].copy(), ends[:-1]) for name in names}

    def _mean_by_row(self, values: Array) -> Array:
        """Average the windows of each row, weighted by their lengths."""
        lengths = self._lengths()
        totals = np.add.reduceat(values * lengths[:, None], self._first_windows)
        return totals / np.add.reduceat(lengths, self._first_windows)[:, None]

    def _lengths(self) -> Array:
        return np.array([len(ids) for ids in self._windows], np.float32)
