"""One side of the interpretants: n-gram statistics and nearest-sentence retrieval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array, kernel, ratio
from refree._util.schema import Hashes, require
from refree._util.storage import stored
from refree.records import OTHER_SIDE, Side
from refree.resources.context import BuildContext
from refree.resources.interpretants import ALIGNED
from refree.resources.resource import Resource
from refree.text.matching import information
from refree.text.ngrams import Ngrams, NgramTable, occurrence_numbers
from refree.text.ragged import Ragged
from refree.text.tokens import tokenise

ORDER = 4

# A word proposes only the sentences in which it weighs most, so a search costs the same in a
# corpus of any size. The best candidates are then scored exactly.
_POSTINGS = 1000
_CANDIDATES = 100


@stored("index")
@dataclass(frozen=True)
class Index:
    """Sentences as word ids. Everything else is derived from them on first use.

    Arrays by n-gram id have one more entry, which stands for every unseen n-gram.
    """

    word_keys: Hashes
    sentences: Ragged

    def validate(self) -> None:
        # The words are numbered again on first use, and must come to the same number.
        size = len(self.word_keys)
        require(
            self.sentences.holds_ids(size)
            and np.bincount(self.sentences.values, minlength=size).all()
            and self.word_keys.all()
            and np.diff(np.sort(self.word_keys)).all(),
            "an index's sentences do not fit its words",
        )

    @staticmethod
    def of(sentences: Ragged) -> "Index":
        table, grams = NgramTable.build(sentences, 1)
        return Index(table.word_keys, grams.words)

    def __len__(self) -> int:
        return len(self.sentences)

    def describe(self) -> str:
        return f"{len(self):,} sentences, {self.words:,} tokens"

    @property
    def words(self) -> int:
        return len(self.sentences.values)

    @property
    def table(self) -> NgramTable:
        return self._numbered[0]

    @property
    def ngrams(self) -> Ngrams:
        return self._numbered[1]

    @cached_property
    def keys(self) -> Ragged:
        return self.sentences.with_values(self.word_keys[self.sentences.values])

    @cached_property
    def counts(self) -> Array:
        return self.ngrams.counts(len(self.table) + 1)

    @cached_property
    def idf(self) -> Array:
        """ln((1 + sentences) / (1/2 + sentences that hold the n-gram))."""
        holding = np.zeros(len(self.counts), np.float32)
        for order in range(1, ORDER + 1):
            np.add.at(holding, self.ngrams.types(order).values, np.float32(1))
        return np.log((len(self) + 1) / (holding + 0.5))

    @cached_property
    def information(self) -> Array:
        return information(self.table, self.counts[:-1], self.words)

    @cached_property
    def decay_values(self) -> Array:
        """What each n-gram is worth to FDA5 at its defaults, before any decay."""
        rarity = np.log(self.words / np.maximum(self.counts, 1), dtype=np.float32)
        return rarity * np.append(self.table.orders(), np.int8(1))

    @cached_property
    def quartile_bounds(self) -> Array:
        """For each order, the counts that end the first three quartiles of n-grams seen thrice."""
        bounds = np.full((ORDER, 3), 2)
        for order in range(1, ORDER + 1):
            counts = self.counts[self.table.ids_of_order(order)]
            if (counts > 2).any():
                shares = [0.25, 0.5, 0.75]
                bounds[order - 1] = np.quantile(counts[counts > 2], shares, method="inverted_cdf")
        return bounds

    def quartile_shares(self, sentences: Ragged, order: int) -> Array:
        """Return the shares of each sentence's n-grams in the four quartiles, rarest first."""
        counts = self.counts[self.table.find(self.table.find_words(sentences), order).ids[-1]]
        quartiles = np.searchsorted(self.quartile_bounds[order - 1], counts)
        found = [sentences.sum((quartiles == quartile) & (counts > 0)) for quartile in range(4)]
        return ratio(found, np.maximum(sentences.lengths - order + 1, 0))

    def nearest(self, words: Ragged, count: int) -> Array:
        """Return the sentences nearest by tf-idf cosine over words, best first, padded with -1.

        `words` has ids from `table.number`. A sentence that shares no word is never returned.
        """
        vectors, postings, strengths, lengths = self._search
        return _nearest(
            (words.values, words.offsets, self.idf),
            (postings.values, postings.offsets, strengths),
            (vectors.values, vectors.offsets, lengths),
            count,
        )

    @cached_property
    def _numbered(self) -> tuple[NgramTable, Ngrams]:
        return NgramTable.build(self.keys, ORDER)

    @cached_property
    def _search(self) -> tuple[Ragged, Ragged, Array, Array]:
        words = self.ngrams.words
        weights = self.idf[words.values]
        repeats = occurrence_numbers(words)
        lengths = np.sqrt(words.sum(weights**2 * (2 * repeats - 1)))
        # A word weighs most in the shortest vectors.
        by_length = np.argsort(lengths, kind="stable")
        postings = words.take(by_length).inverted(len(self.word_keys))
        postings = postings.where(postings.place_in_row() < _POSTINGS)
        postings = postings.with_values(by_length[postings.values].astype(np.int32))
        strengths = self.idf[postings.row_of_each_value()] / lengths[postings.values]
        return words, postings, strengths.astype(np.float32), lengths


@kernel
def _keep_best(rows: Array, scores: Array, row: np.int64, score: float) -> None:
    """Insert into a list sorted by falling score, in which the last entry gives way."""
    at = len(rows) - 1
    while at > 0 and scores[at - 1] < score:
        rows[at], scores[at] = rows[at - 1], scores[at - 1]
        at -= 1
    rows[at], scores[at] = row, score


@kernel
def _nearest(
    queries: tuple[Array, Array, Array],
    postings: tuple[Array, Array, Array],
    sentences: tuple[Array, Array, Array],
    count: int,
) -> Array:
    words, offsets, idf = queries
    holders, holder_offsets, strengths = postings
    sentence_words, sentence_offsets, lengths = sentences
    vocabulary = len(holder_offsets) - 1
    nearest = np.full((len(offsets) - 1, count), -1, np.int32)
    query = np.zeros(vocabulary, np.float32)
    partial = np.zeros(len(lengths), np.float32)
    touched = np.empty(len(lengths) + 1, np.uint32)
    terms = np.empty(vocabulary, np.int32)
    candidates = np.empty(_CANDIDATES, np.int32)
    estimates = np.empty(_CANDIDATES)
    cosines = np.empty(count)
    for row in range(len(nearest)):
        term_count = 0
        touched_count = np.uint64(0)
        for word in words[offsets[row] : offsets[row + 1]]:
            if word < vocabulary:
                if query[word] == 0:
                    terms[term_count] = word
                    term_count += 1
                query[word] += idf[word]
        # Rare words first: the best candidates then come early, and few others displace them.
        for word in terms[np.argsort(-query[terms[:term_count]], kind="mergesort")]:
            weight = query[word]
            for at in range(np.uint64(holder_offsets[word]), np.uint64(holder_offsets[word + 1])):
                holder = np.uint32(holders[at])
                touched[touched_count] = holder
                touched_count += np.uint64(partial[holder] == 0)
                partial[holder] += weight * strengths[at]
            query[word] *= idf[word]
        candidates[:], estimates[:], cosines[:] = -1, 0, 0
        for holder in touched[:touched_count]:
            if partial[holder] > estimates[-1]:
                _keep_best(candidates, estimates, np.int64(holder), np.float64(partial[holder]))
            partial[holder] = 0
        for candidate in candidates:
            if candidate >= 0:
                product = 0.0
                for at in range(sentence_offsets[candidate], sentence_offsets[candidate + 1]):
                    product += query[np.uint32(sentence_words[at])]
                if product / lengths[candidate] > cosines[-1]:
                    _keep_best(
                        nearest[row], cosines, np.int64(candidate), product / lengths[candidate]
                    )
        for word in terms[:term_count]:
            query[word] = 0
    return nearest


def _build(context: BuildContext, sentences: list[str]) -> Index:
    return Index.of(tokenise(sentences).keys)


def _declare(side: Side) -> list[Resource]:
    return [
        Resource(
            f"{side}-index",
            _build,
            built_from=(f"{side}-text",),
            stored_as=Index,
            describe=Index.describe,
            sentences=lambda index: index,
        ),
        # The other side's index, whose sentence i translates this side's sentence i.
        Resource(
            f"{side}-translations",
            lambda context, aligned, index: index,
            built_from=(ALIGNED, f"{OTHER_SIDE[side]}-index"),
            stored_as=Index,
            describe=Index.describe,
            sentences=lambda index: index,
        ),
    ]


RESOURCES = [*_declare("source"), *_declare("target")]
