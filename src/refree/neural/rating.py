"""Have a network rate a stream of batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from refree._util.arrays import Array
from refree._util.threads import map_in_order
from refree.neural.network import Network
from refree.neural.runtime import Runtime
from refree.neural.windows import Text, windows
from refree.records import Segment

_Tag = TypeVar("_Tag")

_SUBWORDS_AT_ONCE = {"cpu": 512, "cuda": 16384}
# Enough to keep the workers busy while one batch is written and the next is read.
_RUNS_AHEAD = 120
_WINDOWS_A_RUN = 10
_WORST_WINDOW_SHARE = 0.5


@dataclass(frozen=True)
class Ratings:
    """What a network makes of each row of a batch."""

    scores: Array
    """From 0 to 100."""
    outputs: dict[str, Array]
    """Its vectors for each row, averaged over windows; see `architecture.Outputs`."""
    doubts: list[Array]
    """The probability of an error in each subword of each target."""

    @staticmethod
    def of_nothing(network: Network) -> "Ratings":
        """One row of zeros, from which columns are named without running anything."""
        outputs = {name: np.zeros((1, size)) for name, size in network.output_sizes.items()}
        return Ratings(np.zeros(1), outputs, [np.zeros(0)])


def rate(
    network: Network,
    batches: Iterable[tuple[_Tag, Sequence[Segment]]],
    threads: int | None,
    device: str,
) -> Iterator[tuple[_Tag, Ratings]]:
    """Yield each batch's tag with its ratings. All threads work on one batch, however small."""

    def runs() -> Iterator[tuple[_Job, list[int], bool]]:
        for tag, segments in batches:
            job = _Job(tag, segments, network.runtime(device))
            # Repeats need no run, but empty ones keep them from being read ever further ahead.
            groups = [list[int]()] * (job.repeats // _WINDOWS_A_RUN)
            groups += job.groups(_SUBWORDS_AT_ONCE[device])
            yield from ((job, group, group is groups[-1]) for group in groups)

    def perform(run: tuple[_Job, list[int], bool]) -> _Job | None:
        job, group, is_last = run
        if group:
            job.run(group)
        return job if is_last else None

    for job in filter(None, map_in_order(perform, runs(), threads, ahead=_RUNS_AHEAD)):
        yield job.tag, job.ratings(network)


class _Job:
    """One batch on its way through the network, a group of windows at a time."""

    def __init__(self, tag: Any, segments: Sequence[Segment], runtime: Runtime) -> None:
        self.tag, self._runtime = tag, runtime
        subwords = runtime.subwords
        sources = [Text(segment.source, subwords.ids(segment.source)) for segment in segments]
        self._targets = [Text(segment.target, subwords.ids(segment.target)) for segment in segments]
        start, end = np.array([[subwords.START], [subwords.END]], np.int32)
        used = [start, end, *(text.ids for text in (*sources, *self._targets))]
        self._words = runtime.words(np.concatenate(used))
        self._windows: list[Array] = []
        splits: list[int] = []
        firsts = []
        for source, target in zip(sources, self._targets, strict=True):
            firsts.append(len(splits))
            for window in windows(source, target, subwords, self._words):
                ours, theirs = source.ids[window.source], target.ids[window.target]
                self._windows.append(np.concatenate([start, ours, end, start, theirs, end]))
                splits.append(len(ours) + 2)
        self._splits, self._firsts = np.array(splits), np.array(firsts)
        # Localisation jobs repeat many segments, and each is run once.
        seen: dict[bytes, int] = {}
        self._originals = [seen.setdefault(ids.tobytes(), n) for n, ids in enumerate(self._windows)]
        self.repeats = len(self._windows) - len(seen)
        self._results: list[tuple[list[int], dict[str, Array]]] = []

    def groups(self, subwords: int) -> Iterator[list[int]]:
        by_length = defaultdict(list)
        for index in dict.fromkeys(self._originals):
            by_length[len(self._windows[index])].append(index)
        for length, indices in sorted(by_length.items(), reverse=True):
            count = min(-(-len(indices) * length // subwords), len(indices))
            yield from (indices[first::count] for first in range(count))

    def run(self, group: list[int]) -> None:
        ids = np.array([self._windows[index] for index in group])
        self._results.append((group, self._runtime.run(self._words, ids, self._splits[group])))

    def ratings(self, network: Network) -> Ratings:
        done = (index for group, _ in self._results for index in group)
        places = {index: place for place, index in enumerate(done)}
        order = [places[index] for index in self._originals]
        vectors = {
            name: np.concatenate([found[name][:, 0] for _, found in self._results])[order]
            for name in network.output_sizes
        }
        odds = [row for _, found in self._results for row in found["subwords"][..., 0]]
        kept = [
            odds[index][split + 1 : -1] for index, split in zip(order, self._splits, strict=True)
        ]
        ends = np.cumsum([len(target.ids) for target in self._targets])
        doubts = np.split((np.tanh(np.concatenate(kept) / 2) + 1) / 2, ends[:-1])

        lengths = np.array([len(ids) for ids in self._windows], np.float32)
        scores = np.clip(vectors["sentence"] @ network.blend[:-1] + network.blend[-1], 0, 100)
        scores[(self._splits == 2) | (lengths - self._splits == 2)] = 0

        def mean(values: Array) -> Array:
            totals = np.add.reduceat(values * lengths[:, None], self._firsts)
            return totals / np.add.reduceat(lengths, self._firsts)[:, None]

        # A mean alone would drown one bad sentence in a good page.
        typical, worst = mean(scores[:, None])[:, 0], np.minimum.reduceat(scores, self._firsts)
        return Ratings(
            typical + _WORST_WINDOW_SHARE * (worst - typical),
            {name: mean(values) for name, values in vectors.items()},
            doubts,
        )
