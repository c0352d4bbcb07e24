"""What the two families of QuEst's features share."""

from collections.abc import Iterator

from refree._util.arrays import Array
from refree.features.batch import Batch
from refree.features.family import Column
from refree.records import Side

_PUNCTUATION = ". , : ; ? ! ¿ ¡ 。 、 । ، ؛ ؟"
_FIRST_QUARTILE_ID = 1046
_QUARTILES = {"rare": "lowest", "rarish": "second", "commonish": "third", "common": "highest"}


def punctuation_marks(batch: Batch, side: Side, marks: str = _PUNCTUATION) -> Array:
    tokens = batch.tokens(side)
    return tokens.keys.sum(tokens.among(marks))


def quartile_columns(batch: Batch, *wanted: int) -> Iterator[Column]:
    """Yield the source's shares of 1- to 3-grams in the given quartiles, counted from 0."""
    for order in (1, 2, 3):
        shares = batch.index("source").quartile_shares(batch.tokens("source").keys, order)
        for quartile, (name, which) in enumerate(_QUARTILES.items()):
            if quartile in wanted:
                yield Column(
                    f"{_FIRST_QUARTILE_ID + 4 * (order - 1) + quartile}_{name}_{order}grams",
                    f"share of source {order}-grams in the corpus's {which} frequency quartile",
                    shares[quartile],
                )
