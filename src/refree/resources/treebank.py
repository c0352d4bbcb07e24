"""What is learned from a treebank in order to judge parses."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.storage import stored
from refree._util.threads import map_in_order
from refree.records import Segment
from refree.resources.judges import Classes, Judge, Tagger
from refree.resources.templates import Tagged
from refree.syntax.parsers.pcfg import Pcfg
from refree.syntax.trees import BRACKETS, Parses
from refree.syntax.trees.contexts import contexts
from refree.text.keytable import KeyTable

TREEBANK = "treebank"

_BLOCK_SENTENCES = 1000
_WEIGHTS_PER_WORD = 10


@stored("treebank")
@dataclass(frozen=True)
class Treebank:
    fingerprints: Array
    keys: Array
    counts: Array
    """How often each of the `keys`, which are `contexts`, occurs."""
    tagger: Tagger
    judge: Judge
    pcfg: Pcfg | None
    """None for dependency trees."""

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

        def counts() -> Any:
            keys = np.concatenate([keys for block in blocks for keys in contexts(block).values()])
            keys, counts = np.unique(keys, return_counts=True)
            return keys, counts.astype(np.int32)

        def grammar() -> Pcfg | None:
            whole = parses_of(trees if kind == BRACKETS else [], kind)
            return Pcfg.train(whole.brackets, whole.words) if kind == BRACKETS else None

        jobs: list[Callable[[], Any]] = [
            partial(Judge.train, blocks, tagged, size),
            partial(Tagger.train, tags, tagged, size),
            counts,
            grammar,
        ]
        judge, tagger, counted, pcfg = map_in_order(operator.call, jobs, threads, ahead=len(jobs))
        prints = np.concatenate([block.words.fingerprints() for block in blocks])
        return Treebank(prints, counted[0], counted[1], tagger, judge, pcfg)

    def count(self, keys: Array) -> Array:
        found = self._table.find(keys)
        return np.where(found >= 0, self.counts[found], 0)

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(self.keys)


def parses_of(segments: Sequence[Segment], kind: str) -> Parses:
    return Parses.read([s.source for s in segments], [s.parse or "" for s in segments], kind)
