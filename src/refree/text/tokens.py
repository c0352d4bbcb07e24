"""Tokenise text of any script into 64-bit keys.

A token is a run of letters and digits, a single symbol, or one character of a script that is
written without spaces (Chinese, Japanese, Thai, Lao, Khmer, Burmese), with its combining marks.
Keys are hashes of the spelling, so they need no vocabulary. Saved models hold them: changing the
hash or the rules changes the model format.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

import numpy as np
import regex

from refree._util.arrays import Array, kernel
from refree.text import characters
from refree.text.characters import DIGIT, LETTER, MARK, SPACE, SYMBOL
from refree.text.ragged import Ragged, offsets_of

_SEED = np.uint64(0xCBF29CE484222325)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_COMMA, _PERIOD = ord(","), ord(".")

# For each kind of first character, a bit for each kind that continues its token.
_WORD_TAKES = 1 << LETTER | 1 << DIGIT | 1 << MARK
# Bit 7 is no kind; it only tells a number from a word.
_NUMBER_TAKES = np.uint64(_WORD_TAKES | 1 << 7)
_TAKES = np.full(SYMBOL + 1, 1 << MARK, np.uint64)
_TAKES[[SPACE, LETTER, DIGIT]] = 0, _WORD_TAKES, _NUMBER_TAKES
_VISIBLE = np.where(np.arange(SYMBOL + 1) == SPACE, np.uint64(0), ~np.uint64(0))

_COUNTED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|\w[^\s\p{Han}\p{Hiragana}\p{Katakana}]*"
)
_DETACHED = regex.compile(r"\s[.,!?。，！？।](?:\s|$)")
_ATTACHED = regex.compile(r"\w[.,!?।](?:\s|$)|\w[。，！？]")


@dataclass(frozen=True)
class Tokens:
    """The tokens of several texts. Per-token arrays are flat, in step with `keys.values`."""

    keys: Ragged
    characters: Ragged
    """The code points of each text, as written."""
    starts: Array
    ends: Array
    """Where each token lies in `characters.values`."""

    @cached_property
    def widths(self) -> Array:
        return self.ends - self.starts

    @cached_property
    def initials(self) -> Array:
        return self.characters.values[self.starts]

    @cached_property
    def kinds(self) -> Array:
        """The kind of each token's first character."""
        return characters.character_kinds()[self.initials]

    @cached_property
    def capitalised(self) -> Array:
        return (self.kinds == LETTER) & (characters.folded_forms()[self.initials] != self.initials)

    def stems(self, length: int) -> Ragged:
        """Return keys for the first `length` characters of each token, in lower case."""
        ends = np.minimum(self.ends, self.starts + length)
        return self.keys.with_values(self._span_keys(self.starts, ends))

    def endings(self, length: int) -> Ragged:
        starts = np.maximum(self.starts, self.ends - length)
        return self.keys.with_values(self._span_keys(starts, self.ends))

    def character_keys(self, *, spaces: bool = True) -> Ragged:
        """Return a key for each character, with one space for each run of them between tokens."""
        text = self.characters
        visible = characters.character_kinds()[text.values] != SPACE
        starts = np.arange(len(visible), dtype=np.int32)
        keep = visible.copy()
        keep[self.starts[self.keys.place_in_row() > 0] - 1] |= spaces
        # A space is hashed as nothing at all, which makes every kind of space the same.
        return text.with_values(self._span_keys(starts, starts + visible)).where(keep)

    def _span_keys(self, starts: Array, ends: Array) -> Array:
        return _hash_spans(self.characters.values, starts, ends, characters.folded_forms())

    def pieces(self, start: int, end: int, most: int) -> list[slice]:
        """Split a run of tokens into pieces of at most `most`, after a symbol where possible."""
        pieces = []
        while start < end:
            stop = min(start + most, end)
            if stop < end:
                is_symbol = self.kinds[start + most // 2 : stop] == SYMBOL
                stop -= int(is_symbol[::-1].argmax())
            pieces.append(slice(start, stop))
            start = stop
        return pieces

    def among(self, words: str) -> Array:
        """Return a mask of the tokens that are among the given space-separated ones."""
        return np.isin(self.keys.values, tokenise([words]).keys.values)

    def spellings(self, tokens: Array, *, keep_case: bool = False) -> list[str]:
        points = self.characters.values
        text = characters.as_text(points if keep_case else characters.folded_forms()[points])
        spans = zip(self.starts[tokens].tolist(), self.ends[tokens].tolist(), strict=True)
        return [text[start:end] for start, end in spans]

    def fingerprints(self) -> Array:
        """Return a key for each text that ignores case, spacing and punctuation."""
        text = self.characters
        kinds = characters.character_kinds()
        return _fingerprints(text.values, text.offsets, kinds, characters.folded_forms())


def tokenise(texts: Sequence[str], *, keep_case: bool = False) -> Tokens:
    """Tokenise raw text."""
    forms = characters.exact_forms() if keep_case else characters.folded_forms()
    return _tokens([normalize("NFC", text) for text in texts], characters.character_kinds(), forms)


def looks_tokenised(texts: Sequence[str]) -> bool:
    """Tell whether punctuation is mostly separated from words by spaces."""
    text = "\n".join(texts)
    return len(_DETACHED.findall(text)) > 2 * len(_ATTACHED.findall(text))


def count_words(text: str) -> int:
    """Count as translators' tools do: between spaces, and by character in Chinese and Japanese."""
    return len(_COUNTED.findall(text))


def split_at_spaces(texts: Sequence[str]) -> Tokens:
    """Take text that is tokenised already, exactly as it is."""
    return _tokens(texts, characters.space_or_letter(), characters.exact_forms())


def _tokens(texts: Sequence[str], kinds: Array, forms: Array) -> Tokens:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    text = Ragged(characters.code_points("".join(texts)), offsets_of(lengths))
    keys, offsets, starts, ends = _split(text.values, text.offsets, kinds, forms)
    return Tokens(Ragged(keys, offsets), text, starts, ends)


@kernel
def _finish(state: np.uint64) -> np.uint64:
    # Zero means "no key" to a KeyTable.
    return ((state ^ (state >> _HALF)) * _MULTIPLIER) | np.uint64(1)


@kernel
def _split(
    text: Array, text_offsets: Array, kinds: Array, forms: Array
) -> tuple[Array, Array, Array, Array]:
    """Word lengths cannot be predicted, so every character takes the same steps, without a branch.

    Tokens are numbered from 1, and what is written for a space goes to entry 0.
    """
    keys = np.empty(len(text) + 1, np.uint64)
    starts, ends = np.empty(len(text) + 2, np.int32), np.empty(len(text) + 1, np.int32)
    offsets = np.zeros(len(text_offsets), np.int64)
    one = np.uint64(1)
    count = np.uint64(0)
    state = _SEED
    for row in range(len(text_offsets) - 1):
        end = np.uint64(text_offsets[row + 1])
        takes = np.uint64(0)
        for at in range(np.uint64(text_offsets[row]), end):
            point = text[at]
            kind = kinds[point]
            continues = (takes >> kind) & one
            if takes == _NUMBER_TAKES and point in (_COMMA, _PERIOD) and at + one < end:
                continues = np.uint64(kinds[text[at + one]] == DIGIT)
            keep = -continues
            visible = _VISIBLE[kind]
            takes = (takes & keep) | (_TAKES[kind] & ~keep)
            state = (((state & keep) | (_SEED & ~keep)) ^ forms[point]) * _MULTIPLIER
            starts[count + one] = at
            count += (one - continues) & visible
            keys[count & visible], ends[count & visible] = state, at + one
        offsets[row + 1] = count
    for token in range(one, count + one):
        keys[token] = _finish(keys[token])
    return keys[1 : count + one], offsets, starts[1 : count + one], ends[1 : count + one]


@kernel
def _hash_spans(text: Array, starts: Array, ends: Array, forms: Array) -> Array:
    keys = np.empty(len(starts), np.uint64)
    for index in range(len(keys)):
        state = _SEED
        for point in text[starts[index] : ends[index]]:
            state = (state ^ forms[point]) * _MULTIPLIER
        keys[index] = _finish(state)
    return keys


@kernel
def _fingerprints(text: Array, offsets: Array, kinds: Array, forms: Array) -> Array:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        state = _SEED
        for point in text[offsets[row] : offsets[row + 1]]:
            kind = kinds[point]
            hashed = (state ^ forms[point]) * _MULTIPLIER
            state = hashed if (kind != SPACE) & (kind != SYMBOL) else state
        hashes[row] = _finish(state)
    return hashes
