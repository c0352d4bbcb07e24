"""Cut a long pair into windows whose two sides translate each other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from refree._util.arrays import Array
from refree._util.threads import one_blas_thread
from refree.neural.subwords import Subwords
from refree.neural.word_table import Words

WINDOW = 200
"""The most subwords that both sides may have together."""

_SENTENCE_END = regex.compile(r"(?:\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"'“]*+(?=\s|\p{Lo})|\n)")
_CLAUSE_END = regex.compile(r"\p{Terminal_Punctuation}")
_WORD_END = regex.compile(r"\S(?=\s)")
# A bad sentence shows best alone, so a long pair is cut down to this where that is safe.
_SMALL_WINDOW = 50
_REACH, _MOST_REACH = 100, 1500
_SHARPNESS = 20
_LINK_COST = 0.3
_CHANCE_SHARE = 0.7
_DRIFT_COST = 5

_Part = tuple[Array, Array]
"""Subwords, and the pause before each."""


class Text(NamedTuple):
    """One side with its subwords."""

    text: str
    ids: Array


class Window(NamedTuple):
    source: slice
    target: slice


def windows(source: Text, target: Text, subwords: Subwords, words: Words) -> list[Window]:
    """Every subword falls in exactly one window. A side of one may be empty."""
    whole = Window(slice(0, len(source.ids)), slice(0, len(target.ids)))
    if len(source.ids) + len(target.ids) <= WINDOW:
        return [whole]
    sides = [(text.ids, _pauses(text.text, subwords)) for text in (source, target)]

    def halve(window: Window) -> Iterator[Window]:
        size = sum(part.stop - part.start for part in window)
        if size <= _SMALL_WINDOW:
            yield window
            return
        parts = [
            (ids[part], pauses[part]) for (ids, pauses), part in zip(sides, window, strict=True)
        ]
        step = -1 if len(parts[0][0]) < len(parts[1][0]) else 1
        longer, shorter = parts[::step]
        cuts = _best_cut(longer, shorter, words)[::step]
        if size <= WINDOW and not _is_clean(parts, cuts):
            yield window
            return
        middles = [part.start + cut for part, cut in zip(window, cuts, strict=True)]
        yield from halve(Window(*map(slice, (part.start for part in window), middles)))
        yield from halve(Window(*map(slice, middles, (part.stop for part in window))))

    with one_blas_thread(with_scipy=False):
        return list(halve(whole))


def cut_text(text: Text, parts: Sequence[slice], subwords: Subwords) -> list[str]:
    """Return the text of each of its windows, given their subwords."""
    if len(parts) == 1:
        return [text.text]
    starts = [*(start for start, _ in subwords.offsets(text.text)), len(text.text)]
    return [text.text[starts[part.start] : starts[part.stop]].strip() for part in parts]


def _is_clean(parts: list[_Part], cuts: tuple[int, ...]) -> bool:
    """Whether the cut is between sentences on both sides, and at a similar proportion."""
    shares = []
    for (ids, pauses), cut in zip(parts, cuts, strict=True):
        if cut == len(ids) or pauses[cut] < 1:
            return False
        shares.append(cut / len(ids))
    return abs(shares[0] - shares[1]) < 0.2


def _pauses(text: str, subwords: Subwords) -> Array:
    """How good a place to cut there is before each subword: 1 between sentences, 0 in a word."""
    ends = [end for _, end in subwords.offsets(text)]
    pauses = np.zeros(len(ends) + 1)
    for pattern, strength in ((_WORD_END, 0.1), (_CLAUSE_END, 0.4), (_SENTENCE_END, 1)):
        places = [found.end() for found in pattern.finditer(text)]
        pauses[np.searchsorted(ends, places, side="right")] = strength
    return pauses[:-1]


def _best_cut(longer: _Part, shorter: _Part, words: Words) -> tuple[int, int]:
    """Cut near the middle, at pauses, where few subwords are separated from their best matches."""
    (ids, pauses), (other_ids, other_pauses) = longer, shorter
    if len(other_ids) < 2:
        places = _middle(len(ids), len(ids) // 4)
        return int(places[pauses[places].argmax()]), len(other_ids)
    # The shorter side is searched more widely, as the two drift apart in a long text.
    own = _middle(len(ids), _REACH)
    others = _middle(len(other_ids), min(_REACH * 3 // 2 + len(other_ids) // 20, _MOST_REACH))
    links = subword_links(ids[own], other_ids[others], words)
    # Chance links would pull the cut towards an end, where there are fewer to break.
    links -= _CHANCE_SHARE * np.outer(links.sum(axis=1), links.sum(axis=0)) / (links.sum() + 1e-9)
    before = np.pad(links.cumsum(axis=0).cumsum(axis=1), (1, 0))
    broken = before[:-1, -1:] + before[-1:, :-1] - 2 * before[:-1, :-1]
    shares, other_shares = own[:, None] / len(ids), others / len(other_ids)
    drift = np.abs(shares - other_shares) * len(other_ids) / (len(other_ids) + 100)
    merits = pauses[own, None] + other_pauses[others] - _LINK_COST * broken - _DRIFT_COST * drift
    merits[np.abs(shares[:, 0] - 0.5) > 0.35] = merits[:, others == 0] = -np.inf
    cut, other_cut = np.unravel_index(merits.argmax(), merits.shape)
    return int(own[cut]), int(others[other_cut])


def subword_links(ids: Array, other_ids: Array, words: Words) -> Array:
    """Return (subword, other subword): near 1 where each is clearly the other's nearest."""
    cosines = _directions(words[ids]) @ _directions(words[other_ids]).T
    similarity = np.exp(_SHARPNESS * cosines)
    # A subword that is similar to many others, such as "the", links to none of them.
    return similarity**2 / (similarity.sum(axis=1, keepdims=True) * similarity.sum(axis=0))


def _middle(length: int, reach: int) -> Array:
    return np.arange(max(length // 2 - reach, 0), min(length // 2 + reach, length))


def _directions(vectors: Array) -> Array:
    centred = vectors - 0.9 * vectors.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)
