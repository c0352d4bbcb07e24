"""The words of a parse: how they are cut from raw text, escaped, compared and described."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from unicodedata import normalize

import numpy as np
import regex

from refree._util.arrays import Array
from refree.text import characters
from refree.text.characters import DIGIT, LETTER
from refree.text.ngrams import mixed_keys
from refree.text.ragged import Ragged, offsets_of
from refree.text.tokens import Tokens, looks_tokenised, split_at_spaces, tokenise

EDGE = np.uint64(2**63 + 3)
"""The key of what lies beyond a sentence."""

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES = _BRACKETS | {k.lower(): v for k, v in _BRACKETS.items()} | {"\\/": "/", "\\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
_QUOTES = str.maketrans(dict.fromkeys("`‘’", "'") | dict.fromkeys('"“”„', "''"))
_UNSEEN = regex.compile(r"[\s\p{Cf}]+")

_CLITIC = r"(?:n['’]t|['’](?:s|m|d|ll|re|ve))(?!\w)"
_WORD = regex.compile(
    rf"""{_CLITIC}|``|''|\.\.+|--+|-[LR][RSC]B-
    |(?:https?://|www\.)[^\s()]*[\w/]
    |\w(?:(?!{_CLITIC})\w|(?!{_CLITIC})[-./&@'’](?=\w)|(?<=\d)[,:](?=\d))*
        (?:\.(?=[,;:]|\ +[^\s\p{{Pe}}\p{{Pf}}"']))?
    |\S""",
    regex.VERBOSE | regex.IGNORECASE,
)


def split_words(text: str) -> str:
    """Set punctuation and English clitics off by spaces, much as treebanks do."""
    return " ".join(_WORD.findall(text))


def set_off(sentences: Sequence[str]) -> list[str]:
    """Split the words of each sentence whose punctuation does not stand apart already."""
    return [text if looks_tokenised([text]) else split_words(text) for text in sentences]


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPES[found[0]], text)


def escape(text: str) -> str:
    return text.replace("(", "-LRB-").replace(")", "-RRB-")


@lru_cache(1 << 14)
def comparable(word: str) -> str:
    """Return what stays of a word under the changes that parsers make to their input."""
    return _UNSEEN.sub("", unescape(normalize("NFC", word))).translate(_QUOTES).casefold()


def keys_of(names: Sequence[str]) -> Array:
    """Return a key for each label, the same in every batch."""
    return split_at_spaces([":" + "_".join(name.split()) for name in names]).keys.values


@dataclass(frozen=True)
class Words:
    """Sentences whose words are set off by ASCII spaces. Arrays have an entry for each word."""

    sentences: Sequence[str]

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def tokens(self) -> Tokens:
        return split_at_spaces(self.sentences)

    @property
    def keys(self) -> Ragged:
        return self.tokens.keys

    @cached_property
    def lowered(self) -> Array:
        return self.tokens.stems(1000).values

    def fingerprints(self) -> Array:
        return tokenise(self.sentences).fingerprints()

    def ending(self, length: int) -> Array:
        return self.tokens.endings(length).values

    @cached_property
    def spellings(self) -> list[str]:
        return self.tokens.spellings(np.arange(len(self.keys.values)), keep_case=True)

    @cached_property
    def shapes(self) -> Array:
        """Keys of each word's kind of character, capitals, digits and hyphens, in any script."""
        tokens, points = self.tokens, self.tokens.characters.values
        kinds = characters.character_kinds()[points]
        capitals = (kinds == LETTER) & (characters.folded_forms()[points] != points)
        codes = tokens.kinds.astype(np.uint64)
        for marked in (capitals, kinds == DIGIT, points == ord("-")):
            before = offsets_of(marked)
            counts = before[tokens.ends] - before[tokens.starts]
            codes = codes * np.uint64(3) + np.minimum(counts, 2).astype(np.uint64)
        starts_sentence = tokens.capitalised & (self.keys.place_in_row() == 0)
        return mixed_keys(codes, starts_sentence.astype(np.uint64))

    def beside(self, keys: Array, step: int) -> Array:
        """Return, for each word, the key of the word so many places to its right."""
        places = self.keys.place_in_row() + step
        inside = (places >= 0) & (places < np.repeat(self.keys.lengths, self.keys.lengths))
        return np.where(inside, np.roll(keys, -step), EDGE)
