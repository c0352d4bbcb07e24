"""Split text into an encoder's subwords. Names of symbols, such as "[SEP]", stay text."""

import re
import shutil
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np

from refree._util.arrays import Array

_SURROGATE = re.compile("[\ud800-\udfff]")
_CHINESE = "[\u3001-\u303f\u4e00-\u9fff\uff01-\uff20]"
# SentencePiece sees spaces, and most tokenised text in training is good, so it would pass for good.
_TOKENISERS_SPACE = re.compile(
    rf" (?:(?=[.,;:!?)%।](?: |$)|'s\b|{_CHINESE})|(?<=\( )|(?<={_CHINESE} ))"
)


class Subwords(Protocol):
    FILE: ClassVar[str]
    START: ClassVar[int]
    END: ClassVar[int]

    def __init__(self, path: Path) -> None:
        """Open a file that `copy` wrote."""

    @staticmethod
    def copy(original: Path, path: Path) -> None: ...

    def ids(self, text: str) -> Array:
        """Return the subwords, with no start or end symbol."""

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Return each subword's characters, which may begin with the spaces before it."""


class WordPiece:
    FILE: ClassVar[str] = "vocab.txt"
    START: ClassVar[int] = 101
    END: ClassVar[int] = 102

    def __init__(self, path: Path) -> None:
        from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

        # This loads in half the time that the same tokeniser's JSON takes.
        self._tokenizer: Any = Tokenizer(models.WordPiece.from_file(str(path)))
        cleaning = normalizers.BertNormalizer(lowercase=False)
        self._tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), cleaning])
        # WordPiece would take a long phrase of Thai or Khmer for one unknown word.
        chunks = pre_tokenizers.Split(Regex(".{1,50}"), "isolated")
        words = pre_tokenizers.BertPreTokenizer()
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, chunks])

    @staticmethod
    def copy(original: Path, path: Path) -> None:
        """The reader strips each line, so "a" with an odd space would take the id of "a"."""
        lines = original.read_bytes().decode().removesuffix("\n").split("\n")
        # No word holds a space, so these stand-ins match nothing.
        kept = (line if line == line.strip() else f"no {index}" for index, line in enumerate(lines))
        path.write_bytes("\n".join(kept).encode())

    def ids(self, text: str) -> Array:
        return np.array(self._tokenizer.encode(_encodable(text)).ids, np.int32)

    def offsets(self, text: str) -> list[tuple[int, int]]:
        return self._tokenizer.encode(_encodable(text)).offsets


class SentencePiece:
    FILE: ClassVar[str] = "sentencepiece.bpe.model"
    START: ClassVar[int] = 0
    END: ClassVar[int] = 2

    def __init__(self, path: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._processor: Any = SentencePieceProcessor(model_proto=path.read_bytes())

    @staticmethod
    def copy(original: Path, path: Path) -> None:
        shutil.copyfile(original, path)

    def ids(self, text: str) -> Array:
        # The encoder numbers the pieces from one higher, and the unknown one 3.
        pieces = self._processor.encode(_TOKENISERS_SPACE.sub("", _encodable(text)))
        return np.array([piece + 1 if piece else 3 for piece in pieces], np.int32)

    def offsets(self, text: str) -> list[tuple[int, int]]:
        spaces = [space.start() for space in _TOKENISERS_SPACE.finditer(text)]
        places = np.delete(np.arange(len(text) + 1), spaces).tolist()
        joined = _TOKENISERS_SPACE.sub("", _encodable(text))
        found = self._processor.encode(joined, return_type="offset_mapping")["offsets"]
        return [(places[start], places[end - 1] + 1 if end else 0) for start, end in found]


def _encodable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)
