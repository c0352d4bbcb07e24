"""Hashes that identify a sentence or a pair, ignoring case, spacing and punctuation."""

from collections.abc import Sequence

import numpy as np

from refree._util.arrays import Array
from refree.records import SIDES, Segment
from refree.text.ngrams import mixed_keys
from refree.text.tokens import tokenise

_AT_ONCE = 4000


def fingerprints(texts: Sequence[str]) -> Array:
    blocks = (texts[start : start + _AT_ONCE] for start in range(0, len(texts) + 1, _AT_ONCE))
    return np.concatenate([tokenise(block).fingerprints() for block in blocks])


def pair_hashes(segments: Sequence[Segment]) -> Array:
    """Return a 32-bit hash of each source together with its target."""
    source, target = (fingerprints([getattr(one, side) for one in segments]) for side in SIDES)
    return (mixed_keys(source, target) >> np.uint64(32)).astype(np.uint32)
