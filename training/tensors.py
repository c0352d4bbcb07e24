"""Examples as arrays of subwords, and batches of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from refree.neural.architecture import layout
from refree.neural.subwords import Subwords
from training.plans import HEADS

Array = Any
MOST_SUBWORDS = 256


@dataclass(frozen=True)
class Tensors:
    """A row is a source and its target. Subwords of all rows lie end to end."""

    ids: Array
    bad: Array
    """1 for a subword in error, 0 for a sound one, -1 if unknown."""
    confidence: Array
    """The translating system's probability in percent, or -1."""
    lengths: Array
    source_lengths: Array
    bounds: Array
    """(row, sentence output, low and high); NaN if unknown."""
    weights: Array
    labels: Array
    kinds: Array
    pairs: Array
    held_out: Array
    indices: Array
    """Each row's place among the pooled examples."""

    def group(self, rows: Array, subwords: int, draw: Any) -> list[Array]:
        """Group rows of like length into batches of about so many subwords, in a random order."""
        batches = []
        for start in range(0, len(rows), 20_000):
            pool = rows[start : start + 20_000]
            # The jitter mixes sets that differ in length.
            pool = pool[np.argsort(self.lengths[pool] * draw.uniform(0.9, 1.1, len(pool)))]
            ends = np.flatnonzero(np.diff(np.cumsum(self.lengths[pool]) // subwords)) + 1
            found = np.split(pool, ends)
            batches += [found[index] for index in draw.permutation(len(found))]
        return batches

    def padded(self, batches: Sequence[Array]) -> Iterator[dict[str, Array]]:
        starts = np.cumsum(self.lengths) - self.lengths
        for rows in batches:
            lengths = self.lengths[rows]
            columns = np.arange(-(-lengths.max() // 8) * 8)
            present = columns < lengths[:, None]
            index = np.where(present, starts[rows, None] + columns, 0)
            yield {
                "ids": self.ids[index],
                **layout(len(columns), lengths, self.source_lengths[rows]),
                "bad": np.where(present, self.bad[index], -1),
                "confidence": np.where(present, self.confidence[index], -1),
                "bounds": self.bounds[rows],
                "weights": self.weights[rows],
                "indices": self.indices[rows],
            }


def encode(examples: Sequence[Any], held_out: Sequence[bool], subwords: Subwords) -> Tensors:
    """Leave out the few pairs that are too long for a window."""
    kept, ids, bad, confidence, splits = [], [], [], [], []
    start, end = [subwords.START], [subwords.END]
    for index, example in enumerate(examples):
        source, target = subwords.ids(example.source), subwords.ids(example.target)
        if len(source) + len(target) + 4 > MOST_SUBWORDS:
            continue
        kept.append(index)
        splits.append(len(source) + 2)
        ids.append(np.concatenate([start, source, end, start, target, end], dtype=np.int32))
        offsets = subwords.offsets(example.target)
        source_tags = _tags(subwords.offsets(example.source), example.bad_source)
        bad.append(np.concatenate([source_tags, _tags(offsets, example.bad_target)]))
        sure = [(span, round(100 * value)) for span, value in example.confidences or ()]
        confidence.append(np.append(np.full(splits[-1], -1, np.int8), _paint(offsets, sure, -1)))
    rows = [examples[index] for index in kept]
    bounds = [[row.bounds.get(name, (np.nan,) * 2) for name in HEADS.sentence] for row in rows]
    return Tensors(
        *map(np.concatenate, (ids, bad, confidence)),
        np.array([len(row) for row in ids]),
        np.array(splits),
        np.array(bounds, np.float32),
        np.array([row.weight for row in rows], np.float32),
        np.array([row.label for row in rows], np.float32),
        np.array([row.kind for row in rows]),
        np.array([row.pair for row in rows]),
        np.array(held_out)[kept],
        np.array(kept),
    )


def _tags(offsets: list[tuple[int, int]], spans: Any) -> Array:
    return _paint(offsets, [(span, 1) for span in spans or ()], -1 if spans is None else 0)


def _paint(offsets: list[tuple[int, int]], values: Any, default: int) -> Array:
    """Give each subword the value of the span that it ends in; the two symbols get -1."""
    lasts = [end - 1 for _, end in offsets]
    characters = np.full(max(lasts, default=0) + 2, default, np.int8)
    for (start, end), value in values:
        characters[start:end] = value
    return np.array([-1, *characters[lasts].tolist(), -1], np.int8)
