"""Pool every kind of example, keeping out what must stay unseen."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from refree.neural.subwords import Subwords
from training import sets
from training.corruptions import Corrupter, Neighbours
from training.examples import Example, key_of, share_of

HELD_OUT_SHARE = 0.08
"""Documents or sentences that are not trained on, to choose settings and calibrate."""


def pool(data: Path, subwords: Subwords, vectors: Any) -> tuple[list[Example], list[bool]]:
    """Return the examples, and which of them are not to be trained on."""
    examples: list[Example] = []
    held_out: list[bool] = []
    parts = split(sets.labelled(data), sets.good_translations(data), sets.barred_sentences(data))
    for held, (labelled, good) in parts.items():
        own = [*labelled, *Corrupter(good, _neighbours(subwords, vectors), seed=0).examples()]
        own += sets.unseen(data) if held else ()
        examples, held_out = examples + own, held_out + [held] * len(own)
    return examples, held_out


def split(
    labelled: Iterable[Example], good: Iterable[Example], barred: set[str]
) -> dict[bool, tuple[list[Example], list[Example]]]:
    """Drop what holds a barred sentence on either side, and sort the rest by being held out."""
    kinds = [[e for e in examples if not _keys(e) & barred] for examples in (labelled, good)]
    # The sets share sentences, so a sentence held out from one is held out from all.
    in_documents = {key_of(example.source) for example in kinds[0] if example.kind == "mlqe"}
    held = {
        key
        for example in chain(*kinds)
        if (key := key_of(example.source)) not in in_documents or example.kind == "mlqe"
        if share_of(example.group if example.kind == "mlqe" else key) < HELD_OUT_SHARE
    }
    parts: dict[bool, tuple[list[Example], list[Example]]] = {False: ([], []), True: ([], [])}
    for kind, examples in enumerate(kinds):
        for example in examples:
            parts[bool(_keys(example) & held)][kind].append(example)
    return parts


def _keys(example: Example) -> set[str]:
    """A pair without English remembers its English original as its group."""
    return {key_of(text) for text in (example.source, example.target, example.group) if text}


def _neighbours(subwords: Subwords, vectors: Any) -> Neighbours:
    def find(words: list[str]) -> dict[str, list[str]]:
        pieces = {word: subwords.ids(word) for word in words}
        words = [word for word in words if 1 <= len(pieces[word]) <= 1 + (len(word) == 2)][:15_000]
        units = np.array([vectors[pieces[word]].mean(axis=0) for word in words])
        units -= units.mean(axis=0)
        units /= np.linalg.norm(units, axis=1, keepdims=True)
        found = {}
        for start in range(0, len(words), 1000):
            nearest = np.argpartition(-units[start : start + 1000] @ units.T, 16)[:, :16]
            for word, row in zip(words[start:], nearest, strict=False):
                # Words that begin alike are mostly forms of one word.
                found[word] = [
                    other
                    for other in (words[index] for index in sorted(row))
                    if other[:3].lower() != word[:3].lower() and other.istitle() == word.istitle()
                ]
        return found

    return find
