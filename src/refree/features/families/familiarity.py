"""Coverage by the other training rows, which are often the only text from the user's domain."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import Array
from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides
from refree.resources.familiarity import TRAINING_TEXT, Familiarity
from refree.text.ragged import Ragged
from refree.text.terms import ACROSS

_COMMON = 5


def _frequencies(kind: str, what: str, counts: Ragged) -> Iterator[Column]:
    values = counts.values
    logs = np.log1p(values)
    for name, meaning, column in (
        ("seen", "share that other training rows hold", counts.mean(values > 0)),
        ("common", f"share that {_COMMON} or more others hold", counts.mean(values >= _COMMON)),
        ("mean", "mean ln(1 + other training rows that hold it)", counts.mean(logs)),
        ("min", "least ln(1 + other training rows that hold it)", counts.min(logs)),
    ):
        yield Column(f"{kind}.{name}", f"{what}: {meaning}", column)


def _surprise(kind: str, what: str, counts: Ragged, parts: Array) -> Iterator[Column]:
    """A rare combination of common parts is likelier to be a mistake than one of rare parts."""
    logs = np.log1p(parts) - np.log1p(counts.values)
    unseen = np.log1p(parts) * (counts.values == 0)
    for name, meaning, column in (
        ("surprise", "mean log ratio of its rarer part's count to its own", counts.mean(logs)),
        ("most_surprise", "the largest such ratio", counts.max(logs)),
        ("unseen_surprise", "mean such ratio, counting only unseen ones", counts.mean(unseen)),
    ):
        yield Column(f"{kind}.{name}", f"{what}: {meaning}", column)


def _columns(batch: Batch) -> Iterator[Column]:
    known: Familiarity = batch.resources[TRAINING_TEXT]
    groups = known.groups_of(batch.tokens("source").fingerprints())
    counts = {
        kind: terms.with_values(known.counts(terms, groups))
        for kind, terms in batch.terms().items()
    }
    across = np.max([counts.pop(kind).values for kind in ACROSS], axis=0)
    shorter = None
    for kind, own in counts.items():
        what = f"{kind.replace('ending', 'target ending').replace('.', ' ')}s"
        yield from _frequencies(kind, what, own)
        if shorter is not None and not kind.endswith("1gram"):
            parts = np.minimum(shorter.values, shorter.shifted(np.iinfo(np.int32).max))
            yield from _surprise(kind, what, own, parts)
        shorter = own
    words = counts["target.1gram"]
    what = "target words paired with a source word near the diagonal"
    yield from _frequencies("across", what, words.with_values(across))
    yield from _surprise("across", what, words.with_values(across), words.values)


FAMILY = Family("coverage by the other training rows", (for_both_sides(_columns, TRAINING_TEXT),))
