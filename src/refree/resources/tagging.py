"""Part-of-speech tags by UDPipe (Straka and Straková 2017), and text rewritten as tags."""

import re
import threading
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import Bytes
from refree._util.storage import stored
from refree.errors import InputError
from refree.resources.kneser_ney import train_language_model
from refree.resources.language_model import LanguageModel
from refree.resources.udpipe_process import UdpipeProcess
from refree.syntax.trees.conllu import Sentence
from refree.text.ragged import Ragged, offsets_of
from refree.text.tokens import Tokens, split_at_spaces, tokenise

ORDERS = (3, 5)

# Only universal tags are learned, and few guesses at unknown words make tagging four times as fast.
_SETTINGS = (
    "iterations=3;guesser_suffix_rules=4;guesser_enrich_dictionary=2;use_lemma=0;provide_lemma=0;"
    "use_feats=0;provide_feats=0;use_xpostag=0;provide_xpostag=0"
)
_COMMONEST_AS_STOP_WORDS = 100
# The form and the universal tag in a line of CoNLL-U.
_WORD_LINE = re.compile(r"^\d+\t([^\t\n]*)\t[^\t\n]*\t([^\t\n]*)", re.MULTILINE)

_starting = threading.Lock()


@dataclass(frozen=True)
class TaggedText:
    words: list[list[str]]
    tags: list[list[str]]

    @staticmethod
    def of(sentences: Sequence[Sentence]) -> "TaggedText":
        """Cut a treebank's words into refree's tokens, each with its word's tag."""
        pieces = iter(_spelled(tokenise([form for one in sentences for form in one.forms])))
        text = TaggedText([], [])
        for sentence in sentences:
            pairs = [(word, tag) for tag in sentence.tags for word in next(pieces)]
            if pairs:
                text.words.append([word for word, _ in pairs])
                text.tags.append([tag for _, tag in pairs])
        return text

    def __add__(self, other: "TaggedText") -> "TaggedText":
        return TaggedText(self.words + other.words, self.tags + other.tags)

    def share(self, tags: Collection[str]) -> Array:
        """Return the share of each sentence's words that have one of these tags."""
        matches = np.array([tag in tags for row in self.tags for tag in row], bool)
        return Ragged(matches, offsets_of(np.array(list(map(len, self.tags))))).mean(matches)

    def as_tokens(self, kept_words: Collection[str] = ()) -> Tokens:
        """Write each word as its tag, unless it is one of those to keep."""
        lines = []
        for words, tags in zip(self.words, self.tags, strict=True):
            pairs = zip(map(str.lower, words), tags, strict=True)
            lines.append(" ".join(word if word in kept_words else tag for word, tag in pairs))
        return split_at_spaces(lines)

    def stop_words(self, language: str) -> tuple[str, ...]:
        """Return the language's list from Stopwords ISO, or else this text's commonest words."""
        import stopwordsiso

        counts = Counter(word.lower() for row in self.words for word in row)
        commonest = [word for word, _ in counts.most_common(_COMMONEST_AS_STOP_WORDS)]
        return tuple(sorted(stopwordsiso.stopwords(language) or commonest))


@stored("pos-tagger")
@dataclass(frozen=True)
class PosTagger:
    model: Bytes
    """The bytes of a UDPipe model. One with no tokeniser is given refree's tokens."""

    @staticmethod
    def train(text: TaggedText) -> "PosTagger":
        from ufal import udpipe

        sentences, error = udpipe.Sentences(), udpipe.ProcessingError()
        for words, tags in zip(text.words, text.tags, strict=True):
            sentence = udpipe.Sentence()
            for word, tag in zip(words, tags, strict=True):
                sentence.addWord(word).upostag = tag
            sentences.append(sentence)
        held_out = udpipe.Sentences()
        # The three settings are for the tokeniser, the tagger and the parser.
        model = udpipe.Trainer.train(
            "morphodita_parsito", sentences, held_out, "none", _SETTINGS, "none", error
        )
        if error.occurred():
            raise InputError(f"UDPipe cannot learn from --tagged: {error.message} Give it more.")
        return PosTagger(np.frombuffer(model, np.uint8))

    def tag(self, texts: Sequence[str]) -> TaggedText:
        process = self._running()
        texts = [text.encode(errors="replace").decode().replace("\0", " ") for text in texts]
        if process.has_tokeniser:
            lines = [" ".join(text.split()) for text in texts]
        else:
            lines = [" ".join(words) for words in _spelled(tokenise(texts))]
        found = TaggedText([], [])
        for conllu in process.tag(lines):
            words = _WORD_LINE.findall(conllu)
            found.words.append([form for form, _ in words])
            found.tags.append([tag for _, tag in words])
        return found

    def __getstate__(self) -> dict[str, Any]:
        """Another process starts its own child."""
        return {"model": self.model}

    def _running(self) -> UdpipeProcess:
        with _starting:
            process = vars(self).get("_process")
            if process is None or not process.is_running:
                process = vars(self)["_process"] = UdpipeProcess(self.model)
            return process


@stored("tag-model")
@dataclass(frozen=True)
class TagModel:
    """A language model of tags, in which the `kept_words` are not replaced by their tags."""

    model: LanguageModel
    kept_words: tuple[str, ...]

    @staticmethod
    def train(text: TaggedText, kept_words: tuple[str, ...] = ()) -> "TagModel":
        tokens = text.as_tokens(frozenset(kept_words))
        return TagModel(train_language_model(tokens.keys, max(ORDERS), prune_from=4), kept_words)

    def scores(self, text: TaggedText) -> tuple[Array, Array]:
        """Return the log2 probabilities at each of the `ORDERS`, and the perplexities."""
        keys = text.as_tokens(frozenset(self.kept_words)).keys
        logs = self.model.score(keys, ORDERS).log2
        return logs, 2 ** (-logs / (keys.lengths + 1))


def _spelled(tokens: Tokens) -> list[list[str]]:
    words = tokens.spellings(np.arange(len(tokens.keys.values)), keep_case=True)
    return [words[start:end] for start, end in pairwise(tokens.keys.offsets.tolist())]
