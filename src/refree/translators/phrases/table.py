"""The phrase table: every pair of short phrases that the word alignments allow, with its scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from refree._util.arrays import Array, kernel, ratio
from refree._util.schema import ArraySpec, Hashes, Int32Matrix, Int64s, require, within
from refree._util.storage import stored
from refree.resources.kneser_ney import discounts
from refree.text.keytable import KeyTable
from refree.text.ngrams import mixed_keys, pair_keys
from refree.text.ragged import Ragged, offsets_of
from refree.translators.phrases.alignment import Aligned

LONGEST = 4
MONOTONE, SWAP, DISCONTINUOUS = range(3)
SCORES = (
    "inverse_phrase",
    "inverse_lexical",
    "phrase",
    "lexical",
    *(
        f"{direction}_{orientation}"
        for direction in ("backward", "forward")
        for orientation in ("monotone", "swap", "discontinuous")
    ),
)
BACKWARD, FORWARD = 4, 7
"""Where the scores of each direction's orientations begin."""

_MOST_OPTIONS = 20
_REORDERING_PRIOR = 1.5
_LEAST_COUNT = 1e-3

_Links = Annotated[Array, ArraySpec(("uint8",), (2,))]
# A model of format 3 from a tiny corpus can give a phrase pair a score of minus infinity.
_Scores = Annotated[Array, ArraySpec(("float16",), (2,), finite=False)]


def phrase_keys(words: Ragged) -> Array:
    """Return at [n - 1, p] a key for the n words from token p on; 0 if the sentence ends first."""
    keys = np.zeros((LONGEST, len(words.values)), np.uint64)
    keys[0] = words.values
    left = np.repeat(words.lengths, words.lengths) - words.place_in_row()
    for size in range(1, LONGEST):
        keys[size] = mixed_keys(keys[size - 1], np.roll(words.values, -size)) * (left > size)
    return keys


@stored("phrase-table")
@dataclass(frozen=True)
class PhraseTable:
    """The options of each input phrase lie together. The very last one copies an unknown word."""

    keys: Hashes
    offsets: Int64s
    words: Int32Matrix
    """Each option's output, as the language model's ids padded with -1."""
    links: _Links
    """For each of those words, a bit for each input word that it is linked to."""
    scores: _Scores
    """Natural logs, in the order of `SCORES`."""

    def validate(self) -> None:
        size = len(self.words)
        options = Ragged(self.words[:-1], self.offsets)
        require(
            len(options) == len(self.keys)
            and options.lengths.all()
            and self.words.shape == self.links.shape == (size, LONGEST)
            and self.scores.shape == (size, len(SCORES))
            and within(self.words[:, 0], 0, np.inf)
            and within(self.scores, -np.inf, np.inf),
            "the phrase table's arrays do not fit each other",
        )

    @staticmethod
    def learn(aligned: Aligned, output_ids: Array) -> "PhraseTable":
        inputs, outputs, links = aligned
        starts, output_starts, traits = _extract(inputs.offsets, outputs.offsets, links)
        sizes, output_sizes, *orientations = traits.T
        sources = KeyTable()
        own = sources.add(phrase_keys(inputs)[sizes - 1, starts])
        other = KeyTable().add(phrase_keys(outputs)[output_sizes - 1, output_starts])
        pairs = KeyTable().add(pair_keys(own, other))
        counts = np.bincount(pairs).astype(np.float32)
        examples = np.empty(len(counts), np.int32)
        examples[pairs] = np.arange(len(pairs), dtype=np.int32)

        # Pairs seen once are mostly accidents of alignment, so counts are discounted.
        kept_counts = counts - discounts(counts.astype(np.int64))[np.minimum(counts, 3).astype(int)]
        # In a tiny corpus, the discount can be the whole count.
        kept_counts = np.maximum(kept_counts, _LEAST_COUNT)
        totals = [np.bincount(ids)[ids[examples]] for ids in (other, own)]
        lexical = [
            sums[first[examples] + size[examples]] - sums[first[examples]]
            for sums, first, size in zip(
                _lexical_logs(aligned), (starts, output_starts), (sizes, output_sizes), strict=True
            )
        ]
        shares = [np.log(kept_counts / total) for total in totals]
        scores = np.column_stack([shares[0], lexical[0], shares[1], lexical[1]]).astype(np.float32)

        # A long phrase that occurs once rarely occurs again.
        useful = np.flatnonzero((totals[1] > 1) | (sizes[examples] < 3))
        useful = useful[np.lexsort((-scores[useful] @ [1, 0.5, 2, 0.5], own[examples[useful]]))]
        phrases, lengths = np.unique(own[examples[useful]], return_counts=True)
        options = Ragged(useful, offsets_of(lengths))
        options = options.where(options.place_in_row() < _MOST_OPTIONS)
        chosen = options.values
        found = examples[options.values]

        columns = [scores[chosen]]
        defaults = [np.zeros(BACKWARD)]
        for seen in orientations:
            table = np.bincount(pairs * 3 + seen, minlength=3 * len(counts)).reshape(-1, 3)
            prior = (table.sum(axis=0) + 1) / (len(pairs) + 3)
            smoothed = table[chosen] + _REORDERING_PRIOR * prior
            columns.append(np.log(smoothed / smoothed.sum(axis=1, keepdims=True)))
            defaults.append(np.log(prior))
        inside = np.arange(LONGEST) < output_sizes[found, None]
        places = (output_starts[found, None] + np.arange(LONGEST)) * inside
        shifts = inputs.place_in_row()[starts[found], None]
        first_only = np.arange(LONGEST) == 0
        return PhraseTable(
            sources.keys()[phrases],
            options.offsets,
            np.vstack([np.where(inside, output_ids[places], -1), first_only - 1]).astype(np.int32),
            np.vstack([(links[places] >> shifts) * inside, first_only]).astype(np.uint8),
            np.vstack([np.hstack(columns), np.concatenate(defaults)]).astype(np.float16),
        )

    @property
    def copy(self) -> int:
        return len(self.words) - 1

    def options(self, words: Ragged) -> Array:
        """Return at [p, n - 1] the start and the end of the options for n words from token p."""
        found = self._table.find(phrase_keys(words).T.ravel()).reshape(-1, LONGEST)
        ranges = self.offsets[np.stack([found, found + 1], axis=2)] * (found >= 0)[:, :, None]
        ranges[found[:, 0] < 0, 0] = self.copy, self.copy + 1
        return ranges

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.keys)


def _lexical_logs(aligned: Aligned) -> list[Array]:
    """For the inputs and the outputs, the running sum of ln(each word's mean probability given its
    links, or given NULL). A phrase pair holds all of its words' links, so this serves every one."""
    inputs, outputs, links = aligned
    firsts = np.repeat(inputs.offsets[:-1], outputs.lengths)
    ends = _link_ends(links, firsts)
    ids = [KeyTable().add(side.values) for side in (inputs, outputs)]
    pairs = KeyTable().add(pair_keys(ids[0][ends[0]], ids[1][ends[1]]))
    counts = np.bincount(pairs)[pairs]
    sums = []
    for side, other in ((0, 1), (1, 0)):
        words = ids[side]
        given = ids[other][ends[other]]
        link_counts = np.bincount(ends[side], minlength=len(words))
        linked = np.bincount(ends[side], counts / np.bincount(given)[given], len(words))
        alone = ratio(np.bincount(words, link_counts == 0)[words], (link_counts == 0).sum())
        logs = np.log(np.where(link_counts > 0, ratio(linked, link_counts), alone))
        sums.append(np.append(0, logs.cumsum()))
    return sums


@kernel
def _link_ends(links: Array, firsts: Array) -> Array:
    """Return each link's input token and output token."""
    ends = [0][:0]
    for token, bits in enumerate(links):
        place = 0
        while bits >> place:
            if bits >> place & 1:
                ends.extend((firsts[token] + place, token))
            place += 1
    return np.array(ends).reshape(-1, 2).T


@kernel
def _orientation(links: Array, neighbour: int, adjoining: int, opposite: int, size: int) -> int:
    """Return a phrase's orientation, from the links of the output word beside it."""
    if not 0 <= neighbour < len(links):
        return DISCONTINUOUS if 0 <= adjoining < size else MONOTONE
    is_monotone = adjoining >= 0 and links[neighbour] >> adjoining & 1
    is_swap = opposite >= 0 and links[neighbour] >> opposite & 1
    if is_monotone == is_swap:
        return DISCONTINUOUS
    return MONOTONE if is_monotone else SWAP


@kernel
def _extract(input_offsets: Array, offsets: Array, all_links: Array) -> tuple[Array, Array, Array]:
    """Return each pair's first input token and output token, its two sizes and two orientations."""
    # A run of input words goes with at most this many runs of output. Unused pages cost nothing.
    most = LONGEST * (LONGEST * (LONGEST + 1) // 2) * input_offsets[-1]
    starts = np.empty((2, most), np.int32)
    traits = np.empty((most, 4), np.int8)
    count = 0
    for row in range(len(offsets) - 1):
        links = all_links[offsets[row] : offsets[row + 1]]
        size = input_offsets[row + 1] - input_offsets[row]
        for start in range(size):
            for end in range(start + 1, min(start + LONGEST, size) + 1):
                span = (1 << end) - (1 << start)
                low = len(links)
                high = 0
                for place in range(len(links)):
                    if links[place] & span:
                        low = min(low, place)
                        high = place + 1
                for first in range(max(high - LONGEST, 0), low + 1 if high else 0):
                    reached = 0
                    for last in range(first, min(first + LONGEST, len(links))):
                        reached |= links[last]
                        if last + 1 >= high and not reached & ~span:
                            starts[0, count] = input_offsets[row] + start
                            starts[1, count] = offsets[row] + first
                            traits[count, 0], traits[count, 1] = end - start, last + 1 - first
                            traits[count, 2] = _orientation(links, first - 1, start - 1, end, size)
                            traits[count, 3] = _orientation(links, last + 1, end, start - 1, size)
                            count += 1
    return starts[0, :count], starts[1, :count], traits[:count]
