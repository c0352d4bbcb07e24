"""What is learned from a treebank in order to rate parses."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import note
from refree._util.schema import Hashes, Int32s, require
from refree._util.storage import stored
from refree._util.threads import map_in_order
from refree.formats.corpus import Corpus
from refree.records import Segment
from refree.resources.annotation_scheme import SCHEME, AnnotationScheme
from refree.resources.context import BuildContext
from refree.resources.resource import Resource
from refree.resources.templates import Tagged
from refree.resources.tree_classifiers import Classes, Tagger, UnitClassifier
from refree.syntax.parsers.pcfg import Pcfg
from refree.syntax.trees import ARCS, BRACKETS, Parses, kind_of
from refree.syntax.trees.contexts import contexts
from refree.text.keytable import KeyTable

TREEBANK = "treebank"
TREEBANK_TREES = "treebank-trees"
"""The trees of `--treebank`, without those of the task's own sentences."""
TREEBANK_CORPUS = "treebank-corpus"

_BLOCK_SENTENCES = 1000
_WEIGHTS_PER_WORD = 10


@stored("treebank")
@dataclass(frozen=True)
class Treebank:
    fingerprints: Hashes
    keys: Hashes
    counts: Int32s
    """How often each of the `keys`, which are `contexts`, occurs."""
    tagger: Tagger
    judge: UnitClassifier
    pcfg: Pcfg | None
    """None for dependency trees."""

    def validate(self) -> None:
        # A span is a phrase or not, while a head is chosen among candidates.
        outcomes = 2 if self.kind == BRACKETS else 1
        require(
            len(self.keys) == len(self.counts) > 0 and self.judge.finder.classes == outcomes,
            "a treebank's parts do not fit each other",
        )

    @property
    def kind(self) -> str:
        return ARCS if self.pcfg is None else BRACKETS

    @staticmethod
    def learn(trees: Sequence[Segment], kind: str, threads: int | None = None) -> "Treebank":
        shuffled = [trees[row] for row in np.random.default_rng(0).permutation(len(trees))]
        blocks = [
            parses_of(shuffled[first : first + _BLOCK_SENTENCES], kind)
            for first in range(0, len(trees), _BLOCK_SENTENCES)
        ]
        size = _WEIGHTS_PER_WORD * sum(len(block.tag_keys) for block in blocks)
        tags = Classes.of([block.tag_keys for block in blocks])
        tagged = [Tagged(block.words, tags.find(block.tag_keys)) for block in blocks]

        def counts() -> tuple[Array, Array]:
            keys = np.concatenate([keys for block in blocks for keys in contexts(block).values()])
            keys, counts = np.unique(keys, return_counts=True)
            return keys, counts.astype(np.int32)

        def grammar() -> Pcfg | None:
            if kind != BRACKETS:
                return None
            whole = parses_of(trees, kind)
            return Pcfg.train(whole.brackets, whole.words)

        jobs: list[Callable[[], Any]] = [
            partial(UnitClassifier.train, blocks, tagged, size),
            partial(Tagger.train, tags, tagged, size),
            counts,
            grammar,
        ]
        results = map_in_order(operator.call, jobs, threads, ahead=len(jobs))
        classifier, tagger, (keys, key_counts), pcfg = results
        sentences = np.concatenate([block.words.fingerprints() for block in blocks])
        return Treebank(sentences, keys, key_counts, tagger, classifier, pcfg)

    def count(self, keys: Array) -> Array:
        found = self._table.find(keys)
        return np.where(found >= 0, self.counts[found], 0)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.keys)


def parses_of(segments: Sequence[Segment], kind: str) -> Parses:
    return Parses.read([s.source for s in segments], [s.parse or "" for s in segments], kind)


def _without_held_out(context: BuildContext, trees: Sequence[Segment]) -> list[Segment] | None:
    held_out = context.is_held_out([tree.source for tree in trees])
    if held_out.any():
        message = (
            f"{held_out.sum():,} trees of --treebank are left out of its counts: their sentences "
            "are among the labelled ones or those of --for."
        )
        if context.sources_only:
            message += " A parser does too well on its training sentences."
        note(message)
    return list(compress(trees, ~held_out)) or None


def _as_corpus(context: BuildContext, trees: list[Segment]) -> Corpus | None:
    """Where rows have one text, the treebank is known to be in its language."""
    return Corpus([tree.source for tree in trees]) if context.sources_only else None


def _learn(
    context: BuildContext, trees: list[Segment], scheme: AnnotationScheme
) -> Treebank | None:
    if kind_of(trees[0].parse or "") != scheme.kind:
        note(f"--treebank has no {scheme.kind}, unlike the parses, so only its text is used.")
        return None
    return Treebank.learn(trees, scheme.kind, context.threads)


def _describe(treebank: Treebank) -> str:
    return f"counts and classifiers from {len(treebank.fingerprints):,} trees"


def _hint(context: BuildContext) -> str | None:
    if context.given.treebank:
        return None
    return "A --treebank, such as the parser's training set, would add the strongest evidence"


RESOURCES = [
    Resource(TREEBANK_TREES, _without_held_out, built_from=("--treebank",)),
    Resource(TREEBANK_CORPUS, _as_corpus, built_from=(TREEBANK_TREES,)),
    Resource(
        TREEBANK,
        _learn,
        built_from=(TREEBANK_TREES, SCHEME),
        stored_as=Treebank,
        describe=_describe,
        hint=_hint,
    ),
]
