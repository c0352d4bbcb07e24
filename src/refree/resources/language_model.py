"""Back-off n-gram language models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree._util.arrays import Array, kernel
from refree._util.schema import Bytes, Float32Matrix, damaged_model, require
from refree._util.storage import stored
from refree.text.ngrams import NgramTable
from refree.text.ragged import Ragged
from refree.text.tokens import split_at_spaces

BEGIN, END, UNKNOWN = MARKERS = ("<s>", "</s>", "<unk>")
LOG_PROBABILITY, BACKOFF = 0, 1


def marker_keys() -> Array:
    return split_at_spaces(MARKERS).keys.values


def pack_spellings(words: Sequence[str]) -> Array:
    return np.frombuffer("\n".join(words).encode("utf-8", "surrogatepass"), np.uint8)


@dataclass(frozen=True)
class SentenceScores:
    log10: Array
    """Log probabilities, by order asked for and by sentence, the end marker included."""
    unknown_words: Array

    @property
    def log2(self) -> Array:
        return self.log10 * np.log2(10)


@stored("language-model")
@dataclass(frozen=True)
class LanguageModel:
    """The models of every order up to the table's, with ARPA's base-10 weights.

    Kneser-Ney estimates a model's highest order from raw counts and the others from continuation
    counts. `top_weights` holds each n-gram's probability, and its back-off weight as a context,
    for use at the highest order; `weights` holds them for use below it.
    """

    table: NgramTable
    spellings: Bytes
    weights: Float32Matrix
    top_weights: Float32Matrix
    backward: bool = False
    keeps_case: bool = False

    def validate(self) -> None:
        require(
            self.weights.shape == self.top_weights.shape == (len(self.table), 2),
            "a language model's weights do not fit its n-grams",
        )
        require(min(self.markers) >= 0, "a language model lacks <s>, </s> or <unk>")

    @property
    def order(self) -> int:
        return self.table.order

    def words(self) -> list[str]:
        try:
            words = self.spellings.tobytes().decode("utf-8", "surrogatepass").split("\n")
        except UnicodeDecodeError as error:
            raise damaged_model("a language model's words are not UTF-8") from error
        if len(words) != len(self.table.word_keys):
            raise damaged_model("a language model's spellings do not fit its words")
        return words

    def score(self, sentences: Ragged, orders: Sequence[int] | None = None) -> SentenceScores:
        """Score token keys under the models of the given orders, by default the highest."""
        orders = [min(order, self.order) for order in orders or [self.order]]
        known = self.table.find_words(sentences.reversed() if self.backward else sentences)
        words, offsets, unknown_words = _framed(known.values, known.offsets, *self.markers)
        ids = self.table.find(Ragged(words, offsets), max(orders)).ids
        scores = [_score(ids[:order], offsets, self.weights, self.top_weights) for order in orders]
        return SentenceScores(np.array(scores), unknown_words)

    @cached_property
    def markers(self) -> list[int]:
        """The ids of the `MARKERS`."""
        return self.table.find_words(Ragged(marker_keys(), np.array([0, 3]))).values.tolist()


@kernel
def _framed(
    words: Array, offsets: Array, begin: int, end: int, unknown: int
) -> tuple[Array, Array, Array]:
    """Add the sentence markers, replace unknown words and count them."""
    rows = len(offsets) - 1
    framed = np.empty(len(words) + 2 * rows, np.int32)
    missing = np.zeros(rows, np.int32)
    for row in range(rows):
        shift = 2 * row + 1
        framed[offsets[row] + shift - 1], framed[offsets[row + 1] + shift] = begin, end
        for at in range(offsets[row], offsets[row + 1]):
            framed[at + shift] = words[at] if words[at] >= 0 else unknown
            missing[row] += words[at] < 0
    return framed, offsets + 2 * np.arange(rows + 1), missing


@kernel
def _score(ids: Array, offsets: Array, weights: Array, top_weights: Array) -> Array:
    """A token takes its longest known n-gram's probability, and pays for each longer context.

    Each loop is free of branches, so that the processor can fetch many weights at once.
    """
    order, tokens = ids.shape
    # Ids grow with the order, so the largest is the longest.
    longest = ids[0].copy()
    lengths = np.ones(tokens, np.int32)
    for n in range(1, order):
        grams = ids[n]
        for at in range(tokens):
            longest[at] = max(longest[at], grams[at])
            lengths[at] = max(lengths[at], (n + 1) * (grams[at] >= 0))
    logs, listed = np.empty(tokens, np.float32), np.empty(tokens, np.uint32)
    for at in range(tokens):
        logs[at] = weights[np.uint32(longest[at]), LOG_PROBABILITY]
    count = np.uint64(0)
    for at in range(tokens):
        listed[count] = at
        count += np.uint64(lengths[at] == order)
    for at in listed[:count]:
        logs[at] = top_weights[np.uint32(longest[at]), LOG_PROBABILITY]
    next_logs, next_lengths = logs[1:], lengths[1:]
    for n in range(1, order):
        contexts = ids[n - 1]
        table = top_weights if n == order - 1 else weights
        count = np.uint64(0)
        for at in range(tokens - 1):
            listed[count] = at
            count += np.uint64((contexts[at] >= 0) & (next_lengths[at] <= n))
        for at in listed[:count]:
            next_logs[at] += table[np.uint32(contexts[at]), BACKOFF]
    totals = np.empty(len(offsets) - 1)
    for row in range(len(totals)):
        total = 0.0
        for log in logs[offsets[row] + 1 : offsets[row + 1]]:
            total += log
        totals[row] = total
    return totals
