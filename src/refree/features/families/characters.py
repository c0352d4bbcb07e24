"""Character n-grams that the two sides share: cognates, names, numbers and word forms."""

from collections.abc import Iterator

from refree.features.batch import Batch
from refree.features.family import Column, Family, Part
from refree.segment import SIDES
from refree.text.matching import compare
from refree.text.ngrams import number_together

_LONGEST = 6


def _columns(batch: Batch) -> Iterator[Column]:
    sides = [batch.tokens(side).character_keys() for side in SIDES]
    source, target = number_together(sides, _LONGEST)[1]
    matches = compare(source, target)
    for order in range(2, _LONGEST + 1):
        yield Column(
            f"{order}gram.cosine",
            f"cosine of the source's and the target's character {order}-grams",
            matches.of_orders(order).cosine()[:, 0],
        )


FAMILY = Family("cosines of the two sides' character n-grams", (Part(_columns),))
