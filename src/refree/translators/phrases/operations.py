"""An aligned pair as a sequence of operations (Durrani et al. 2013).

The output is written from left to right. Each operation generates words on one side or on both,
leaves a gap in the input, or jumps to a gap or to the front.
"""

import numpy as np

from refree._util.arrays import Array, kernel
from refree.text.ngrams import mixed_keys
from refree.text.ragged import Ragged
from refree.translators.phrases.alignment import Aligned

COUNTS = ("gaps", "open_gaps", "gap_width", "deletions")

GENERATE, CONTINUE, IDENTICAL, INPUT_ONLY, OUTPUT_ONLY, GAP, FORWARD, BACK = range(8)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def operations(aligned: Aligned) -> tuple[Ragged, Array]:
    """Return a key for each operation, and the `COUNTS` of each pair."""
    kinds, contents, offsets, counts = listed_operations(aligned)
    return Ragged(mixed_keys(kinds.astype(np.uint64), contents), offsets), counts


def listed_operations(aligned: Aligned) -> tuple[Array, Array, Array, Array]:
    """Return the operations' kinds and contents, each pair's first operation, and its counts."""
    inputs, outputs, links = aligned
    return _operations(inputs.values, inputs.offsets, outputs.values, outputs.offsets, links)


@kernel
def _gaps_between(covered: int, start: int, front: int) -> int:
    """Count the runs of uncovered words that end between a place and the front."""
    count = 0
    for place in range(start, front):
        count += ~covered >> place & covered >> place + 1 & 1
    return count


@kernel
def _move(steps: list[tuple[int, np.uint64]], covered: int, at: int, front: int, to: int) -> int:
    """Add the operations that lead from one place to another, and count the gaps they open."""
    nothing = np.uint64(0)
    gaps = 0
    if to != at and at < front:
        if not covered >> at & 1:
            steps.append((GAP, nothing))
            gaps += 1
        if to >= front or (to > at and covered >> at & (1 << to - at) - 1):
            steps.append((FORWARD, nothing))
            at = front
        elif to > at:
            return gaps
    if to < at:
        steps.append((BACK, np.uint64(_gaps_between(covered, to, front))))
        at = to if to == 0 or covered >> to - 1 & 1 else to - 1
    if to > at:
        steps.append((GAP, nothing))
        gaps += 1
    return gaps


@kernel
def _operations(
    all_inputs: Array, input_offsets: Array, all_outputs: Array, offsets: Array, all_links: Array
) -> tuple[Array, Array, Array, Array]:
    steps = [(GAP, np.uint64(0))][:0]
    ends = np.zeros(len(offsets), np.int64)
    counts = np.zeros((len(offsets) - 1, 4))
    for row in range(len(offsets) - 1):
        inputs = all_inputs[input_offsets[row] : input_offsets[row + 1]]
        own = slice(offsets[row], offsets[row + 1])
        outputs, links = all_outputs[own], all_links[own]
        linked = covered = at = front = word = waiting = 0
        for bits in links:
            linked |= bits
        step = GAP, np.uint64(0)
        while True:
            while at < len(inputs) and not (linked | covered) >> at & 1:
                steps.append((INPUT_ONLY, inputs[at]))
                covered, at, front = covered | 1 << at, at + 1, max(front, at + 1)
                counts[row, 3] += 1
            if not waiting:
                if word == len(outputs):
                    break
                waiting = links[word] & ~covered
                content = outputs[word]
                first = word
                word += 1
                if not waiting:
                    steps.append((OUTPUT_ONLY, content))
                    continue
                while word < len(outputs) and links[word] & waiting:
                    waiting |= links[word] & ~covered
                    content = content * _MULTIPLIER + outputs[word]
                    word = word + 1
                is_same = word == first + 1
                for place in range(len(inputs)):
                    if waiting >> place & 1:
                        content = content * _MULTIPLIER + inputs[place]
                        is_same = is_same and inputs[place] == outputs[first]
                step = (IDENTICAL, np.uint64(0)) if is_same else (GENERATE, content)
            to = 0
            while not waiting >> to & 1:
                to += 1
            counts[row, 0] += _move(steps, covered, at, front, to)
            steps.append(step)
            step = (CONTINUE, np.uint64(0))
            waiting = waiting ^ 1 << to
            covered = covered | 1 << to
            at = to + 1
            front = max(front, to + 1)
            first_gap = 0
            while covered >> first_gap & 1:
                first_gap += 1
            counts[row, 1] += _gaps_between(covered, 0, front)
            counts[row, 2] += max(to - first_gap, 0)
        ends[row + 1] = len(steps)
    kinds, contents = np.empty(len(steps), np.int8), np.empty(len(steps), np.uint64)
    for place, step in enumerate(steps):
        kinds[place], contents[place] = step
    return kinds, contents, ends, counts
