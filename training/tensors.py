"""Examples as arrays of subwords, and batches of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from refree._util.arrays import Array
from refree.neural.architecture import layout
from refree.neural.subwords import Subwords
from training.examples import Example, Family, Tags
from training.plans import HEADS, Plan

MOST_SUBWORDS = 200


class Encoded(NamedTuple):
    """A source and then its target, each between the start and end symbols."""

    example: Example
    ids: Array
    target_start: int
    tags: Array
    """(subword, subword output); NaN if unknown."""


def encode(example: Example, subwords: Subwords) -> Encoded:
    source, target = (
        np.concatenate([[subwords.START], subwords.ids(text), [subwords.END]], dtype=np.int32)
        for text in (example.source, example.target)
    )
    tags = [
        _subword_tags(subwords.offsets(example.source), example.source_tags),
        _subword_tags(subwords.offsets(example.target), example.target_tags),
    ]
    return Encoded(example, np.concatenate([source, target]), len(source), np.concatenate(tags))


def padded(rows: Sequence[Encoded]) -> dict[str, Array]:
    """Return the network's inputs, with `ids` for the word vectors, and the labels."""
    lengths = np.array([len(row.ids) for row in rows])
    ids = np.zeros((len(rows), lengths.max()), np.int64)
    tags = np.full((*ids.shape, len(HEADS.subword_names)), np.nan, np.float32)
    for index, row in enumerate(rows):
        ids[index, : len(row.ids)] = row.ids
        tags[index, : len(row.ids)] = row.tags
    examples = [row.example for row in rows]
    unknown = (np.nan, np.nan)
    labels = {
        "bounds": [[one.bounds.get(name, unknown) for name in HEADS.sentence] for one in examples],
        "assessment_weights": [one.assessment_weight for one in examples],
        "tag_weights": [one.tag_weight for one in examples],
        "error_weights": [one.error_weight for one in examples],
    }
    return {
        "ids": ids,
        "tags": tags,
        **layout(ids.shape[1], lengths, np.array([row.target_start for row in rows])),
        **{name: np.array(values, np.float32) for name, values in labels.items()},
    }


def batches(plan: Plan, families: Sequence[Family], subwords: Subwords) -> Iterator[list[Encoded]]:
    """Yield a plan's batches. Each round takes the next families of every kind."""
    streams = {
        kind: _shuffled_for_ever([one for one in families if one[0].kind == kind], plan.seed)
        for kind in plan.mix
    }

    def one_round(number: int) -> list[list[Encoded]]:
        drawn = chain.from_iterable(islice(streams[kind], n) for kind, n in plan.mix.items())
        encoded = [[encode(example, subwords) for example in family] for family in drawn]
        fitting = [family for family in encoded if _longest(family) <= MOST_SUBWORDS]
        return grouped(fitting, plan.batch_subwords, np.random.default_rng([plan.seed, number]))

    return islice(chain.from_iterable(map(one_round, count())), plan.steps)


def grouped(
    families: Sequence[list[Encoded]], subwords: int, draw: np.random.Generator
) -> list[list[Encoded]]:
    """Put families of similar length into batches of about so many subwords, in a random order."""
    lengths = np.array([_longest(family) for family in families])
    order = np.argsort(lengths + draw.random(len(families)))
    sizes = np.array([len(family) for family in families]) * lengths
    ends = np.flatnonzero(np.diff(np.cumsum(sizes[order]) // subwords)) + 1
    groups = np.split(order, ends)
    return [
        [row for index in groups[place] for row in families[index]]
        for place in draw.permutation(len(groups))
    ]


def _shuffled_for_ever(families: Sequence[Family], seed: int) -> Iterator[Family]:
    draw = np.random.default_rng(seed)
    while families:
        yield from (families[index] for index in draw.permutation(len(families)))


def _longest(family: Sequence[Encoded]) -> int:
    return max(len(row.ids) for row in family)


def _subword_tags(offsets: list[tuple[int, int]], tags: Mapping[str, Tags]) -> Array:
    """Give each subword the label of its last character. The two symbols get none."""
    lasts = [end - 1 for _, end in offsets]
    found = np.full((len(offsets) + 2, len(HEADS.subword_names)), np.nan, np.float32)
    for name, (spans, elsewhere) in tags.items():
        characters = np.full(max(lasts, default=0) + 1, elsewhere, np.float32)
        for (start, end), value in spans:
            characters[start:end] = value
        found[1:-1, HEADS.subword_names.index(name)] = characters[lasts]
    return found
