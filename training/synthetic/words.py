"""Words: where they lie, which are similar, and which could stand in a given context."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import regex

from refree._util.arrays import Array
from refree.neural.subwords import Subwords
from training.examples import Span

WORD = regex.compile(
    r"\p{Han}|\p{Hiragana}+|\d+|[[\p{L}\p{M}\u200d]--[\p{Han}\p{Hiragana}]]+(?:['’]\p{Latin}+)?",
    regex.V1,
)

_LEAST_ALIGNED_COSINE = 0.18
_FUNCTION_WORDS = 100
_MOST_COMPARED = 400
# The nearest words are often synonyms.
_MOST_REPLACEMENT_COSINE = 0.33
_REPLACEMENTS = 6


def word_spans(text: str) -> list[Span]:
    return [word.span() for word in WORD.finditer(text)]


class WordVectors:
    """An encoder's input embeddings, which are similar across languages."""

    def __init__(self, subwords: Subwords, table: Array) -> None:
        self._subwords, self._table = subwords, table
        self._mean = table[::100].mean(axis=0)
        self._of_word: dict[str, Array | None] = {}

    def of_word(self, word: str) -> Array | None:
        """Return the unit vector of a word that is one subword."""
        if word not in self._of_word:
            ids = self._subwords.ids(word)
            self._of_word[word] = self._units(ids)[0] if len(ids) == 1 else None
        return self._of_word[word]

    def counterpart(self, text: str, span: Span, translation: str) -> list[Span] | None:
        """Return the stretch of a translation that renders a span, or None if that is unclear."""
        ours, theirs = self._subwords.ids(text), self._subwords.ids(translation)
        if not len(ours) or not len(theirs):
            return None
        cosines = self._units(ours) @ self._units(theirs).T
        best_of_theirs = cosines.argmax(axis=0)
        their_offsets = self._subwords.offsets(translation)
        inside, outside = [], []
        for index, (start, end) in enumerate(self._subwords.offsets(text)):
            best = cosines[index].argmax()
            if best_of_theirs[best] == index and cosines[index, best] > _LEAST_ALIGNED_COSINE:
                is_inside = start < span[1] and end > span[0]
                (inside if is_inside else outside).append(their_offsets[best])
        words = [
            (start, end)
            for start, end in word_spans(translation)
            if any(start < last and end > first for first, last in inside)
        ]
        if not words:
            return None
        start, end = words[0][0], words[-1][1]
        return None if any(start <= first < end for first, _ in outside) else [(start, end)]

    def _units(self, ids: Array) -> Array:
        centred = self._table[ids] - self._mean
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)


class Vocabulary:
    """One language's words and bigrams: a cheap stand-in for a masked language model."""

    def __init__(self, sentences: Iterable[str], vectors: WordVectors) -> None:
        self._vectors = vectors
        self.counts: Counter[str] = Counter()
        self.after: dict[str, set[str]] = defaultdict(set)
        self.before: dict[str, set[str]] = defaultdict(set)
        for sentence in sentences:
            words = WORD.findall(sentence)
            self.counts.update(words)
            for first, second in pairwise(["", *words, ""]):
                self.after[first].add(second)
                self.before[second].add(first)
        commonest = self.counts.most_common(_FUNCTION_WORDS)
        self.function_words = {word.lower() for word, _ in commonest}

    def is_content(self, word: str) -> bool:
        return len(word) > 2 and word.isalpha() and word.lower() not in self.function_words

    def replacements(self, previous: str, word: str, following: str) -> list[str]:
        """Return words of a related but different meaning that were seen beside both neighbours."""
        vector = self._vectors.of_word(word)
        if vector is None:
            return []
        fitting = sorted(self.after[previous] & self.before[following])
        cosines = {}
        for other in fitting[:: len(fitting) // _MOST_COMPARED + 1]:
            # Words that begin alike are mostly forms of one word.
            is_another = other[:3].lower() != word[:3].lower()
            if is_another and other.istitle() == word.istitle() and self.is_content(other):
                other_vector = self._vectors.of_word(other)
                if other_vector is not None:
                    cosines[other] = float(other_vector @ vector)
        related = [other for other in cosines if 0.1 < cosines[other] < _MOST_REPLACEMENT_COSINE]
        return sorted(related, key=cosines.__getitem__)[-_REPLACEMENTS:]
