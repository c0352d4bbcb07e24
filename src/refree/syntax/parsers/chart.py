"""Find the most probable tree of a grammar, exactly, by the CKY algorithm.

The rules' right sides share a prefix tree. Its states are sorted by their last symbol, so that
extending all of them over one constituent is a single pass over neighbouring numbers.
"""

from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array, kernel
from refree.text.ragged import Ragged

ROOT = 0
_NEVER = np.float32(-np.inf)
# What each loose piece costs when the grammar has no tree for a sentence.
_PIECE_COST = 10.0


class Tables(NamedTuple):
    """Phrases are the first symbols and tags the rest. Each symbol is also a state."""

    phrases: int
    before: Array
    """Each state without its last symbol."""
    state_offsets: Array
    """Where the longer states that end in each symbol begin."""
    rule_offsets: Array
    """Likewise for rules. Those of one symbol come after all others."""
    rule_states: Array
    lefts: Array
    log_probabilities: Array
    rights: Array
    right_offsets: Array


def tables_of(phrases: int, symbols: int, lefts: Array, rights: Ragged, logs: Array) -> Tables:
    sides = [tuple(rights[rule].tolist()) for rule in range(len(rights))]
    prefixes = {side[:end] for side in sides for end in range(2, len(side) + 1)}
    longer = sorted(prefixes, key=lambda prefix: (prefix[-1], prefix))
    states = [(symbol,) for symbol in range(symbols)] + longer
    numbers = {state: number for number, state in enumerate(states)}
    rule_states = np.array([numbers[side] for side in sides], np.uint32)
    order = np.lexsort((rule_states, rule_states < symbols))
    lasts = np.where(rights.lengths > 1, rights.values[rights.offsets[1:] - 1], symbols)[order]
    rights = rights.take(order)
    return Tables(
        phrases,
        np.array([numbers.get(state[:-1], 0) for state in states], np.uint32),
        symbols + np.searchsorted([state[-1] for state in longer], np.arange(symbols + 1)),
        np.searchsorted(lasts, np.arange(symbols + 2)),
        rule_states[order],
        lefts[order].astype(np.uint32),
        logs[order].astype(np.float32),
        rights.values,
        rights.offsets,
    )


@kernel
def _fill(tables: Tables, words: Array) -> tuple[Array, Array]:
    """Return the best log probability of each phrase over each span, and the rule that gives it."""
    phrases, before, state_offsets, rule_offsets, rule_states, lefts, logs = tables[:7]
    size = len(words)
    symbols = phrases + words.shape[1]
    chart = np.full((size, size + 1, phrases), _NEVER)
    best_rules = np.zeros(chart.shape, np.int32)
    # For each end of the current start: the states that a phrase could extend, in its order.
    waiting = np.empty((size, state_offsets[phrases]), np.float32)
    states, shorter = np.empty(len(before), np.float32), np.empty(len(before), np.float32)
    for start in range(size - 1, -1, -1):
        for end in range(start + 1, size + 1):
            states, shorter = shorter, states
            states[:] = _NEVER
            rules = best_rules[start, end]
            if end == start + 1:
                states[phrases:symbols] = words[start]
            for symbol in range(1, symbols if end > start + 1 else 0):
                low = np.uint64(state_offsets[symbol])
                high = np.uint64(state_offsets[symbol + 1])
                if symbol < phrases:
                    for middle in range(start + 1, end):
                        last = chart[middle, end, symbol]
                        if last > _NEVER:
                            for state in range(low, high):
                                value = waiting[np.uint64(middle), state] + last
                                states[state] = value if value > states[state] else states[state]
                else:
                    last = words[end - 1, symbol - phrases]
                    if last == _NEVER:
                        continue
                    for state in range(low, high):
                        states[state] = shorter[before[state]] + last
                for rule in range(
                    np.uint64(rule_offsets[symbol]), np.uint64(rule_offsets[symbol + 1])
                ):
                    value = states[rule_states[rule]] + logs[rule]
                    if value > states[lefts[rule]]:
                        states[lefts[rule]], rules[lefts[rule]] = value, rule
            changed = True
            while changed:
                changed = False
                for rule in range(np.uint64(rule_offsets[symbols]), np.uint64(len(logs))):
                    value = states[rule_states[rule]] + logs[rule]
                    if value > states[lefts[rule]]:
                        states[lefts[rule]], rules[lefts[rule]] = value, rule
                        changed = True
            chart[start, end] = states[:phrases]
            if end < size:
                for state in range(np.uint64(symbols), np.uint64(waiting.shape[1])):
                    waiting[np.uint64(end), state] = states[before[state]]
    return chart, best_rules


@kernel
def _inside(chart: Array, words: Array, symbol: int, start: int, end: int) -> np.float32:
    if symbol < chart.shape[2]:
        return chart[start, end, symbol]
    return words[start, symbol - chart.shape[2]] if end == start + 1 else _NEVER


@kernel
def _children(chart: Array, words: Array, right: Array, start: int, end: int) -> Array:
    """Return where each symbol of a rule begins. Finding that again is cheaper than keeping it."""
    best = np.full((len(right) + 1, end + 1), _NEVER)
    starts = np.zeros(best.shape, np.int32)
    best[0, start] = 0
    for child in range(len(right)):
        for middle in range(start, end):
            if best[child, middle] > _NEVER:
                for stop in range(middle + 1, end + 1):
                    value = best[child, middle] + _inside(chart, words, right[child], middle, stop)
                    if value > best[child + 1, stop]:
                        best[child + 1, stop], starts[child + 1, stop] = value, middle
    found = np.full(len(right) + 1, end)
    for child in range(len(right), 0, -1):
        found[child - 1] = starts[child, found[child]]
    return found


@kernel
def _cover(chart: Array, words: Array) -> tuple[list[tuple[int, int, int]], float]:
    """Return the best run of loose phrases and words, from right to left."""
    best = np.full(len(words) + 1, -np.inf)
    pieces = np.zeros((len(best), 2), np.int64)
    best[0] = 0
    for end in range(1, len(best)):
        for start in range(end):
            # Only a single word can be covered by a tag.
            tags = words.shape[1] if end == start + 1 else 0
            for symbol in range(1, chart.shape[2] + tags):
                value = best[start] + _inside(chart, words, symbol, start, end) - _PIECE_COST
                if value > best[end]:
                    best[end], pieces[end, 0], pieces[end, 1] = value, symbol, start
    found = []
    end = len(words)
    while end:
        found.append((pieces[end, 0], pieces[end, 1], end))
        end = pieces[end, 1]
    return found, best[-1]


@kernel
def best_tree(tables: Tables, words: Array, tags: Array) -> tuple[Array, float, bool]:
    """Set `tags`, given the words' log probabilities by tag.

    Return the brackets under the root as (label, start, end), the log probability, and whether it
    is a tree of the grammar.
    """
    chart, best_rules = _fill(tables, words)
    total = float(chart[0, len(words), ROOT])
    is_whole = total > -np.inf
    pending = [(ROOT, 0, len(words))]
    brackets = [0][:0]
    if not is_whole:
        pending, total = _cover(chart, words)
    while pending:
        symbol, start, end = pending.pop()
        if symbol >= tables.phrases:
            tags[start] = symbol
            continue
        if symbol != ROOT:
            brackets.extend((symbol, start, end))
        rule = best_rules[start, end, symbol]
        right = tables.rights[tables.right_offsets[rule] : tables.right_offsets[rule + 1]]
        bounds = _children(chart, words, right, start, end)
        for child in range(len(right) - 1, -1, -1):
            pending.append((int(right[child]), bounds[child], bounds[child + 1]))
    return np.array(brackets).reshape(-1, 3), total, is_whole
