"""The terms of a segment, which the `wording` learner weighs."""

import numpy as np

from refree.features.batch import Batch
from refree.segment import SIDES
from refree.text.keytable import KeyTable
from refree.text.ngrams import kept_apart, mixed_keys
from refree.text.ragged import Ragged

_ENDING = 3
_EDGE = np.uint64(1)


def terms(batch: Batch) -> Ragged:
    """Return keys for each side's words, the target's word endings, and pairs of each of those.

    The words that only one side has are terms too, whichever side that is.
    """
    source, target = (batch.tokens(side).keys for side in SIDES)
    groups = []
    for words in (source, target, batch.tokens("target").endings(_ENDING)):
        framed = words.padded(_EDGE, _EDGE)
        pairs = framed.with_values(mixed_keys(np.roll(framed.values, 1), framed.values))
        groups += [words, pairs.where(pairs.place_in_row() > 0)]
    marked = [_marked(group, kind) for kind, group in enumerate(groups)]
    own = [kept_apart(side, np.arange(len(batch))).values for side in (source, target)]
    for words, mine, theirs in ((source, own[0], own[1]), (target, own[1], own[0])):
        marked.append(_marked(words.where(KeyTable.of(theirs).find(mine) < 0), len(groups)))
    return Ragged.side_by_side(marked)


def _marked(group: Ragged, kind: int) -> Ragged:
    return kept_apart(group, np.full(len(group), kind))
