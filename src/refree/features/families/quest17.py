"""QuEst's 17 baseline features (Specia et al. 2013), under QuEst's ids and in its order."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from refree.arrays import ratio
from refree.features.batch import Batch
from refree.features.family import Column, Family, Part, for_both_sides
from refree.segment import Side
from refree.text.ngrams import first_in_row

_PUNCTUATION = ". , : ; ? ! ¿ ¡ 。 、 । ، ؛ ؟"
_QUARTILE_IDS = {1: (1046, 1049), 2: (1050, 1053), 3: (1054, 1057)}


def _lengths(batch: Batch) -> Iterator[Column]:
    for number, side in zip((1001, 1002), batch.sides, strict=False):
        yield Column(f"{number}_{side}_tokens", f"{side} tokens", batch.tokens(side).keys.lengths)
    source = batch.tokens("source")
    yield Column("1006_token_length", "mean source token length", source.keys.mean(source.widths))


def _log_probability(number: int, side: Side, batch: Batch) -> Iterator[Column]:
    yield Column(
        f"{number}_{side}_log_probability",
        f"log10 probability of the {side} under a trigram model",
        batch.language_model_scores(side, "lm", (3,)).log10[0],
    )


def _repetition(batch: Batch) -> Iterator[Column]:
    target = batch.tokens("target").keys
    per_type = ratio(target.lengths, target.sum(first_in_row(target)))
    yield Column("1015_tokens_per_type", "target tokens per lower-cased type", per_type)


def _translations(batch: Batch) -> Iterator[Column]:
    lexicon, index = batch.lexicon("source"), batch.index("source")
    source = batch.tokens("source").keys
    words = lexicon.given(source)
    yield Column(
        "1022_translations",
        "mean translations of a source token with IBM 1 probability above 0.2",
        source.mean(lexicon.translations(words, model=1, least=0.2)),
    )
    frequencies = index.counts[index.table.find_words(source).values]
    yield Column(
        "1036_translations_by_frequency",
        "the same above 0.01, each count divided by the word's corpus frequency",
        source.mean(ratio(lexicon.translations(words, model=1, least=0.01), frequencies)),
    )


def _frequencies(batch: Batch) -> Iterator[Column]:
    index, source = batch.index("source"), batch.tokens("source").keys
    ids = index.table.find(index.table.find_words(source), 3).ids
    for order, (rare_id, common_id) in _QUARTILE_IDS.items():
        counts, total = index.counts[ids[order - 1]], np.maximum(source.lengths - order + 1, 0)
        first, _, third = index.quartile_bounds[order - 1]
        yield Column(
            f"{rare_id}_rare_{order}grams",
            f"share of source {order}-grams in the corpus's lowest frequency quartile",
            ratio(source.sum((counts > 0) & (counts <= first)), total),
        )
        yield Column(
            f"{common_id}_common_{order}grams",
            f"share of source {order}-grams in the corpus's highest frequency quartile",
            ratio(source.sum(counts > third), total),
        )
    types = first_in_row(source)
    seen = ratio(source.sum(types & (ids[0] >= 0)), source.sum(types))
    yield Column("1058_seen_types", "share of source types seen in the corpus", seen)


def _punctuation(batch: Batch) -> Iterator[Column]:
    for number, side in zip((1074, 1075), batch.sides, strict=False):
        tokens = batch.tokens(side)
        marks = tokens.keys.sum(tokens.among(_PUNCTUATION))
        yield Column(f"{number}_{side}_punctuation", f"punctuation marks in the {side}", marks)


FAMILY = Family(
    "QuEst's 17 baseline features",
    (
        Part(_lengths),
        Part(partial(_log_probability, 1009, "source"), ("source-lm",)),
        for_both_sides(partial(_log_probability, 1012, "target"), "target-lm"),
        for_both_sides(_repetition),
        Part(_translations, ("source-lexicon", "source-index")),
        Part(_frequencies, ("source-index",)),
        Part(_punctuation),
    ),
)
