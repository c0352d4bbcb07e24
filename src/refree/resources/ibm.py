"""Train IBM models 1 and 2 (Brown et al. 1993) by expectation maximisation.

IBM 2's alignment probability depends on a link's distance from the diagonal (Vogel et al. 1996),
which a small corpus can estimate and which covers sentences of any length.
"""

import numpy as np

from refree._util.arrays import Array, kernel, ratio
from refree.records import SIDES
from refree.resources.context import BuildContext
from refree.resources.index import Index
from refree.resources.lexicon import MAX_JUMP, Lexicon
from refree.resources.resource import Resource
from refree.text.ragged import Ragged, offsets_of

_MAX_TOKENS = 100
_LEAST_PROBABILITY = 1e-3


def train_lexicon(
    given: Index,
    generated: Index,
    partners: Array | None = None,
    *,
    iterations: tuple[int, int] = (5, 3),
) -> Lexicon:
    """Learn from sentence i of `given` beside sentence i, or `partners[i]`, of `generated`."""
    sources = given.sentences
    targets = generated.sentences if partners is None else generated.sentences.take(partners)
    lengths = np.array([sources.lengths, targets.lengths])
    usable = np.flatnonzero((lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= _MAX_TOKENS))
    null = len(given.word_keys)
    sources = sources.take(usable).padded(null)
    targets = targets.take(usable)
    starts = offsets_of(sources.lengths * targets.lengths)
    holders = sources.inverted(null + 1)
    layout = (sources.offsets, targets.offsets, starts)
    cells, words, offsets = _number_cells(
        sources.values, targets.values, layout, holders.values, holders.offsets
    )
    entries = Ragged(words, offsets)

    def maximise(counts: Array) -> Array:
        counts /= np.repeat(entries.sum(counts).astype(np.float32), entries.lengths)
        # Denormal numbers would slow every later pass many times over.
        return np.maximum(counts, 1e-20, out=counts)

    ibm1 = np.ones(len(words), np.float32)
    jumps = np.ones(2 * MAX_JUMP + 1)
    for _ in range(iterations[0]):
        ibm1 = maximise(_expect(cells, layout, ibm1, jumps, -1.0)[0])
    ibm2, null_share = ibm1, 0.08
    for _ in range(iterations[1]):
        counts, linked, offered = _expect(cells, layout, ibm2, jumps, null_share)
        ibm2 = maximise(counts)
        jumps = (linked + 0.01) / (offered + 0.01 / jumps)
        null_share = float(np.clip(1 - ratio(linked.sum(), len(targets.values)), 0.01, 0.5))
    keep = np.maximum(ibm1, ibm2) >= _LEAST_PROBABILITY
    vocabularies = given.word_keys, generated.word_keys
    return Lexicon(*vocabularies, entries.where(keep), ibm1[keep], ibm2[keep], jumps, null_share)


@kernel
def _number_cells(
    sources: Array,
    targets: Array,
    layout: tuple[Array, Array, Array],
    holders: Array,
    holder_offsets: Array,
) -> tuple[Array, Array, Array]:
    """Number the word pairs that meet, by source word, and write each link's number in `cells`.

    A pair's cells are laid out by target position, then source position.
    """
    source_offsets, target_offsets, starts = layout
    cells, words = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.int32)
    offsets = np.zeros(len(holder_offsets), np.int64)
    latest = np.full(targets.max() + 1 if len(targets) else 0, -1, np.int64)
    count = 0
    for word in range(len(offsets) - 1):
        previous = position = -1
        for row in holders[holder_offsets[word] : holder_offsets[word + 1]]:
            own = sources[source_offsets[row] : source_offsets[row + 1]]
            position = position + 1 if row == previous else 0
            while own[position] != word:
                position += 1
            previous = row
            cell = starts[row] + position
            for target in targets[target_offsets[row] : target_offsets[row + 1]]:
                if latest[target] < offsets[word]:
                    latest[target], words[count] = count, target
                    count += 1
                cells[cell] = latest[target]
                cell += len(own)
        offsets[word + 1] = count
    return cells, words[:count], offsets


@kernel
def _expect(
    cells: Array,
    layout: tuple[Array, Array, Array],
    probabilities: Array,
    jumps: Array,
    null_share: float,
) -> tuple[Array, Array, Array]:
    """Return expected counts of word pairs and of jumps, and how often each jump was on offer.

    A negative `null_share` gives NULL the same prior as any word, as IBM 1 does.
    """
    source_offsets, target_offsets, starts = layout
    counts = np.zeros(len(probabilities), np.float32)
    linked, offered = np.zeros(len(jumps)), np.zeros(len(jumps))
    joint = np.empty(_MAX_TOKENS + 1)
    jump_of = np.empty(_MAX_TOKENS + 1, np.uint32)
    for row in range(len(starts) - 1):
        width = source_offsets[row + 1] - source_offsets[row]
        height = target_offsets[row + 1] - target_offsets[row]
        for at in range(height):
            own = cells[starts[row] + at * width : starts[row] + (at + 1) * width]
            diagonal = (2 * at + 1) * (width - 1) // (2 * height)
            weight = total = 0.0
            for word in range(1, width):
                jump_of[word] = min(max(word - 1 - diagonal, -MAX_JUMP), MAX_JUMP) + MAX_JUMP
                weight += jumps[jump_of[word]]
                joint[word] = probabilities[own[word]] * jumps[jump_of[word]]
                total += joint[word]
            null_prior = 1.0 if null_share < 0 else weight * null_share / (1 - null_share)
            joint[0] = probabilities[own[0]] * null_prior
            scale = 1 / (total + joint[0])
            counts[own[0]] += joint[0] * scale
            for word in range(1, width):
                counts[own[word]] += joint[word] * scale
                linked[jump_of[word]] += joint[word] * scale
                offered[jump_of[word]] += total * scale / weight
    return counts, linked, offered


def _nearest_others(index: Index) -> Array:
    """Pair each sentence with its nearest different one: a copy would teach nothing."""
    nearest = index.nearest(index.ngrams.words, 4)
    # A sum of hashes is the same only for the same words.
    contents = np.add.reduceat(index.keys.values, index.keys.offsets[:-1])
    differs = (nearest >= 0) & (contents[nearest] != contents[:, None])
    first = differs.argmax(axis=1)
    return np.where(differs.any(axis=1), nearest[np.arange(len(nearest)), first], -1)


def _build(context: BuildContext, translations: Index, index: Index) -> Lexicon:
    one_language = index is translations
    return train_lexicon(index, translations, _nearest_others(index) if one_language else None)


RESOURCES = [
    Resource(
        f"{side}-lexicon",
        _build,
        built_from=(f"{side}-translations", f"{side}-index"),
        stored_as=Lexicon,
        describe=lambda lexicon: f"{len(lexicon.ibm1):,} word pairs",
    )
    for side in SIDES
]
