"""Beam search for the best sequences of phrases, with a stack for each number of words covered."""

from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array, kernel
from refree.resources.language_model import BACKOFF, LOG_PROBABILITY, LanguageModel
from refree.translators.phrases.table import (
    BACKWARD,
    DISCONTINUOUS,
    FORWARD,
    LONGEST,
    MONOTONE,
    SWAP,
)

BEAM = 30
FINISHED = 8
MOST_JUMP = 6

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_COVERED, _START, _END, _STATE, _OPTION, _PREVIOUS = range(6)
# An option is not tried unless its estimate, plus this margin, would enter the stack.
_SLACK = 1.0


class Automaton(NamedTuple):
    """A language model that is queried word by word. A state is the id of the context's n-gram."""

    slots: Array
    """A hash table of rows (context and word, n-gram)."""
    logs: Array
    backoffs: Array
    suffixes: Array
    states: Array
    """The shortest context that behaves like each n-gram."""
    begin: int
    end: int


class Weights(NamedTuple):
    of_table: Array
    language_model: float
    distortion: float
    words: float
    phrases: float


def automaton_of(model: LanguageModel) -> Automaton:
    table = model.table
    orders = model.table.orders()
    logs, backoffs = (
        np.where(orders == order, model.top_weights[:, column], model.weights[:, column])
        * np.float32(np.log(10))
        for order, column in ((model.order, LOG_PROBABILITY), (model.order - 1, BACKOFF))
    )
    slots, suffixes, states = _link(table.prefixes, table.last_words, len(table.word_keys))
    return Automaton(slots, logs, backoffs, suffixes, states, *model.markers[:2])


@kernel
def _slot(slots: Array, context: int, word: int) -> int:
    key = context + 1 << 32 | word
    size = np.uint64(len(slots))
    slot = (np.uint64(key) * _MULTIPLIER >> np.uint64(32)) * size >> np.uint64(32)
    while slots[slot, 0] != key and slots[slot, 0]:
        slot = slot + np.uint64(1) if slot + np.uint64(1) < size else np.uint64(0)
    return np.int64(slot)  # type: ignore[return-value]


@kernel
def _link(prefixes: Array, last_words: Array, words: int) -> tuple[Array, Array, Array]:
    size = words + len(prefixes)
    slots = np.zeros((2 * len(prefixes) + 1, 2), np.int64)
    suffixes = np.full(size, -1, np.int32)
    is_context = np.zeros(size, np.bool_)
    for gram in range(words, size):
        prefix, word = int(prefixes[gram - words]), int(last_words[gram - words])
        slot = _slot(slots, prefix, word)
        is_context[prefix] = True
        shorter = int(suffixes[prefix])
        suffixes[gram] = (
            min(word, words - 1) if shorter < 0 else slots[_slot(slots, shorter, word), 1]
        )
        slots[slot, 0], slots[slot, 1] = prefix + 1 << 32 | word, gram
    states = np.arange(size).astype(np.int32)
    for gram in range(words, size):
        if not is_context[gram]:
            states[gram] = states[suffixes[gram]]
    return slots, suffixes, states


@kernel
def _after(model: Automaton, state: int, word: int) -> tuple[float, int]:
    """Return a word's log probability and the next state. -1 is no context."""
    log, gram = 0.0, word
    while state >= 0:
        slot = _slot(model.slots, state, word)
        if model.slots[slot, 0]:
            gram = model.slots[slot, 1]
            break
        log = log + model.backoffs[state]
        state = int(model.suffixes[state])
    return log + model.logs[gram], int(model.states[gram])


@kernel
def _after_option(
    model: Automaton, words: Array, option: int, copied: int, state: int
) -> tuple[float, int]:
    if option == len(words) - 1:
        return _after(model, state, copied)
    total = 0.0
    for place in range(LONGEST):
        if words[option, place] >= 0:
            log, state = _after(model, state, int(words[option, place]))
            total += log
    return total, state


@kernel
def _rank_options(
    model: Automaton, table: tuple[Array, Array], weights: Weights, ranges: Array, copies: Array
) -> tuple[Array, Array, Array, Array]:
    """Return each span's options, best first; each one's own score, and that with an estimate of
    the rest; and the best estimate for translating each run of words."""
    words, scores = table
    size = len(ranges)
    most = (ranges[:, :, 1] - ranges[:, :, 0]).max()
    options = np.full((size, LONGEST, most), -1)
    own = np.zeros(options.shape)
    estimates = np.full(options.shape, -np.inf)
    future = np.full((size + 1, size + 1), -np.inf)
    for start in range(size, -1, -1):
        future[start, start] = 0
        for extra in range(min(LONGEST, size - start)):
            first, last = ranges[start, extra]
            plain = np.full(last - first, weights.phrases)
            estimated = np.empty(last - first)
            for option in range(first, last):
                for column in range(BACKWARD):
                    plain[option - first] += weights.of_table[column] * scores[option, column]
                for place in range(LONGEST):
                    plain[option - first] += weights.words * (words[option, place] >= 0)
                log = _after_option(model, words, option, copies[start], -1)[0]
                estimated[option - first] = plain[option - first] + weights.language_model * log
            for rank, place in enumerate(np.argsort(-estimated, kind="mergesort")):
                options[start, extra, rank] = first + place
                own[start, extra, rank], estimates[start, extra, rank] = (
                    plain[place],
                    estimated[place],
                )
            for end in range(start + extra + 1, size + 1):
                through = estimates[start, extra, 0] + future[start + extra + 1, end]
                future[start, end] = max(future[start, end], through)
    return options, own, estimates, future


@kernel
def _search(
    model: Automaton, table: tuple[Array, Array], weights: Weights, ranges: Array, copies: Array
) -> tuple[Array, Array]:
    """Return the stacks, best hypothesis first, and the priorities: score plus future cost."""
    words, scores = table
    size = len(ranges)
    options, own, estimates, future = _rank_options(model, table, weights, ranges, copies)
    stacks = np.zeros((size + 1, BEAM, 6), np.int64)
    priorities = np.full((size + 1, BEAM), -np.inf)
    partial_scores = np.zeros((size + 1, BEAM))
    stacks[0, 0, _STATE], stacks[0, 0, _OPTION], priorities[0, 0] = model.begin, -1, future[0, size]
    for count in range(1, size + 1):
        stack = stacks[count]
        priority = priorities[count]
        worst = 0
        for length in range(1, min(LONGEST, count) + 1):
            for previous in range(BEAM):
                if priorities[count - length, previous] == -np.inf:
                    break
                covered, last_start, last_end, last_state, last, _ = stacks[
                    count - length, previous
                ]
                so_far = partial_scores[count - length, previous]
                first_gap = 0
                while covered >> first_gap & 1:
                    first_gap += 1
                for start in range(first_gap, min(first_gap + MOST_JUMP, size - length) + 1):
                    end = start + length
                    span = (1 << end) - (1 << start)
                    if covered & span or (start > first_gap and end - first_gap > MOST_JUMP):
                        continue
                    low, high = start, end
                    while low and not covered >> low - 1 & 1:
                        low -= 1
                    while high < size and not covered >> high & 1:
                        high += 1
                    rest = priorities[count - length, previous] - so_far - future[low, high]
                    rest += future[low, start] + future[end, high]
                    turn = MONOTONE if start == last_end else DISCONTINUOUS
                    turn = SWAP if end == last_start and last >= 0 else turn
                    before = so_far - weights.distortion * abs(start - last_end)
                    if last >= 0:
                        before += weights.of_table[FORWARD + turn] * scores[last, FORWARD + turn]
                    for rank in range(options.shape[2]):
                        if (
                            before + estimates[start, length - 1, rank] + rest + _SLACK
                            <= priority[worst]
                        ):
                            break
                        option = options[start, length - 1, rank]
                        log, state = _after_option(model, words, option, copies[start], last_state)
                        if count == size:
                            log += _after(model, state, model.end)[0]
                        score = before + own[start, length - 1, rank] + weights.language_model * log
                        score += weights.of_table[BACKWARD + turn] * scores[option, BACKWARD + turn]
                        if score + rest <= priority[worst]:
                            continue
                        place = worst
                        # Recombination: of hypotheses with the same future, keep the best.
                        for other in range(BEAM if count < size else 0):
                            is_equivalent = (
                                stack[other, _STATE] == state and stack[other, _END] == end
                            )
                            if is_equivalent and stack[other, _COVERED] == covered | span:
                                place = other
                        if score + rest > priority[place]:
                            stack[place] = covered | span, start, end, state, option, previous
                            priority[place], partial_scores[count, place] = score + rest, score
                            worst = priority.argmin()
        order = np.argsort(-priority, kind="mergesort")
        stacks[count], partial_scores[count] = stack[order], partial_scores[count][order]
        priorities[count] = priority[order]
    return stacks, priorities


@kernel
def best_derivations(
    model: Automaton,
    table: tuple[Array, Array],
    weights: Weights,
    ranges: Array,
    copies: Array,
    offsets: Array,
) -> tuple[Array, Array, Array]:
    """Return the steps (start, end, option) of up to `FINISHED` derivations of each sentence, in
    the order of the output; each one's sentence and number of steps; and each one's score."""
    steps, derivations, totals = [0][:0], [0][:0], [0.0][:0]
    for row in range(len(offsets) - 1):
        own = slice(offsets[row], offsets[row + 1])
        stacks, priorities = _search(model, table, weights, ranges[own], copies[own])
        for finished in range(FINISHED):
            if priorities[-1, finished] > -np.inf:
                path = [0][:0]
                count = len(stacks) - 1
                place = finished
                while count:
                    _, start, end, _, option, place = stacks[count, place]
                    path.extend((option, end, start))
                    count -= end - start
                steps.extend(path[::-1])
                derivations.extend((row, len(path) // 3))
                totals.append(priorities[-1, finished])
    return np.array(steps).reshape(-1, 3), np.array(derivations).reshape(-1, 2), np.array(totals)
