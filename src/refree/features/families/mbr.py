"""Minimum Bayes risk: the retrieved translation that agrees best with the others retrieved."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import Array, ratio
from refree.features.batch import Batch
from refree.features.family import Column, Family, for_each_side
from refree.records import Side
from refree.text.matching import compare
from refree.text.ngrams import Ngrams


def _mutual_bleu(sentences: Ngrams, groups: Array) -> Array:
    """Return the BLEU of each member of a group against each other member."""
    size = groups.shape[1]
    scores = np.empty((*groups.shape, size - 1))
    for member in range(size):
        others = np.delete(groups, member, axis=1)
        scores[:, member] = compare(sentences.take(groups[:, member]), sentences, others).bleu()
    return scores


def _columns(batch: Batch, side: Side) -> Iterator[Column]:
    translations = batch.translations(side)
    lexicon = batch.lexicon(side)
    nearest = batch.nearest(side)
    found = nearest >= 0
    agreement = _mutual_bleu(translations.ngrams, nearest)
    others = found.sum(axis=1, keepdims=True) - 1
    risks = 1 - ratio(agreement.sum(axis=2), others) * found
    best = nearest[np.arange(len(batch)), risks.argmin(axis=1)]
    chosen = lexicon.generated(translations.keys.take(best))
    logs = lexicon.unit_logs(lexicon.given(batch.tokens(side).keys), chosen)[0]
    which = f"of the least risky translation retrieved for the {side}"
    yield Column("risk", f"mean 1 - BLEU, against the other nine, {which}", risks.min(axis=1))
    yield Column("log2", f"IBM 1 log2 probability {which}", logs)
    yield Column("bpw", f"IBM 1 bits per word {which}", ratio(-logs, chosen.lengths))


FAMILY = Family(
    "the least risky retrieved translation",
    for_each_side(_columns, "index", "translations", "lexicon"),
)
