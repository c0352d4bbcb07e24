"""Similarity of one side to its nearest interpretants, and of the other to their translations."""

from collections.abc import Iterator

from refree._util.arrays import Array
from refree.features.batch import Batch
from refree.features.family import NEIGHBOURHOODS, Column, Family, for_each_side, mean_of_first
from refree.records import OTHER_SIDE, Side
from refree.text.matching import Matches, compare


def _measures(matches: Matches) -> dict[tuple[str, str], Array]:
    words = matches.of_orders(1)
    return {
        ("bleu", "add-one BLEU"): matches.bleu(),
        ("f1", "1&2gram F1"): matches.of_orders(1, 2).f1(),
        ("dice", "Dice coefficient over word types"): words.type_dice(),
        ("cosine", "tf-idf cosine"): words.cosine(),
    }


def _means(prefix: str, between: str, measures: dict[tuple[str, str], Array]) -> Iterator[Column]:
    for (name, meaning), values in measures.items():
        for k in NEIGHBOURHOODS:
            description = f"mean {meaning} between {between} {k} nearest interpretants"
            yield Column(f"{prefix}{name}@{k}", description, mean_of_first(values, k))


def _retrieved(batch: Batch, side: Side) -> Iterator[Column]:
    index = batch.index(side)
    grams = batch.ngrams(side)
    nearest = batch.nearest(side)
    measures = _measures(compare(grams, index.ngrams, nearest, weights=index.idf))
    by_value = compare(grams.up_to(3), index.ngrams, nearest, weights=index.decay_values)
    measures["fda", "FDA5 score"] = by_value.weight_per_word()
    return _means("", f"the {side} and its", measures)


def _across(batch: Batch, side: Side) -> Iterator[Column]:
    other = OTHER_SIDE[side]
    translations = batch.translations(side)
    grams = translations.table.number(batch.tokens(other).keys)
    matches = compare(grams, translations.ngrams, batch.nearest(side), weights=translations.idf)
    between = f"the {other} and the translations of the {side}'s"
    return _means("translated_", between, _measures(matches))


FAMILY = Family(
    "closeness to retrieved sentences",
    (
        *for_each_side(_retrieved, "index"),
        *for_each_side(_across, "index", "translations", paired=True),
    ),
)
