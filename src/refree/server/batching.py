"""Score the segments of many requests together."""

import threading
from collections import deque
from collections.abc import Hashable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

from refree.formats.rows import Row
from refree.model.scoring import Scorer
from refree.records import Estimate

MOST_WAITING_SEGMENTS, MOST_WAITING_BYTES, MOST_WAITING_REQUESTS = 20_000, 40_000_000, 256
_BATCH_SEGMENTS = 128


class OverloadError(Exception):
    """Too much is waiting already."""


@dataclass(eq=False)
class _Request:
    rows: Sequence[Row]
    scorer: Scorer
    size: int
    answer: "Future[list[Estimate]]" = field(default_factory=Future)
    found: dict[int, Estimate] = field(default_factory=dict)
    taken: int = 0


class Batcher:
    """Each worker takes a share of every waiting request, so a large one holds up no small one."""

    def __init__(self, workers: int) -> None:
        self._waiting = deque[_Request]()
        self._unanswered = set[_Request]()
        self._change = threading.Condition()
        self._is_open = True
        for _ in range(workers):
            threading.Thread(target=self._work, daemon=True).start()

    def submit(self, rows: Sequence[Row], scorer: Scorer, size: int) -> "Future[list[Estimate]]":
        request = _Request(rows, scorer, size)
        if not rows:
            request.answer.set_result([])
            return request.answer
        with self._change:
            self._unanswered = {one for one in self._unanswered if not one.answer.done()}
            load = [*self._unanswered, request]
            if (
                len(load) > MOST_WAITING_REQUESTS
                or sum(len(one.rows) for one in load) > MOST_WAITING_SEGMENTS
                or sum(one.size for one in load) > MOST_WAITING_BYTES
            ):
                raise OverloadError
            self._unanswered.add(request)
            self._waiting.append(request)
            self._change.notify_all()
        return request.answer

    def close(self) -> None:
        with self._change:
            self._is_open = False
            self._change.notify_all()

    def _work(self) -> None:
        while batch := self._take():
            by_options: dict[Hashable, list[tuple[_Request, range]]] = {}
            for request, places in batch:
                options = request.scorer.reading.langs, request.scorer.spans
                by_options.setdefault(options, []).append((request, places))
            for parts in by_options.values():
                self._score(parts)

    def _take(self) -> list[tuple[_Request, range]]:
        with self._change:
            self._change.wait_for(lambda: self._waiting or not self._is_open)
            count = min(len(self._waiting), _BATCH_SEGMENTS)
            batch = []
            for request in [self._waiting.popleft() for _ in range(count)]:
                end = min(request.taken + _BATCH_SEGMENTS // count, len(request.rows))
                batch.append((request, range(request.taken, end)))
                request.taken = end
                if end < len(request.rows) and not request.answer.done():
                    self._waiting.append(request)
            return batch

    def _score(self, parts: list[tuple[_Request, range]]) -> None:
        rows = [request.rows[place] for request, places in parts for place in places]
        try:
            scorer = parts[0][0].scorer
            found = iter(scorer.estimates(scorer.read(rows)))
        except Exception as error:
            # Whatever went wrong belongs to one request, and the worker must go on.
            for part in parts:
                if len(parts) > 1:
                    self._score([part])
                else:
                    with suppress(InvalidStateError):
                        part[0].answer.set_exception(error)
            return
        for request, places in parts:
            request.found.update(zip(places, found, strict=False))
            if len(request.found) == len(request.rows):
                with suppress(InvalidStateError):
                    request.answer.set_result(
                        [request.found[place] for place in range(len(request.rows))]
                    )
