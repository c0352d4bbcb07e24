"""How often alignment names a lost or added sentence, and how often it names one wrongly.

    python -m experiments.sentence_alignment [dev|train] [MODEL]

Paragraphs are consecutive sentences of NTREX and TICO-19, and the paragraphs of WMT24++.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

import refree
from experiments import datasets
from refree.neural.aligned_pairs import AlignedPair, aligned_pairs
from refree.records import Segment

_SHOWN = ("ar", "de", "hi", "ja", "ru", "th", "zh")
_UNSPACED = ("ja", "zh")
_CASES_OF_A_KIND = 400


class Case(NamedTuple):
    kind: str
    language: str
    segment: Segment
    unmatched: str = ""
    """The sentence that only one side has."""


def _is_sentence(row: dict) -> bool:
    return row["texts"]["en"].rstrip('"').endswith((".", "?", "!"))


def cases(split: str, count: int = _CASES_OF_A_KIND) -> Iterator[Case]:
    """Half of the cases are in the languages shown, and half in any other."""
    draw = random.Random(0)
    # A headline has no full stop, and would run into the next sentence.
    corpora = [
        [row for row in datasets.rows(f"multiway/{name}.{split}") if _is_sentence(row)]
        for name in ("ntrex", "tico19")
    ]
    paragraphs = datasets.rows(f"multiway/wmt24pp.{split}")

    def language_in(rows: Sequence[dict]) -> str:
        tags = set.intersection(*(set(row["texts"]) for row in rows))
        others = sorted(tag for tag in tags if not tag.startswith("en"))
        shown = [tag for tag in others if tag.partition("-")[0] in _SHOWN]
        return draw.choice(shown if shown and draw.random() < 0.5 else others)

    for _ in range(count):
        row = draw.choice(paragraphs)
        tag = language_in([row])
        yield Case("right, WMT24++", tag, Segment(row["texts"]["en"], row["texts"][tag]))
        for kind in ("right", "right, two merged", "lost", "added"):
            corpus, size = draw.choice([corpora[0], *corpora]), draw.randint(3, 10)
            first = draw.randrange(len(corpus) - size)
            rows = corpus[first : first + size]
            tag = language_in(rows)
            sources, targets = ([row["texts"][side] for row in rows] for side in ("en", tag))
            place, unmatched = draw.randrange(size), ""
            if kind == "right, two merged":
                targets[place] = targets[place].rstrip(".。।!?") + ","
            elif kind == "lost":
                unmatched = sources[place]
                del targets[place]
            elif kind == "added":
                unmatched = targets[place]
                del sources[place]
            space = "" if tag.partition("-")[0] in _UNSPACED else " "
            segment = Segment(" ".join(sources), space.join(targets))
            yield Case(kind, tag, segment, unmatched)


def is_named(case: Case, pair: AlignedPair) -> bool:
    """Whether most of the unmatched sentence stands alone; in a right case, whether any does."""
    alone = [source or target for source, target in pair.texts() if not (source and target)]
    if not case.unmatched:
        return bool(alone)
    return (
        sum(len(text) for text in alone if text[5:-5] in case.unmatched) > len(case.unmatched) / 2
    )


def main(split: str = "dev", model: str = "base") -> None:
    network = refree.load(model).extractor.network
    found = list(cases(split))
    pairs = aligned_pairs([case.segment for case in found], network.runtime())
    named = defaultdict(lambda: defaultdict(list))
    for case, pair in zip(found, pairs, strict=True):
        language = case.language.partition("-")[0]
        for column in ("all", language if language in _SHOWN else "others"):
            named[case.kind][column].append(is_named(case, pair))
    columns = ["all", *_SHOWN, "others"]
    table = [[kind, *(100 * np.mean(own[n]) for n in columns)] for kind, own in named.items()]
    print(tabulate(table, ["% with a sentence named", *columns], floatfmt=".1f"))


if __name__ == "__main__":
    main(*sys.argv[1:])
