"""Character n-grams that a sentence shares with its nearest interpretant."""

from collections.abc import Iterator

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_each_side
from refree.records import Side
from refree.resources.spellings import Spellings
from refree.text.matching import character_cosines


def _columns(batch: Batch, side: Side) -> Iterator[Column]:
    spellings: Spellings = batch.resources[f"{side}-spellings"]
    nearest = spellings.character_keys(batch.nearest(side)[:, 0])
    for order, cosines in character_cosines(batch.tokens(side).character_keys(), nearest).items():
        meaning = f"cosine of the character {order}-grams of the {side} and of its nearest"
        yield Column(f"{order}gram.cosine", meaning, cosines)


FAMILY = Family(
    "character n-grams shared with the nearest interpretant",
    for_each_side(_columns, "index", "spellings"),
)
