"""How well a translation agrees with other translations of the same source."""

from collections.abc import Iterator

import numpy as np

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides
from refree.text.matching import compare, information
from refree.text.ngrams import kept_apart, number_together
from refree.text.ragged import Ragged, offsets_of
from refree.text.tokens import tokenise


def _columns(batch: Batch) -> Iterator[Column]:
    texts = [text for segment in batch.segments for text in segment.alternatives]
    counts = np.array([len(segment.alternatives) for segment in batch.segments])
    rows = np.arange(len(batch))
    owners = Ragged(np.repeat(rows, counts), offsets_of(counts))
    # With ids apart for each row, NIST's weights come from that row's alternatives alone.
    sides = [
        kept_apart(batch.tokens("target").keys, rows),
        kept_apart(tokenise(texts).keys, owners.values),
    ]
    table, (targets, others) = number_together(sides, 4)
    words_in_row = owners.sum(others.words.lengths)
    totals = np.zeros(len(table.word_keys))
    totals[others.ids[0]] = np.repeat(words_in_row[owners.values], others.words.lengths)
    weights = information(table, others.counts(len(table)), totals)
    matches = compare(targets.take(owners.values), others, weights=weights)
    for name, meaning, values in (
        ("bleu", "add-one BLEU", matches.bleu()),
        ("nist", "NIST", matches.nist()),
        ("f1", "1&2gram F1", matches.of_orders(1, 2).f1()),
    ):
        means = np.where(counts > 0, owners.mean(values[:, 0]), np.nan)
        yield Column(name, f"mean {meaning} against the source's other translations", means)


FAMILY = Family(
    "agreement with other translations of the source",
    (for_both_sides(_columns),),
    needs_alternatives=True,
)
