"""QuEst's 17 baseline features (Specia et al. 2013), under QuEst's ids and in its order."""

from collections.abc import Iterator
from functools import partial

from refree._util.arrays import ratio
from refree.features.batch import Batch
from refree.features.family import Column, Family, Part
from refree.features.quest import punctuation_marks, quartile_columns
from refree.records import SIDES, TARGET, Side
from refree.text.ngrams import first_in_row


def _tokens(batch: Batch) -> Iterator[Column]:
    for side in batch.sides:
        name = f"{1001 + SIDES.index(side)}_{side}_tokens"
        yield Column(name, f"{side} tokens", batch.tokens(side).keys.lengths)


def _token_length(batch: Batch) -> Iterator[Column]:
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
    yield from quartile_columns(batch, 0, 3)
    source = batch.tokens("source").keys
    types = source.where(first_in_row(source))
    seen = types.mean(batch.index("source").table.find_words(types).values >= 0)
    yield Column("1058_seen_types", "share of source types seen in the corpus", seen)


def _punctuation(batch: Batch) -> Iterator[Column]:
    for side in batch.sides:
        name = f"{1074 + SIDES.index(side)}_{side}_punctuation"
        yield Column(name, f"punctuation marks in the {side}", punctuation_marks(batch, side))


FAMILY = Family(
    "QuEst's 17 baseline features",
    (
        Part(_tokens, reads=()),
        Part(_token_length),
        Part(partial(_log_probability, 1009, "source"), ("source-lm",)),
        Part(partial(_log_probability, 1012, "target"), ("target-lm",), (TARGET,)),
        Part(_repetition, reads=(TARGET,)),
        Part(_translations, ("source-lexicon", "source-index")),
        Part(_frequencies, ("source-index",)),
        Part(_punctuation, reads=()),
    ),
)
