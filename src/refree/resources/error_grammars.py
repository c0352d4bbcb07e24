"""Three grammars whose disagreement marks a sentence as ill-formed (Wagner et al. 2009)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from refree._util.arrays import Array, ratio
from refree._util.storage import stored
from refree.metrics.leaf_ancestor import leaf_ancestor
from refree.syntax.parsers.distortion import Distorter, with_words_of
from refree.syntax.parsers.pcfg import Pcfg
from refree.syntax.trees import BRACKETS, Parses
from refree.syntax.trees.notation import write_trees
from refree.syntax.trees.words import Words, set_off
from refree.text.matching import f1

_NAMES = ("plain", "error", "union")


@stored("error-grammars")
@dataclass(frozen=True)
class ErrorGrammars:
    plain: Pcfg
    error: Pcfg
    union: Pcfg

    @staticmethod
    def of_artificial_errors(treebank: Parses, seed: int) -> "ErrorGrammars":
        return _learn([treebank], [Distorter(treebank, seed).distorted(treebank)])

    @staticmethod
    def of_post_edits(
        treebank: Parses, translations: Sequence[str], post_edits: Sequence[str]
    ) -> "ErrorGrammars":
        """All three also learn the treebank, so that they differ by the real errors alone."""
        grammar = Pcfg.train(treebank.brackets, treebank.words)
        words = Words(set_off(post_edits))
        right = Parses(words, grammar.parse(words)[0])
        wrong = with_words_of(right, Words(set_off(translations)), grammar)
        return _learn([treebank, right], [treebank, wrong])

    def measures(self, texts: Sequence[str]) -> Iterator[tuple[str, str, Array]]:
        """Yield each measure's name, meaning and values."""
        numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        rows = np.array([numbers[text] for text in texts])
        for name, meaning, values in self._measures(Words(set_off(list(numbers)))):
            yield name, meaning, values[rows]

    def _measures(self, words: Words) -> Iterator[tuple[str, str, Array]]:
        found = {name: getattr(self, name).search(words) for name in _NAMES}
        for name, (_, logs, fits) in found.items():
            yield f"{name}.log", f"log probability of the best tree of the {name} grammar", logs
            yield f"{name}.failed", f"1 if the {name} grammar has no tree, or it is too long", ~fits
        for first, second in combinations(_NAMES, 2):
            one, logs, _ = found[first]
            other, other_logs, _ = found[second]
            shared = one.labels.sum(one.matches(other))
            precision, recall = (ratio(shared, trees.labels.lengths) for trees in (other, one))
            for name, meaning, values in (
                ("log_ratio", "log ratio", logs - other_logs),
                (
                    "log_ratio_per_word",
                    "log ratio per word",
                    ratio(logs - other_logs, words.keys.lengths),
                ),
                ("precision", "Parseval precision", precision),
                ("recall", "Parseval recall", recall),
                ("f1", "Parseval F1", f1(precision, recall)),
                ("leaf_ancestor", "leaf-ancestor score", leaf_ancestor(other, one)),
            ):
                between = f"between the best trees of the {first} and the {second} grammar"
                yield f"{first}-{second}.{name}", f"{meaning} {between}", values


def _learn(right: Sequence[Parses], wrong: Sequence[Parses]) -> ErrorGrammars:
    def grammar(parts: Sequence[Parses]) -> Pcfg:
        sentences = [sentence for part in parts for sentence in part.words.sentences]
        trees = [tree for part in parts for tree in write_trees(part.brackets, part.words)]
        whole = Parses.read(sentences, trees, BRACKETS)
        return Pcfg.train(whole.brackets, whole.words)

    return ErrorGrammars(grammar(right), grammar(wrong), grammar([*right, *wrong]))
