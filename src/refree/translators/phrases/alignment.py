"""Align words by IBM 2 in both directions, joined by grow-diag-final-and (Koehn et al. 2003)."""

from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array, kernel
from refree._util.threads import map_in_order
from refree.errors import InputError
from refree.resources.ibm import train_lexicon
from refree.resources.index import Index
from refree.text.ragged import Ragged

MOST_WORDS = 62
"""So that a set of word positions fits in the bits of one integer."""


class Aligned(NamedTuple):
    """Pairs of sentences as token keys."""

    inputs: Ragged
    outputs: Ragged
    links: Array
    """For each output word, a bit for each input word that it is linked to."""


def align(inputs: Ragged, outputs: Ragged, threads: int | None = None) -> Aligned:
    """Pairs with an empty or a long side are left out."""
    lengths = np.array([inputs.lengths, outputs.lengths])
    usable = np.flatnonzero((lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= MOST_WORDS))
    if not len(usable):
        raise InputError(f"no corpus pair has 1 to {MOST_WORDS} tokens a side. Give it sentences.")
    inputs, outputs = inputs.take(usable), outputs.take(usable)
    sides = Index.of(inputs), Index.of(outputs)

    def best_links(pair: tuple[Index, Index]) -> Array:
        found = train_lexicon(*pair).align(pair[0].sentences, pair[1].sentences)
        return found.link.astype(np.int64)

    of_outputs, of_inputs = map_in_order(best_links, (sides, sides[::-1]), threads)
    return Aligned(inputs, outputs, _join(of_inputs, inputs.offsets, of_outputs, outputs.offsets))


@kernel
def _join(of_inputs: Array, input_offsets: Array, of_outputs: Array, offsets: Array) -> Array:
    joined = np.zeros(len(of_outputs), np.int64)
    for row in range(len(offsets) - 1):
        links = joined[offsets[row] : offsets[row + 1]]
        either = np.zeros_like(links)
        linked = 0
        for place, other in enumerate(of_inputs[input_offsets[row] : input_offsets[row + 1]]):
            if other >= 0:
                either[other] |= 1 << place
        for place, other in enumerate(of_outputs[offsets[row] : offsets[row + 1]]):
            if other >= 0:
                links[place] = either[place] & 1 << other
                either[place] |= 1 << other
                linked |= links[place]
        has_grown = True
        while has_grown:
            has_grown = False
            for place in range(len(links)):
                near = (
                    links[max(place - 1, 0)] | links[place] | links[min(place + 1, len(links) - 1)]
                )
                new = either[place] & (near | near << 1 | near >> 1) & ~links[place]
                while new:
                    bit = new & -new
                    new ^= bit
                    if not links[place] or not linked & bit:
                        links[place] |= bit
                        linked = linked | bit
                        has_grown = True
        for place in range(len(links)):
            if not links[place]:
                free = either[place] & ~linked
                links[place] = free & -free
                linked |= links[place]
    return joined
