"""Constituency and dependency trees as flat arrays. In a row or a segment, a tree is its text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from refree._util.arrays import Array
from refree.syntax.trees.arcs import Arcs
from refree.syntax.trees.brackets import Trees
from refree.syntax.trees.conllu import read_sentence
from refree.syntax.trees.notation import NotationError, read_trees
from refree.syntax.trees.words import Words
from refree.text.ragged import Ragged

BRACKETS, ARCS = "brackets", "arcs"

_BRACKETED = re.compile(r"\s*\(\s*(?:[^\s()]*\s*\(.*)?\)\s*", re.DOTALL)
_CONLLU_WORD = re.compile(r"^1(?:\t[^\t\n]*){7}", re.MULTILINE)


def kind_of(tree: str) -> str:
    return BRACKETS if tree.lstrip().startswith("(") else ARCS


def is_tree(text: str) -> bool:
    """Tell a tree in either notation from ordinary text."""
    try:
        return bool(_CONLLU_WORD.search(text)) or (
            bool(_BRACKETED.fullmatch(text)) and len(read_trees([text])) == 1
        )
    except NotationError:
        return False


@dataclass(frozen=True)
class Parses:
    """Sentences with their bare trees, whose units are brackets or arcs."""

    words: Words
    trees: Trees | Arcs

    @staticmethod
    def read(sentences: Sequence[str], trees: Sequence[str], kind: str) -> "Parses":
        """Read trees that are known to be sound. "" is a failed parse, which gets no words."""
        words = Words([text if tree else "" for text, tree in zip(sentences, trees, strict=True)])
        if kind == BRACKETS:
            return Parses(words, read_trees(trees).trees.bare()[0])
        return Parses(words, Arcs.of([read_sentence(tree) for tree in trees]))

    @property
    def units(self) -> Ragged:
        return self.trees.labels

    @property
    def brackets(self) -> Trees:
        return self.trees.phrases[0] if isinstance(self.trees, Arcs) else self.trees

    @cached_property
    def label_keys(self) -> Array:
        return self.trees.name_keys[self.trees.labels.values]

    @cached_property
    def tag_keys(self) -> Array:
        return self.trees.name_keys[self.trees.tags.values]
