"""Character n-grams that the two sides share: cognates, names, numbers and word forms."""

from collections.abc import Iterator

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides
from refree.records import SIDES
from refree.text.matching import character_cosines


def _columns(batch: Batch) -> Iterator[Column]:
    sides = [batch.tokens(side).character_keys() for side in SIDES]
    for order, cosines in character_cosines(*sides).items():
        meaning = f"cosine of the source's and the target's character {order}-grams"
        yield Column(f"{order}gram.cosine", meaning, cosines)


FAMILY = Family("cosines of the two sides' character n-grams", (for_both_sides(_columns),))
