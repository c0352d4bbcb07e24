"""Back-off n-gram language models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from refree.arrays import Array, kernel
from refree.storage import stored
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
    spellings: Array
    weights: Array
    top_weights: Array
    backward: bool = False
    keeps_case: bool = False

    def __post_init__(self) -> None:
        if not self.weights.shape == self.top_weights.shape == (len(self.table), 2):
            raise ValueError("a language model's weights do not fit its n-grams")

    @property
    def order(self) -> int:
        return self.table.order

    def words(self) -> list[str]:
        return self.spellings.tobytes().decode("utf-8", "surrogatepass").split("\n")

    def score(self, sentences: Ragged, orders: Sequence[int] | None = None) -> SentenceScores:
        """Score token keys under the models of the given orders, by default the highest."""
        orders = [min(order, self.order) for order in orders or [self.order]]
        known = self.table.find_words(sentences.reversed() if self.backward else sentences)
        words, offsets, unknown_words = _framed(known.values, known.offsets, *self._markers)
        ids = self.table.find(Ragged(words, offsets), max(orders)).ids
        scores = [_score(ids[:order], offsets, self.weights, self.top_weights) for order in orders]
        return SentenceScores(np.array(scores), unknown_words)

    @cached_property
    def _markers(self) -> list[int]:
        return self.table.find_words(Ragged(marker_keys(), np.array([0, 3]))).values.tolist()


@kernel
def _framed(
    words: Array, offsets: Array, begin: int, end: int, unknown: int
) -> tuple[Array, Array, Array]:
    """Add the sentence markers, replace unknown words and count them."""
    rows = len(offsets) - 1
    framed, missing = np.empty(len(words) + 2 * rows, np.int32), np.zeros(rows, np.int32)
    for row in range(rows):
        shift = 2 * row + 1
        framed[offsets[row] + shift - 1], framed[offsets[row + 1] + shift] = begin, end
        for at in range(offsets[row], offsets[row + 1]):
            framed[at + shift] = words[at] if words[at] >= 0 else unknown
            missing[row] += words[at] < 0
    return framed, offsets + 2 * np.arange(rows + 1), missing


@kernel
def _score(ids: Array, offsets: Array, weights: Array, top_weights: Array) -> Array:
    """Raise every token's estimate one order at a time.

    A token takes its n-gram's probability or else pays its context's back-off weight. Multiplying
    by 0 or 1 in place of a branch lets the processor fetch many weights at once.
    """
    order, tokens = ids.shape
    logs = np.zeros(tokens, np.float32)
    for n in range(order):
        table = top_weights if n == order - 1 else weights
        grams, contexts = ids[n], ids[max(n - 1, 0)]
        for at in range(np.uint64(1), np.uint64(tokens)):
            gram, context = grams[at], contexts[at - np.uint64(1)]
            found, backs_off = np.float32(gram >= 0), np.float32(context >= 0)
            backed_off = logs[at] + backs_off * table[np.uint32(max(context, 0)), BACKOFF]
            own = table[np.uint32(max(gram, 0)), LOG_PROBABILITY]
            logs[at] = found * own + (np.float32(1) - found) * backed_off
    totals = np.zeros(len(offsets) - 1)
    for row in range(len(totals)):
        for log in logs[offsets[row] + 1 : offsets[row + 1]]:
            totals[row] += log
    return totals
