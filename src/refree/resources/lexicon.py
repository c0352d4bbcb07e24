"""Word translation probabilities in one direction, and what they say of sentence pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array, kernel
from refree._util.schema import Float32s, Float64s, Hashes, require
from refree._util.storage import stored
from refree.text.keytable import KeyTable
from refree.text.ragged import Ragged, in_pieces

FLOOR = 1e-7
MAX_JUMP = 30
LONGEST_UNIT = 3


class Alignment(NamedTuple):
    """What IBM 2 says of each generated token."""

    probability: Array
    strongest_link: Array
    """The highest p(t|s) of any given word."""
    entropy: Array
    """In bits, of the posterior over the given words and NULL."""
    jump: Array
    """How far the likeliest link lies from the diagonal, as a share of the sentence."""
    link: Array
    """The place of the given word that it links to, in its piece; -1 if NULL is likelier."""


@stored("lexicon")
@dataclass(frozen=True)
class Lexicon:
    """p(generated word | given word) under IBM models 1 and 2.

    Row s of `entries` lists the words that given word s generates; its last row is NULL's.
    """

    given_keys: Hashes
    generated_keys: Hashes
    entries: Ragged
    ibm1: Float32s
    ibm2: Float32s
    jumps: Float64s
    """IBM 2's weight for a link at each distance from the diagonal, -MAX_JUMP to MAX_JUMP."""
    null_share: float

    def validate(self) -> None:
        require(
            len(self.entries) == len(self.given_keys) + 1
            and self.entries.holds_ids(len(self.generated_keys))
            and len(self.entries.values) == len(self.ibm1) == len(self.ibm2)
            and len(self.jumps) == 2 * MAX_JUMP + 1,
            "a lexicon's arrays do not fit each other",
        )

    def given(self, sentences: Ragged) -> Ragged:
        """Turn token keys into ids of given words, -1 where unknown."""
        return sentences.with_values(self._vocabularies[0].find(sentences.values))

    def generated(self, sentences: Ragged) -> Ragged:
        return sentences.with_values(self._vocabularies[1].find(sentences.values))

    def translations(self, given: Ragged, *, model: int, least: float) -> Array:
        """Count each token's translations that are likelier than `least`."""
        key = (model, least)
        if key not in self._counts:
            likely = (self.ibm1 if model == 1 else self.ibm2) > least
            self._counts[key] = self._by_word(likely)
        return self._counts[key][given.values]

    def entropy(self, given: Ragged) -> Array:
        """Return the sum of -p log2 p over each token's IBM 2 translations."""
        return self._entropies[given.values]

    def unit_logs(self, given: Ragged, generated: Ragged) -> Array:
        """Return IBM 1's log2 P of each generated sentence over units of 1 to 3 words.

        Each given sentence has the same number of generated ones, which follow each other. A unit
        comes from one given unit of its size, or from NULL, and its words from that unit's words.
        """
        if len(generated) == len(given):
            return self._pair_unit_logs(given, generated)
        return self._unit_logs(given, generated)

    def align(self, given: Ragged, generated: Ragged) -> Alignment:
        given, generated, _ = in_pieces(given, generated)
        pairs = (given.values, given.offsets, generated.values, generated.offsets)
        return Alignment(*_align(self._table(self.ibm2), pairs, self.jumps, self.null_share))

    def _pair_unit_logs(self, given: Ragged, generated: Ragged) -> Array:
        given, generated, first_pieces = in_pieces(given, generated)
        return np.add.reduceat(self._unit_logs(given, generated), first_pieces, axis=1)

    def _unit_logs(self, given: Ragged, generated: Ragged) -> Array:
        pairs = (given.values, given.offsets, generated.values, generated.offsets)
        return _unit_logs(self._table(self.ibm1), pairs)

    def _table(self, probabilities: Array) -> tuple[Array, Array, Array, Array]:
        columns = np.zeros(len(self.generated_keys) + 1, np.int32)
        return self.entries.values, self.entries.offsets, probabilities, columns

    def _by_word(self, values: Array) -> Array:
        """Sum over each word's entries. Unknown words, at -1, get 0 in place of NULL's sum."""
        return np.append(self.entries.sum(values)[:-1], 0)

    @cached_property
    def _entropies(self) -> Array:
        return self._by_word(-self.ibm2 * np.log2(np.maximum(self.ibm2, FLOOR)))

    @cached_property
    def _counts(self) -> dict[tuple[int, float], Array]:
        return {}

    @cached_property
    def _vocabularies(self) -> tuple[KeyTable, KeyTable]:
        return KeyTable.of(self.given_keys), KeyTable.of(self.generated_keys)


@kernel
def _links(table: tuple[Array, Array, Array, Array], given: Array, generated: Array) -> Array:
    """Return p(generated[j] | given[i]) at [i, j], with NULL's row last."""
    words, offsets, probabilities, columns = table
    for at in range(len(generated)):
        columns[generated[at]] = at + 1
    links = np.zeros((len(given) + 1, len(generated)), np.float32)
    # Entry 0 collects the words that the sentence does not hold.
    found = np.zeros(len(generated) + 1, np.float32)
    places = columns[generated]
    for row in range(len(links)):
        word = given[row] if row < len(given) else len(offsets) - 2
        if word >= 0:
            found[:] = 0
            for at in range(np.uint64(offsets[word]), np.uint64(offsets[word + 1])):
                found[np.uint32(columns[np.uint32(words[at])])] = probabilities[at]
            for at in range(len(generated)):
                links[row, at] = found[np.uint32(places[at])]
    for word in generated:
        columns[word] = 0
    return links


@kernel
def _unit_logs(
    table: tuple[Array, Array, Array, Array], pairs: tuple[Array, Array, Array, Array]
) -> Array:
    given, given_offsets, generated, offsets = pairs
    each = (len(offsets) - 1) // max(len(given_offsets) - 1, 1)
    logs = np.zeros((LONGEST_UNIT, len(offsets) - 1))
    floor = np.float32(FLOOR)
    for row in range(len(given_offsets) - 1):
        own = given[given_offsets[row] : given_offsets[row + 1]]
        start = offsets[row * each]
        end = offsets[(row + 1) * each]
        links = _links(table, own, generated[start:end])
        width = end - start
        window, totals = np.empty(width, np.float32), np.empty(width, np.float32)
        for size in range(1, LONGEST_UNIT + 1):
            totals[:] = 0
            units = max(len(own) - size + 1, 0)
            for unit in range(units + 1):
                first, last = (unit, unit + size) if unit < units else (len(own), len(own) + 1)
                share = np.float32(1 / (last - first))
                window[:] = 0
                for word in range(first, last):
                    line = links[word]
                    for at in range(width):
                        window[at] += line[at] * share
                for at in range(width):
                    window[at] = max(window[at], floor)
                second, third = window[1:], window[2:]
                if size == 1:
                    for at in range(width):
                        totals[at] += window[at]
                elif size == 2:
                    for at in range(width - 1):
                        totals[at] += window[at] * second[at]
                else:
                    for at in range(width - 2):
                        totals[at] += window[at] * second[at] * third[at]
            for sentence in range(row * each, (row + 1) * each):
                for at in range(offsets[sentence], offsets[sentence + 1] - size + 1):
                    logs[size - 1, sentence] += np.log2(totals[at - start] / np.float32(units + 1))
    return logs


@kernel
def _align(
    table: tuple[Array, Array, Array, Array],
    pairs: tuple[Array, Array, Array, Array],
    jumps: Array,
    null_share: float,
) -> Array:
    given, given_offsets, generated, offsets = pairs
    result = np.zeros((5, len(generated)))
    for row in range(len(offsets) - 1):
        own = given[given_offsets[row] : given_offsets[row + 1]]
        links = _links(table, own, generated[offsets[row] : offsets[row + 1]])
        priors = np.empty(len(own) + 1)
        for at in range(links.shape[1]):
            diagonal = (2 * at + 1) * len(own) // (2 * links.shape[1])
            weight = 0.0
            for word in range(len(own)):
                priors[word] = jumps[min(max(word - diagonal, -MAX_JUMP), MAX_JUMP) + MAX_JUMP]
                weight += priors[word]
            total = weighted_logs = best = strongest = jump = 0.0
            link = -1
            for word in range(len(own) + 1):
                is_word = word < len(own)
                prior = priors[word] / weight * (1 - null_share) if is_word else null_share
                joint = prior * max(links[word, at], FLOOR)
                total += joint
                weighted_logs += joint * np.log2(joint)
                if is_word and links[word, at] > 0:
                    strongest = max(strongest, links[word, at])
                    if joint > best:
                        best = joint
                        jump = abs(word - diagonal) / len(own)
                        link = word
            token = offsets[row] + at
            result[0, token], result[1, token], result[3, token] = total, strongest, jump
            result[2, token] = np.log2(total) - weighted_logs / total
            result[4, token] = link if best > joint else -1
    return result
