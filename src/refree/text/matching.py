"""Compare sentences by their n-grams: one kernel counts, and each measure reads its counts."""

from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array, kernel, ratio
from refree.text.ngrams import Ngrams, NgramTable, number_together
from refree.text.ragged import Ragged

# What the kernel counts. "Own" is the sentence, "other" what it is compared with.
_OWN_TOKENS, _OWN_TYPES, _OWN_WEIGHT, _OWN_SQUARES = range(4)
_OTHER_TOKENS, _OTHER_TYPES, _OTHER_WEIGHT, _OTHER_SQUARES = range(4, 8)
_SHARED_TYPES, _SHARED_WEIGHT, _CLIPPED, _CLIPPED_WEIGHT = range(8, 12)
_FOUND_WEIGHT, _PRODUCT, _HARMONIC = range(12, 15)

# NIST's penalty halves the score of a sentence two thirds as long as its reference.
_NIST_BETA = np.log(0.5) / np.log(2 / 3) ** 2


def f1(precision: Array, recall: Array) -> Array:
    return ratio(2 * precision * recall, precision + recall)


def bleu(matches: Array, totals: Array) -> Array:
    """Return BLEU without its brevity penalty, one added to each count; axis 0 is the order."""
    return np.exp(np.log((matches + 1) / (totals + 1)).mean(axis=0)) * (totals[0] > 0)


def information(table: NgramTable, counts: Array, words: Array | int) -> Array:
    """Return NIST's weight of each n-gram: the bits that its last word adds to its prefix.

    `words` is the size of the text, which is a single word's context. One more entry, 0, follows.
    """
    contexts = np.concatenate(
        [np.broadcast_to(words, len(table.word_keys)), counts[table.prefixes], [1]]
    )
    return np.log2(np.maximum(contexts, 1) / np.append(np.maximum(counts, 1), 1)).astype(np.float32)


@dataclass(frozen=True)
class Matches:
    """Counts of shape (statistic, order, sentence, other). Measures are (sentence, other)."""

    counts: Array

    def of_orders(self, *orders: int) -> "Matches":
        return Matches(self.counts[:, [order - 1 for order in orders]])

    def recall(self, *, weighted: bool = False) -> Array:
        """The share of the sentence's n-gram types, or of their weight, that the other has."""
        if weighted:
            return ratio(self._total(_SHARED_WEIGHT), self._total(_OWN_WEIGHT))
        return ratio(self._total(_SHARED_TYPES), self._total(_OWN_TYPES))

    def precision(self, *, weighted: bool = False) -> Array:
        """The share of the other's n-gram types, or of their weight, that the sentence has."""
        if weighted:
            return ratio(self._total(_SHARED_WEIGHT), self._total(_OTHER_WEIGHT))
        return ratio(self._total(_SHARED_TYPES), self._total(_OTHER_TYPES))

    def unshared_weights(self) -> tuple[Array, Array]:
        """The weight of the types that only the sentence has, and that only the other has."""
        shared = self._total(_SHARED_WEIGHT)
        return self._total(_OWN_WEIGHT) - shared, self._total(_OTHER_WEIGHT) - shared

    def f1(self) -> Array:
        """F1 over n-gram occurrences, each matched at most once."""
        tokens = self._total(_OWN_TOKENS) + self._total(_OTHER_TOKENS)
        return ratio(2 * self._total(_CLIPPED), tokens)

    def type_dice(self) -> Array:
        return f1(self.precision(), self.recall())

    def bleu(self) -> Array:
        """Add-one BLEU of the sentence, with the other as its reference."""
        own, other = self.counts[_OWN_TOKENS], self.counts[_OTHER_TOKENS]
        brevity = np.exp(np.minimum(0, 1 - ratio(other[0], own[0])))
        return bleu(self.counts[_CLIPPED], own) * brevity * (other[0] > 0)

    def chrf(self) -> Array:
        """chrF (Popović 2015) of characters, over the orders that both sides have."""
        own, other, shared = self.counts[[_OWN_TOKENS, _OTHER_TOKENS, _CLIPPED]]
        orders = ((own > 0) & (other > 0)).sum(axis=0)
        precision, recall = (ratio(ratio(shared, n).sum(axis=0), orders) for n in (own, other))
        return ratio(5 * precision * recall, 4 * precision + recall)

    def nist(self) -> Array:
        """NIST of the sentence against the other, when the weights are `information`."""
        own, other = self.counts[_OWN_TOKENS], self.counts[_OTHER_TOKENS]
        shortness = np.clip(ratio(own[0], other[0]), 1e-9, 1)
        gain = ratio(self.counts[_CLIPPED_WEIGHT], own).sum(axis=0)
        return gain * np.exp(_NIST_BETA * np.log(shortness) ** 2)

    def weight_per_word(self) -> Array:
        """The weight of the sentence's n-grams at each place in the other, per word of it."""
        return ratio(self._total(_FOUND_WEIGHT), self.counts[_OTHER_TOKENS, 0])

    def cosine(self) -> Array:
        """Cosine of the vectors of count times weight; Dice and Jaccard use the same vectors."""
        squares = self._total(_OWN_SQUARES) * self._total(_OTHER_SQUARES)
        return ratio(self._total(_PRODUCT), np.sqrt(squares))

    def dice(self) -> Array:
        squares = self._total(_OWN_SQUARES) + self._total(_OTHER_SQUARES)
        return ratio(2 * self._total(_PRODUCT), squares)

    def jaccard(self) -> Array:
        dice = self.dice()
        return dice / (2 - dice)

    def chi_squared(self) -> Array:
        """Half the sum of (p - q)² / (p + q) over relative frequencies: 0 alike, 1 disjoint."""
        return 1 - 2 * self.counts[_HARMONIC].mean(axis=0)

    def _total(self, statistic: int) -> Array:
        return self.counts[statistic].sum(axis=0)


def compare(
    sentences: Ngrams,
    others: Ngrams,
    chosen: Array | None = None,
    *,
    weights: Array | None = None,
    pooled: bool = False,
) -> Matches:
    """Compare sentence i with each of `others[chosen[i]]`, by default with `others[i]`.

    -1 in `chosen` is an empty sentence. With `pooled`, column k compares with the first k + 1
    together. `weights` is by n-gram id, its last entry serving all ids past it.
    """
    if chosen is None:
        chosen = np.arange(len(sentences), dtype=np.int32)[:, None]
    if weights is None:
        weights = np.ones(1, np.float32)
    counts = np.zeros((_HARMONIC + 1, len(sentences.ids), *chosen.shape))
    chosen = np.ascontiguousarray(chosen, np.int32)
    _compare(
        sentences.ids,
        sentences.offsets,
        others.ids,
        others.offsets,
        chosen,
        weights,
        pooled,
        counts,
    )
    return Matches(counts)


def character_cosines(one: Ragged, other: Ragged) -> dict[int, Array]:
    """Return, by order from 2 to 6, the cosines of two sets of sentences' character n-grams."""
    own, theirs = number_together([one, other], 6)[1]
    matches = compare(own, theirs)
    return {order: matches.of_orders(order).cosine()[:, 0] for order in range(2, 7)}


@kernel
def _slot(keys: Array, mask: int, gram: int) -> int:
    slot = ((gram * 0x9E3779B1) >> 15) & mask
    while (keys[slot] != gram) & (keys[slot] >= 0):
        slot = (slot + 1) & mask
    return slot


@kernel
def _compare(
    ids: Array,
    offsets: Array,
    other_ids: Array,
    other_offsets: Array,
    chosen: Array,
    weights: Array,
    pooled: bool,
    counts: Array,
) -> None:
    # Each sentence gets a small table of its own, which stays in the processor's first cache.
    keys = own = other = own_slots = np.empty(0, np.int32)
    sums = np.zeros(len(counts))
    for row in range(len(offsets) - 1):
        tokens = offsets[row + 1] - offsets[row]
        for member in chosen[row]:
            tokens += (other_offsets[member + 1] - other_offsets[member]) * (member >= 0)
        size = 16
        while size < 4 * tokens:
            size *= 2
        if size > len(keys):
            keys, own = np.empty(size, np.int32), np.empty(size, np.int32)
            other, own_slots = np.empty(size, np.int32), np.empty(size, np.int32)
        for order in range(len(ids)):
            keys[:size], own[:size], other[:size], sums[:] = -1, 0, 0, 0
            types = 0
            for gram in ids[order, offsets[row] + order : offsets[row + 1]]:
                slot = _slot(keys, size - 1, gram)
                weight = np.float64(weights[min(gram, len(weights) - 1)])
                if own[slot] == 0:
                    keys[slot], own_slots[types] = gram, slot
                    types += 1
                    sums[_OWN_WEIGHT] += weight
                sums[_OWN_TOKENS] += 1
                sums[_OWN_SQUARES] += weight * weight * (2 * own[slot] + 1)
                own[slot] += 1
            sums[_OWN_TYPES] = types
            for column in range(chosen.shape[1]):
                member = chosen[row, column]
                end = other_offsets[member + 1]
                start = other_offsets[member] + order if member >= 0 else end
                for gram in other_ids[order, start:end]:
                    slot = _slot(keys, size - 1, gram)
                    weight = np.float64(weights[min(gram, len(weights) - 1)])
                    new = other[slot] == 0
                    shared = own[slot] > 0
                    clipped = other[slot] < own[slot]
                    sums[_OTHER_TOKENS] += 1
                    sums[_OTHER_TYPES] += new
                    sums[_OTHER_WEIGHT] += weight * new
                    sums[_OTHER_SQUARES] += weight * weight * (2 * other[slot] + 1)
                    sums[_SHARED_TYPES] += new & shared
                    sums[_SHARED_WEIGHT] += weight * (new & shared)
                    sums[_CLIPPED] += clipped
                    sums[_CLIPPED_WEIGHT] += weight * clipped
                    sums[_FOUND_WEIGHT] += weight * shared
                    sums[_PRODUCT] += weight * weight * own[slot]
                    keys[slot] = gram
                    other[slot] += 1
                sums[_HARMONIC] = 0
                if sums[_SHARED_TYPES] > 0:
                    for slot in own_slots[:types]:
                        scaled = own[slot] * sums[_OTHER_TOKENS] + other[slot] * sums[_OWN_TOKENS]
                        sums[_HARMONIC] += own[slot] * other[slot] / scaled
                for statistic in range(len(sums)):
                    counts[statistic, order, row, column] = sums[statistic]
                if not pooled:
                    other[:size] = 0
                    sums[_OTHER_TOKENS:] = 0
