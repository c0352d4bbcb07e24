"""The kernels of the common cover link parser (Seginer 2007), which learns as it parses.

A link runs from a base word to a head word, at depth 0 or 1. Each word of the lexicon has a chain
of points on each side, and each point counts the labels that its neighbours have offered. A label
is twice a word's id for that word's class, and one more for being adjacent to it.
"""

from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array, kernel

LEFT, RIGHT = 0, 1
TOP = 10
"""The labels of a point that are read."""
LEARNED, STOPPED, IN_BASE, OUT, IN = range(5)

# What is known of each word on each side, while its sentence is parsed.
REACH, NEAR_REACH, _LINKS, _LAST_HEAD, _LAST_DEPTH, _BASE, _BASE_DEPTH, _BAR, _USED = range(9)
_NONE = -1
_MOST_POINTS = 30
_EITHER_DEPTH = 3


class Points(NamedTuple):
    """Word w's first points are 2w and 2w + 1. Labels are strongest first, padded with -1."""

    totals: Array
    labels: Array
    counts: Array
    following: Array
    """The next point on the same side, or 0."""


class _Weights(NamedTuple):
    """Of the two links between a pair of words, by their base: the left word, then the right."""

    strengths: tuple[float, float]
    points: tuple[int, int]
    depth: int


@kernel
def _ratio(totals: Array, point: int, what: int) -> np.float32:
    learned = totals[point, LEARNED]
    return totals[point, what] / learned if learned else np.float32(0)


@kernel
def _match(points: Points, point: int, other: int, facing: int) -> tuple[np.float32, int]:
    """Return the best match of a point with what a word offers, and its label; none in a tie."""
    totals, labels, counts = points.totals, points.labels, points.counts
    best = np.float32(0)
    label = _NONE
    for rank in range(TOP):
        if counts[point, rank] <= totals[point, STOPPED]:
            break
        strength = counts[point, rank] / totals[point, LEARNED]
        wanted = labels[point, rank]
        if strength < best:
            break
        offer = np.float32(wanted == 2 * other + 1)
        if not offer:
            for place in range(TOP):
                if labels[facing, place] == wanted ^ 1:
                    offer = counts[facing, place] / totals[facing, LEARNED]
        strength = min(strength, offer)
        if strength > best:
            best, label = strength, wanted
        elif strength == best:
            label = _NONE
    return best, label


@kernel
def _best_match(
    points: Points, word: int, side: int, used: int, other: int
) -> tuple[np.float32, int, int, np.float32]:
    """Return the strength, label and point number of the match, and the most that any reached."""
    best = np.float32(0)
    label = _NONE
    number = _NONE
    most = np.float32(0)
    point = 2 * word + side
    for tried in range(_MOST_POINTS):
        strength, found = _match(points, point, other, 2 * other + 1 - side)
        is_free = not used >> tried & 1
        most = max(most, strength)
        if found != _NONE and (strength > best or is_free):
            best, label, number = strength, found, tried
        point = points.following[point]
        if is_free or not point:
            break
    return best, label, number, most


@kernel
def _weigh(
    points: Points, words: Array, state: Array, pair: tuple[int, int], depths: tuple[int, int]
) -> _Weights:
    """`depths` has, for each base, a bit for each depth at which it may link."""
    x, y = pair
    zero = np.float32(0)
    left = right = (zero, _NONE, _NONE, zero)
    if depths[LEFT]:
        left = _best_match(points, words[x], RIGHT, state[x, RIGHT, _USED], words[y])
    if depths[RIGHT] or not left[0]:
        right = _best_match(points, words[y], LEFT, state[y, LEFT, _USED], words[x])
    if not depths[LEFT] and not right[0]:
        left = _best_match(points, words[x], RIGHT, state[x, RIGHT, _USED], words[y])
    matches = (left, right)
    numbers = (left[2], right[2])
    strong = LEFT if left[0] > right[0] else RIGHT
    strength, label = matches[strong][:2]
    if not strength:
        return _Weights((0.0, 0.0), numbers, 0)

    # The label's own word stands in for one of the two, and its point says which way to link.
    stand_in = strong ^ (label & 1)
    point = (label & ~1) + 1 - stand_in
    totals = points.totals
    in_base, in_derived = totals[point, IN_BASE], totals[point, IN]
    trusted = IN_BASE if in_derived <= 0 and abs(in_base) >= abs(in_derived) else IN
    outward = min(_ratio(totals, point, OUT), strength)
    inward = min(_ratio(totals, point, trusted), strength)
    depth = int(outward <= 0 and in_base < 0 < in_derived)
    if outward <= 0 and inward <= 0:
        inward = matches[1 - stand_in][0]
        if outward == 0:
            outward = matches[stand_in][3]
    both = (outward, inward) if stand_in == LEFT else (inward, outward)
    rightward = float(max(both[LEFT], zero)) * (depths[LEFT] >> depth & 1)
    leftward = float(max(both[RIGHT], zero)) * (depths[RIGHT] >> depth & 1)
    return _Weights((rightward, leftward), numbers, depth)


@kernel
def _add_link(state: Array, base: int, head: int, depth: int, number: int) -> None:
    side = RIGHT if base < head else LEFT
    state[base, side, _LINKS] += 1
    state[base, side, _LAST_HEAD], state[base, side, _LAST_DEPTH] = head, depth
    state[head, 1 - side, _BASE], state[head, 1 - side, _BASE_DEPTH] = base, depth
    if number != _NONE:
        state[base, side, _USED] |= 1 << number
    if side == RIGHT:
        state[head, LEFT, _BAR] = base if depth else state[base, LEFT, _BAR]
    word = base
    reach = state[head, side, REACH]
    while word != _NONE:
        state[word, side, REACH] = reach
        if not state[word, side, _LAST_DEPTH]:
            state[word, side, NEAR_REACH] = reach
        word = state[word, LEFT, _BASE] if side == RIGHT else _NONE
    if depth:
        for word in range(state[base, LEFT, REACH], base):
            if state[word, RIGHT, _BAR] == _NONE:
                state[word, RIGHT, _BAR] = base


@kernel
def _same_depth(state: Array, head: int, side: int, base: int) -> int:
    """A link back along a path must have the depth with which that path begins."""
    sign = 1 if side == RIGHT else -1
    if sign * state[head, side, REACH] < sign * base:
        return _EITHER_DEPTH
    return 1 if sign * state[head, side, NEAR_REACH] >= sign * base else 2


@kernel
def _free_depths(state: Array, base: int, side: int, head: int) -> int:
    """Depths never fall along a side, and links that come in from there raise or bar them."""
    low, high = min(base, head), max(base, head)
    if low < state[base, side, _BAR] < high:
        return 0
    return 2 if state[base, side, _LAST_DEPTH] or low < state[base, side, _BASE] < high else 3


@kernel
def _unresolved(state: Array, word: int) -> int:
    """Return the base of a link into what a word reaches, if it does not reach the word itself."""
    base = state[state[word, LEFT, REACH], LEFT, _BASE]
    return base if base != _NONE and state[base, RIGHT, REACH] < word else _NONE


@kernel
def _point_rank(points: Points, point: int) -> float:
    """Rank a point by its live labels, and then by the count of its strongest."""
    live = 0
    while live < TOP and points.counts[point, live] > points.totals[point, STOPPED]:
        live += 1
    return live * 1e9 + points.counts[point, 0]


@kernel
def _next_link(points: Points, words: Array, state: Array, k: int) -> tuple[int, int, int, int]:
    """Return the base, head, depth and point number of the best link to add at word k, if any."""
    best = forced = (_NONE, _NONE, 0, _NONE)
    best_score = 0.0
    best_rank = -1.0
    waiting = _unresolved(state, k)
    nearest = state[k, LEFT, REACH] - 1
    x = state[k - 1, LEFT, _BASE] if state[k, LEFT, _BASE] == _NONE else _NONE
    # The one leftward candidate comes after the rightward ones that are as short or shorter.
    leftward_due = 0 <= nearest < k - 1
    while x >= max(waiting, 0) or leftward_due:
        if leftward_due and (x < nearest or x < waiting):
            base, head, side, leftward_due = k, nearest, LEFT, False
            depths = _free_depths(state, k, LEFT, head) & _same_depth(state, head, RIGHT, k)
            incoming, incoming_depth = state[k, LEFT, _BASE], state[k, LEFT, _BASE_DEPTH]
            if incoming_depth or state[head, LEFT, REACH] <= incoming <= head:
                depths &= 1 << incoming_depth
            if waiting != _NONE:
                depths &= 1 << state[k, LEFT, _LAST_DEPTH]
        else:
            base = x
            head = k
            side = RIGHT
            x = state[x, LEFT, _BASE]
            depths = _free_depths(state, base, RIGHT, k) & _same_depth(state, k, LEFT, base)
            if base > state[k, LEFT, _LAST_HEAD]:
                depths = 0
            if base == waiting:
                depths &= 1 << state[nearest + 1, LEFT, _BASE_DEPTH]
        if not depths:
            continue
        allowed = (depths, 0) if side == RIGHT else (0, depths)
        weights = _weigh(points, words, state, (min(base, head), k), allowed)
        strength, number = weights.strengths[1 - side], weights.points[1 - side]
        is_free = number == _NONE or not state[base, side, _USED] >> number & 1
        if strength > 0 and strength + 2 * is_free > best_score:
            best_score = strength + 2 * is_free
            best = (base, head, weights.depth, number)
        if waiting != _NONE and _point_rank(points, 2 * words[base] + side) > best_rank:
            best_rank = _point_rank(points, 2 * words[base] + side)
            forced = (base, head, 1 - (depths & 1), _NONE)
    return best if best_score else forced


@kernel
def _parse_word(
    points: Points, words: Array, state: Array, k: int, links: Array, count: int
) -> int:
    weights = _weigh(points, words, state, (k - 1, k), (_EITHER_DEPTH, _EITHER_DEPTH))
    direct = 0
    while True:
        if direct < 2:
            base = k - 1 + direct
            head = k - direct
            depth = weights.depth
            number = weights.points[direct]
            direct = direct + 1
            if weights.strengths[direct - 1] <= 0:
                continue
        else:
            base, head, depth, number = _next_link(points, words, state, k)
            if base == _NONE:
                return count
        _add_link(state, base, head, depth, number)
        links[count, 0], links[count, 1], links[count, 2] = base, head, depth
        count += 1


@kernel
def _begin_word(state: Array, k: int) -> None:
    for side in (LEFT, RIGHT):
        state[k, side, :] = 0
        state[k, side, REACH] = state[k, side, NEAR_REACH] = state[k, side, _LAST_HEAD] = k
        state[k, side, _BASE] = state[k, side, _BAR] = _NONE


@kernel
def _add_update(updates: Array, count: int, word: int, side: int, number: int, other: int) -> int:
    updates[count, 0], updates[count, 1] = word, side
    updates[count, 2], updates[count, 3] = number, other
    return count + 1


@kernel
def _left_updates(
    state: Array, k: int, links: Array, stop: bool, updates: Array, count: int
) -> int:
    """Point i learns from the i-th link, and the next from the first word out of reach."""
    number = 0
    for link in range(len(links)):
        if links[link, 0] == k:
            count = _add_update(updates, count, k, LEFT, number, links[link, 1])
            if not state[k, LEFT, _USED] >> number & 1:
                return count
            number += 1
    other = state[k, LEFT, REACH] - 1
    barred = stop or not _free_depths(state, k, LEFT, other)
    return _add_update(updates, count, k, LEFT, number, _NONE if barred else other)


@kernel
def _right_updates(state: Array, k: int, stop: bool, end: bool, updates: Array, count: int) -> int:
    word = k - 1
    while word != _NONE:
        linked = state[word, RIGHT, _LAST_HEAD] == k
        number = state[word, RIGHT, _LINKS] - linked
        if not number or (number < _MOST_POINTS and state[word, RIGHT, _USED] >> number - 1 & 1):
            other = _NONE if end or (stop and word == k - 1) else k
            count = _add_update(updates, count, word, RIGHT, number, other)
        word = _NONE if linked else state[word, LEFT, _BASE]
    return count


@kernel
def _rank(labels: Array, counts: Array, row: int, rank: int, label: int, count: float) -> None:
    """Put a label at a rank, and move it up past all that are no stronger."""
    while rank and counts[row, rank - 1] <= count:
        labels[row, rank], counts[row, rank] = labels[row, rank - 1], counts[row, rank - 1]
        rank -= 1
    labels[row, rank], counts[row, rank] = label, count


@kernel
def _count_label(points: Points, rest: dict[int, float], point: int, label: int, by: float) -> None:
    """`rest` has the counts of the labels that are not among a point's strongest."""
    labels, counts = points.labels, points.counts
    rank = 0
    while rank < TOP - 1 and labels[point, rank] != label:
        rank += 1
    count = counts[point, rank] + np.float32(by)
    if labels[point, rank] != label:
        count = np.float32(by)
        if labels[point, rank] != _NONE:
            if point << 32 | label in rest:
                count += np.float32(rest[point << 32 | label])
            if count < counts[point, rank]:
                rest[point << 32 | label] = float(count)
                return
            rest[point << 32 | labels[point, rank]] = counts[point, rank]
    _rank(labels, counts, point, rank, label, count)


@kernel
def _offers(points: Points, words: Array) -> tuple[Array, Array, Array]:
    """Return what each side of each word offers, and adds to a neighbour's totals."""
    totals = points.totals
    labels = np.full((2 * len(words), TOP), _NONE, np.int32)
    strengths = np.zeros(labels.shape, np.float32)
    gains = np.zeros((len(labels), IN + 1), np.float32)
    for row in range(len(labels)):
        word = words[row // 2]
        point = 2 * word + row % 2
        labels[row, 0], strengths[row, 0] = 2 * word + 1, 1
        for rank in range(TOP):
            label = points.labels[point, rank]
            if label == _NONE:
                break
            strength = points.counts[point, rank] / totals[point, LEARNED]
            if label != 2 * word and strength >= strengths[row, TOP - 1]:
                offered = label ^ 1
                # The original leaves these out of a left point, and its parses depend on that.
                for place in range(TOP * (row % 2)):
                    if points.labels[point - 1, place] == label:
                        offered = _NONE
                _rank(labels, strengths, row, TOP - 1, offered, strength)
        if points.labels[point, 0] != _NONE:
            if points.counts[point, 0] <= totals[point, STOPPED]:
                gains[row, IN_BASE] = -1
            elif points.counts[point ^ 1, 0] <= totals[point ^ 1, STOPPED]:
                gains[row, IN_BASE] = 1
        gains[row, OUT], gains[row, IN] = _ratio(totals, point, IN_BASE), _ratio(totals, point, OUT)
    return labels, strengths, gains


@kernel
def _learn(points: Points, rest: dict[int, float], size: int, words: Array, updates: Array) -> int:
    labels, strengths, gains = _offers(points, words)
    for update in range(len(updates)):
        word, side, number, other = updates[update]
        point = 2 * words[word] + side
        for _ in range(number):
            if not points.following[point]:
                points.following[point], size = size, size + 1
            point = points.following[point]
        points.totals[point, LEARNED] += 1
        if other == _NONE:
            points.totals[point, STOPPED] += 1
            continue
        row = 2 * other + 1 - side
        for rank in range(TOP):
            if labels[row, rank] != _NONE:
                _count_label(points, rest, point, labels[row, rank], strengths[row, rank])
        if not number:
            for what in (IN_BASE, OUT, IN):
                points.totals[point, what] += gains[row, what]
    return size


@kernel
def run(
    points: Points, sentences: tuple[Array, Array, Array], rest: dict[int, float] | None, size: int
) -> tuple[Array, Array, Array, int]:
    """Parse word ids and, given `rest`, learn from each sentence with `size` points in use.

    Return the links as (base, head, depth) with their sentences' offsets, each word's reaches on
    each side, and the new size. There must be room for two more points a word.
    """
    ids, offsets, stops = sentences
    links = np.empty((2 * len(ids), 3), np.int32)
    link_offsets = np.zeros_like(offsets)
    states = np.empty((len(ids), 2, _USED + 1), np.int32)
    count = 0
    for row in range(len(offsets) - 1):
        first = offsets[row]
        end = offsets[row + 1]
        words, state = ids[first:end], states[first:end]
        updates = np.empty((0 if rest is None else 4 * len(words), 4), np.int32)
        update_count = 0
        for k in range(len(words)):
            _begin_word(state, k)
            before = count
            stop = k == 0 or stops[first + k]
            if not stop:
                count = _parse_word(points, words, state, k, links, count)
            if rest is not None:
                update_count = _left_updates(
                    state, k, links[before:count], stop, updates, update_count
                )
                update_count = _right_updates(state, k, stop, False, updates, update_count)
        if rest is not None:
            update_count = _right_updates(state, len(words), True, True, updates, update_count)
            size = _learn(points, rest, size, words, updates[:update_count])
        link_offsets[row + 1] = count
    return links[:count], link_offsets, states[:, :, : NEAR_REACH + 1], size
