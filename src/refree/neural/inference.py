"""Run a network over a stream of batches."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np

from refree._util.arrays import Array
from refree._util.threads import worker_count
from refree.neural.aligned_pairs import aligned_pairs
from refree.neural.calibration import Calibration, of_adaptation, sigmoid
from refree.neural.heads import CHANGED
from refree.neural.network import Network
from refree.neural.predictions import Judgement, Predictions
from refree.neural.windows import Text, Window, cut_text, windows
from refree.records import Segment

_Tag = TypeVar("_Tag")

_SUBWORDS_AT_ONCE = {"cpu": 512, "cuda": 16384}
# Enough to keep the workers busy while one batch is written and the next is read.
_BATCHES_IN_FLIGHT = 2
_WORST_WINDOW_SHARE = 0.5
# The log-odds of a changed meaning in a sentence that an adaptation leaves as it is.
_UNCHANGED = -6.0


def predict(
    network: Network,
    batches: Iterable[tuple[_Tag, Sequence[Segment]]],
    threads: int | None,
    device: str,
) -> Iterator[tuple[_Tag, Predictions]]:
    """Yield each batch's tag with its predictions. All threads share a batch, however small."""

    def start(segments: Sequence[Segment]) -> _Job:
        if network.calibration:
            return _AlignedJob(network, network.calibration, segments, device)
        return _Job(network, [[(one.source, one.target)] for one in segments], device)

    workers = worker_count(threads)
    if workers == 1:
        for tag, segments in batches:
            job = start(segments)
            yield tag, job.predictions([job.run(group) for group in job.groups])
        return

    in_flight: deque[tuple[_Tag, _Job, list[Future[dict[str, Array]]]]] = deque()

    def finish_oldest() -> tuple[_Tag, Predictions]:
        tag, job, runs = in_flight.popleft()
        return tag, job.predictions([run.result() for run in runs])

    pool = ThreadPoolExecutor(workers)
    try:
        for tag, segments in batches:
            job = start(segments)
            in_flight.append((tag, job, [pool.submit(job.run, group) for group in job.groups]))
            if len(in_flight) == _BATCHES_IN_FLIGHT:
                yield finish_oldest()
        while in_flight:
            yield finish_oldest()
    finally:
        pool.shutdown(cancel_futures=True)


class _Job:
    """One batch, cut into windows, which are run in groups of equal length.

    Each row is one or more pairs of texts, and each pair is one or more windows.
    """

    def __init__(
        self, network: Network, rows: Sequence[Sequence[tuple[str, str]]], device: str
    ) -> None:
        self._network = network
        self._runtime = network.runtime(device)
        subwords = self._runtime.subwords
        self._sources = [Text(text, subwords.ids(text)) for row in rows for text, _ in row]
        self._targets = [Text(text, subwords.ids(text)) for row in rows for _, text in row]
        start, end = np.array([[subwords.START], [subwords.END]], np.int32)
        used = [start, end, *(text.ids for text in self._sources + self._targets)]
        self._words = self._runtime.words(np.concatenate(used))

        self._windows: list[Array] = []
        target_starts: list[int] = []
        self._windows_of_pairs: list[list[Window]] = []
        for source, target in zip(self._sources, self._targets, strict=True):
            self._windows_of_pairs.append(windows(source, target, subwords, self._words))
            for window in self._windows_of_pairs[-1]:
                source_ids, target_ids = source.ids[window.source], target.ids[window.target]
                ids = np.concatenate([start, source_ids, end, start, target_ids, end])
                self._windows.append(ids)
                target_starts.append(len(source_ids) + 2)
        self._target_starts = np.array(target_starts)
        self._lengths = np.array([len(ids) for ids in self._windows], np.float32)
        # The windows at which each pair and each row begin.
        self._pair_starts = np.cumsum([0, *map(len, self._windows_of_pairs)])
        self._first_pairs = list(accumulate(map(len, rows), initial=0))
        self._row_starts = self._pair_starts[self._first_pairs[:-1]]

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
        predictions = Predictions(
            scores=np.empty(0),
            outputs={name: self._mean_by_row(values) for name, values in vectors.items()},
            source=self._probabilities(network.heads.source, of_sources, self._sources),
            target=self._probabilities(network.heads.target, of_targets, self._targets),
        )
        return self._judged(predictions, vectors["sentence"])

    def _judged(self, predictions: Predictions, sentence_outputs: Array) -> Predictions:
        scores = self._network.judge(sentence_outputs, self._lengths)[0]
        scores[self._lacks_a_side()] = 0
        # A mean alone would hide one bad sentence in a good page.
        typical = self._mean_by_row(scores[:, None])[:, 0]
        worst = np.minimum.reduceat(scores, self._row_starts)
        return replace(predictions, scores=typical + _WORST_WINDOW_SHARE * (worst - typical))

    def _lacks_a_side(self) -> Array:
        """For each window, whether one side has only its start and end symbols."""
        return (self._target_starts == 2) | (self._lengths - self._target_starts == 2)

    def _probabilities(
        self, names: Iterable[str], log_odds: list[Array], texts: list[Text]
    ) -> dict[str, list[Array]]:
        probabilities = sigmoid(np.concatenate(log_odds))
        cuts = np.cumsum([0, *(len(text.ids) for text in texts)])[self._first_pairs[1:-1]]
        column = self._network.heads.subword_names.index
        return {name: np.split(probabilities[:, column(name)].copy(), cuts) for name in names}

    def _mean_by_row(self, values: Array) -> Array:
        """Average the windows of each row, weighted by their lengths."""
        totals = np.add.reduceat(values * self._lengths[:, None], self._row_starts)
        return totals / np.add.reduceat(self._lengths, self._row_starts)[:, None]


class _AlignedJob(_Job):
    """The job of a network with a calibration, which judges clean text a sentence at a time."""

    def __init__(
        self, network: Network, calibration: Calibration, segments: Sequence[Segment], device: str
    ) -> None:
        self._calibration = calibration
        self._device = device
        self._pairs = aligned_pairs(segments, network.runtime(device))
        super().__init__(network, [pair.texts() for pair in self._pairs], device)
        self._window_texts = list(self._texts_of_windows()) if network.entailment else []

    def _texts_of_windows(self) -> Iterator[tuple[str, str]]:
        subwords = self._runtime.subwords
        for source, target, own in zip(
            self._sources, self._targets, self._windows_of_pairs, strict=True
        ):
            sources = cut_text(source, [window.source for window in own], subwords)
            targets = cut_text(target, [window.target for window in own], subwords)
            yield from zip(sources, targets, strict=True)

    def run(self, group: list[int]) -> dict[str, Array]:
        outputs = super().run(group)
        if entailment := self._network.entailment:
            more = entailment.predict([self._window_texts[index] for index in group], self._device)
            outputs["sentence"] = np.concatenate([outputs["sentence"], more[:, None]], axis=-1)
        return outputs

    def _judged(self, predictions: Predictions, sentence_outputs: Array) -> Predictions:
        scores, risks = self._judge_windows(sentence_outputs)

        def combined(start: int, end: int) -> Judgement:
            if end - start == 1:
                return Judgement(scores.item(start), risks.item(start))
            own = scores[start:end], risks[start:end], self._lengths[start:end]
            return Judgement(*self._calibration.of_paragraph(*own))

        starts = self._pair_starts.tolist()
        of_pairs = [combined(start, end) for start, end in pairwise(starts)]
        rows = list(pairwise(self._first_pairs))
        of_rows = np.array([combined(starts[first], starts[last]) for first, last in rows])
        return replace(
            predictions,
            scores=of_rows[:, 0],
            risks=of_rows[:, 1],
            pairs=self._pairs,
            of_groups=[of_pairs[first:last] for first, last in rows],
        )

    def _judge_windows(self, sentence_outputs: Array) -> tuple[Array, Array]:
        scores, risks = self._network.judge(sentence_outputs, self._lengths)
        assert risks is not None
        counts = np.diff(self._row_starts, append=len(self._windows))
        adapted = np.flatnonzero(np.repeat([pair.is_adaptation for pair in self._pairs], counts))
        changed = sentence_outputs[adapted, list(self._network.sentence_outputs).index(CHANGED)]
        is_verbatim = [self._is_verbatim(window) for window in adapted.tolist()]
        scores[adapted], risks[adapted] = of_adaptation(np.where(is_verbatim, _UNCHANGED, changed))
        lacks_a_side = self._lacks_a_side()
        scores[lacks_a_side] = 0
        risks[lacks_a_side] = 1
        return scores, risks

    def _is_verbatim(self, window: int) -> bool:
        source, target = np.split(self._windows[window], [self._target_starts[window]])
        return np.array_equal(source, target)
