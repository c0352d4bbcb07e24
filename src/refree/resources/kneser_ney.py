"""Estimate interpolated, modified Kneser-Ney models (Chen and Goodman 1998)."""

import numpy as np

from refree._util.arrays import Array, ratio
from refree.records import Side
from refree.resources.context import BuildContext
from refree.resources.language_model import (
    BACKOFF,
    LOG_PROBABILITY,
    MARKERS,
    LanguageModel,
    marker_keys,
    pack_spellings,
)
from refree.resources.resource import Resource
from refree.text.ngrams import NgramTable
from refree.text.ragged import Ragged
from refree.text.tokens import Tokens, tokenise

_ORDER = 5
# Trigrams and longer that occur once are most of a model's size and add little to its accuracy.
_PRUNE_FROM = 3

_NEVER = -99.0
_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1.0, 1.5])
# The table starts with the markers.
_BEGIN = 0


def train_language_model(
    text: Tokens | Ragged, order: int = 5, *, backward: bool = False, prune_from: int | None = None
) -> LanguageModel:
    """Estimate the models of orders 1 to `order`.

    N-grams of order `prune_from` (2 or more) and above that occur once are dropped, and their
    probability goes to the back-off weights. Bare keys give a model with no spellings.
    """
    markers = marker_keys()
    keys = text.keys if isinstance(text, Tokens) else text
    sentences = (keys.reversed() if backward else keys).padded(*markers[:2])
    declared = Ragged(markers, np.arange(4))
    table, grams = NgramTable.build(Ragged.join([declared, sentences]), order)
    raw = grams.counts(len(table))
    raw[:3] = 0, len(sentences), 0
    suffixes = np.zeros(len(table), np.int32)
    for n in range(1, order):
        ends = grams.ids[n] >= 0
        suffixes[grams.ids[n, ends]] = grams.ids[n - 1, ends]
    del grams
    continuations = np.bincount(suffixes[len(table.word_keys) :], minlength=len(table))
    # Nothing precedes the start of a sentence, so n-grams there keep their raw counts.
    continuations = np.where(continuations > 0, continuations, raw).astype(np.int32)
    keep = (raw > 1) | (table.orders() < (prune_from or order + 1))
    weights, top_weights = np.zeros((2, len(table), 2), np.float32)
    for n in range(1, order + 1):
        for counts, into in ((raw, top_weights), (continuations, weights)):
            _estimate_order(table, n, counts, keep, suffixes, weights, into)
    weights[_BEGIN, LOG_PROBABILITY] = top_weights[_BEGIN, LOG_PROBABILITY] = _NEVER
    spellings = pack_spellings(_spellings(table, text) if isinstance(text, Tokens) else [])
    return LanguageModel(table.subset(keep), spellings, weights[keep], top_weights[keep], backward)


def _estimate_order(
    table: NgramTable,
    order: int,
    all_counts: Array,
    keep: Array,
    suffixes: Array,
    lower: Array,
    into: Array,
) -> None:
    """Fill in one order's probabilities and its contexts' back-off weights."""
    ids = table.ids_of_order(order)
    counts = all_counts[ids]
    if order == 1:
        contexts = np.zeros(len(counts), np.int32)
        context_ids = slice(0, 1)
        shorter: Array | float = 1 / (len(counts) - 1)
    else:
        context_ids = table.ids_of_order(order - 1)
        contexts = table.parts_of_order(order)[0] - context_ids.start
        shorter = 10 ** lower[suffixes[ids], LOG_PROBABILITY].astype(np.float64)
    size = context_ids.stop - context_ids.start
    kept = (counts - discounts(counts)[np.minimum(counts, 3)]) * keep[ids]
    totals = np.bincount(contexts, counts, size)
    left_over = 1 - ratio(np.bincount(contexts, kept, size), totals)
    probabilities = ratio(kept, totals[contexts]) + left_over[contexts] * shorter
    into[ids, LOG_PROBABILITY] = np.log10(probabilities)
    if order > 1:
        into[context_ids, BACKOFF] = np.log10(left_over)


def discounts(counts: Array) -> Array:
    """Return what is taken from a count of 0, 1, 2, and 3 or more."""
    seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5].astype(np.float64)
    if not seen[:3].all():
        return _FALLBACK_DISCOUNTS
    times = np.arange(1, 4)
    estimate = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:3]
    return np.append(0, estimate) if (estimate > 0).all() else _FALLBACK_DISCOUNTS


def _spellings(table: NgramTable, text: Tokens) -> list[str]:
    example = np.zeros(len(table.word_keys), np.int64)
    example[table.find_words(text.keys).values] = np.arange(len(text.keys.values))
    return [*MARKERS, *text.spellings(example[len(MARKERS) :])]


def _forward(context: BuildContext, sentences: list[str]) -> LanguageModel:
    return train_language_model(tokenise(sentences), _ORDER, prune_from=_PRUNE_FROM)


def _backward(context: BuildContext, sentences: list[str]) -> LanguageModel:
    return train_language_model(tokenise(sentences), _ORDER, backward=True, prune_from=_PRUNE_FROM)


def _describe(model: LanguageModel) -> str:
    words = len(model.table.word_keys)
    ngrams = len(model.table)
    return f"order {model.order}, {words:,} words, {ngrams:,} n-grams"


def _declare(side: Side) -> list[Resource]:
    text = (f"{side}-lm-text",)
    return [
        Resource(
            f"{side}-lm",
            _forward,
            built_from=text,
            override=f"{side}-arpa",
            stored_as=LanguageModel,
            describe=_describe,
        ),
        Resource(
            f"{side}-backward-lm",
            _backward,
            built_from=text,
            stored_as=LanguageModel,
            describe=_describe,
        ),
    ]


RESOURCES = [*_declare("source"), *_declare("target")]
