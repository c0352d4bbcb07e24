"""Pair the cues of two subtitle files by their times."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from refree._util.arrays import Array
from refree.formats.documents.passages import Cue

# Times are in milliseconds.
_SAME_TIME = 250
_LONGEST_PAUSE_IN_SENTENCE = 1500
_LEAST_OVERLAP = 0.4
"""As a share of the shorter cue."""
_CLEARLY_BETTER = 1.2
_FRAME_RATE_RATIOS = (1, 25 / 23.976, 23.976 / 25, 25 / 24, 24 / 25, 1.001, 1 / 1.001)
_MOST_CUES_AT_ONCE = 20
_MOST_CUES_IN_SENTENCE = 4

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…♪)\]]\W{0,3}$")
_CONTINUATION = regex.compile(r"\p{Ll}")


class CueGroup(NamedTuple):
    """Cues that translate each other. One side may be empty."""

    sources: list[Cue]
    targets: list[Cue]


def align_cues(sources: Sequence[Cue], targets: Sequence[Cue]) -> list[CueGroup]:
    """Return groups in order of time, which hold every cue of both files once."""
    cues = [*sources, *_synchronised(targets, sources)]
    order = sorted(range(len(cues)), key=lambda n: cues[n].start)
    twins = dict(_twins(cues, len(sources)))
    paired = {*twins, *twins.values()}
    others = [n for n in order if n not in paired]
    neighbours = defaultdict(list)
    for one, other in [*twins.items(), *_overlapping(cues, others, len(sources))]:
        neighbours[one].append(other)
        neighbours[other].append(one)
    groups = [
        CueGroup(
            [sources[n] for n in members if n < len(sources)],
            [targets[n - len(sources)] for n in members if n >= len(sources)],
        )
        for members in _components(order, neighbours)
    ]
    return list(_whole_sentences(groups))


def _synchronised(targets: Sequence[Cue], sources: Sequence[Cue]) -> Sequence[Cue]:
    """Undo a shift of the whole translation, or a change of frame rate."""
    if not (sources and targets):
        return targets
    own = np.array([cue[:2] for cue in targets], float)
    wanted = np.sort([cue[:2] for cue in sources], axis=0)
    best, best_agreement = own, _agreement(own, wanted)
    for ratio in _FRAME_RATE_RATIOS:
        scaled = own * ratio
        first_to_first = wanted[0, 0] - scaled[0, 0]
        last_to_last = wanted[-1, 1] - scaled[-1, 1]
        for shift in (0, first_to_first, last_to_last):
            times = scaled + shift
            times += np.median(_offsets_to_nearest(times, wanted))
            agreement = _agreement(times, wanted)
            # Evenly spaced cues fit as well one cue later, and a single cue fits anywhere.
            if agreement > _CLEARLY_BETTER * best_agreement + 2:
                best, best_agreement = times, agreement
    pairs = zip(targets, best.round().astype(int).tolist(), strict=True)
    return [cue._replace(start=start, end=end) for cue, (start, end) in pairs]


def _offsets_to_nearest(times: Array, wanted: Array) -> Array:
    """Return how far each start is from the nearest wanted start, and each end from an end."""
    offsets = []
    for own, others in zip(times.T, wanted.T, strict=True):
        midpoints = (others[1:] + others[:-1]) / 2
        offsets.append(others[np.searchsorted(midpoints, own)] - own)
    return np.concatenate(offsets)


def _agreement(times: Array, wanted: Array) -> float:
    return float(np.exp(-np.abs(_offsets_to_nearest(times, wanted)) / _SAME_TIME).sum())


def _twins(cues: Sequence[Cue], first_target: int) -> Iterator[tuple[int, int]]:
    """Pair cues with the same times first, so that a long caption does not join all beneath it."""
    taken: set[int] = set()
    first_free = first_target
    for source, cue in enumerate(cues[:first_target]):
        first_free = bisect_left(cues, cue.start - _SAME_TIME, first_free, key=lambda c: c.start)
        while first_free in taken:
            first_free += 1
        distances = [
            (max(abs(other.start - cue.start), abs(other.end - cue.end)), target)
            for target, other in enumerate(
                cues[first_free : first_free + _MOST_CUES_AT_ONCE], first_free
            )
            if target not in taken
        ]
        if distances and min(distances)[0] <= _SAME_TIME:
            target = min(distances)[1]
            taken.add(target)
            yield source, target


def _overlapping(
    cues: Sequence[Cue], order: Sequence[int], first_target: int
) -> Iterator[tuple[int, int]]:
    """Link cues that overlap much, and those that overlap each other more than any other."""
    overlaps: list[tuple[int, int, int]] = []
    showing: deque[int] = deque()
    for later in order:
        start, end = cues[later][:2]
        showing = deque((n for n in showing if cues[n].end > start), _MOST_CUES_AT_ONCE)
        overlaps += (
            (min(end, cues[earlier].end) - start, earlier, later)
            for earlier in showing
            if (earlier < first_target) != (later < first_target)
        )
        showing.append(later)
    linked: set[int] = set()
    for overlap, *pair in sorted(overlaps, reverse=True):
        shorter = min(cues[n].end - cues[n].start for n in pair)
        if overlap >= _LEAST_OVERLAP * shorter or linked.isdisjoint(pair):
            linked.update(pair)
            yield pair[0], pair[1]


def _components(order: Sequence[int], neighbours: dict[int, list[int]]) -> Iterator[list[int]]:
    seen: set[int] = set()
    for first in order:
        members, waiting = [], [first]
        while waiting:
            if (member := waiting.pop()) not in seen:
                seen.add(member)
                members.append(member)
                waiting += neighbours.get(member, ())
        if members:
            yield sorted(members)


def _whole_sentences(groups: Sequence[CueGroup]) -> Iterator[CueGroup]:
    """Join the cues of one sentence, since a translation moves words between them."""
    start = 0
    for end, group in enumerate(groups, 1):
        if end < len(groups) and _runs_on(group, groups[end]):
            continue
        run = groups[start:end]
        start = end
        # Captions with no punctuation have no sentences to go by.
        if 1 < len(run) <= _MOST_CUES_IN_SENTENCE and _SENTENCE_END.search(group.sources[-1].text):
            sources = [cue for part in run for cue in part.sources]
            yield CueGroup(sources, [cue for part in run for cue in part.targets])
        else:
            yield from run


def _runs_on(group: CueGroup, following: CueGroup) -> bool:
    if not all((*group, *following)):
        return False
    return (
        following.sources[0].start - group.sources[-1].end <= _LONGEST_PAUSE_IN_SENTENCE
        and not any(_SENTENCE_END.search(side[-1].text) for side in group)
        and any(_CONTINUATION.match(side[0].text) for side in following)
    )
