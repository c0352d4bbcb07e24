"""The 30 black-box features that bring QuEst's 17 to the DCU paper's 47, under QuEst's ids.

The paper does not list them. These are the ones that fit its description.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from refree._util.arrays import Array, ratio
from refree.features.batch import Batch
from refree.features.family import Column, Family, Part, for_both_sides
from refree.features.quest import punctuation_marks, quartile_columns
from refree.records import SIDES, TARGET, Side
from refree.text.characters import DIGIT, folded_forms
from refree.text.ragged import offsets_of

_CLASSES = {"nouns": ("NOUN", "PROPN"), "verbs": ("VERB", "AUX"), "pronouns": ("PRON",)}
_CONTENT = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_MOST_DIGITS = 30


def _lengths(batch: Batch) -> Iterator[Column]:
    source, target = (batch.tokens(side).keys.lengths for side in SIDES)
    yield Column("1003_source_per_target", "source tokens per target token", ratio(source, target))
    yield Column("1004_target_per_source", "target tokens per source token", ratio(target, source))
    gap = ratio(np.abs(source - target), source)
    yield Column("1005_length_gap", "difference in tokens, per source token", gap)


def _mismatches(batch: Batch) -> Iterator[Column]:
    def count(mark: str) -> Array:
        return punctuation_marks(batch, "target", mark)

    unmatched = sum(np.abs(count(pair[0]) - count(pair[1])) for pair in ("()", "[]", "{}"))
    yield Column("1007_unmatched_brackets", "unmatched brackets in the target", np.array(unmatched))
    yield Column("1008_odd_quotes", "1 if the target has an odd number of quotes", count('"') % 2)


def _perplexity(number: int, side: Side, batch: Batch) -> Iterator[Column]:
    logs = batch.language_model_scores(side, "lm", (3,)).log10[0]
    lengths = batch.tokens(side).keys.lengths
    for name, counting, words in (
        (f"{number}_{side}_perplexity", "counting", lengths + 1),
        (f"{number + 1}_{side}_perplexity_by_words", "not counting", lengths),
    ):
        meaning = f"trigram perplexity of the {side}, {counting} its end as a word"
        yield Column(name, meaning, 10 ** np.minimum(ratio(-logs, words), _MOST_DIGITS))


def _frequencies(batch: Batch) -> Iterator[Column]:
    yield from quartile_columns(batch, 1, 2)
    for number, order in ((1059, 2), (1060, 3)):
        types = batch.ngrams("source").types(order)
        seen = types.mean(types.values < len(batch.index("source").table))
        meaning = f"share of source {order}-gram types seen in the corpus"
        yield Column(f"{number}_seen_{order}grams", meaning, seen)


def _punctuation(batch: Batch) -> Iterator[Column]:
    def gap(*marks: str) -> Array:
        source, target = (punctuation_marks(batch, side, *marks) for side in SIDES)
        return np.abs(source - target)

    yield Column("1062_period_gap", "difference in periods", gap(". 。 ।"))
    yield Column("1064_comma_gap", "difference in commas", gap(", 、 ،"))
    per_token = ratio(gap(), batch.tokens("target").keys.lengths)
    yield Column("1076_punctuation_gap", "difference in punctuation, per target token", per_token)


def _target_tokens(batch: Batch) -> Iterator[Column]:
    tokens = batch.tokens("target")
    points = folded_forms()[tokens.characters.values]
    others = offsets_of((points < ord("a")) | (points > ord("z")))
    numbers = tokens.kinds == DIGIT
    mixed = others[tokens.ends] > others[tokens.starts]
    yield Column("1078_numbers", "share of numbers in the target", tokens.keys.mean(numbers))
    yield Column("1081_not_a_to_z", "share of target tokens not all a-z", tokens.keys.mean(mixed))


def _word_classes(number: int, side: Side, batch: Batch) -> Iterator[Column]:
    tagged = batch.tagged(side)
    if side == TARGET:
        yield Column("1084_content", "share of content words in the target", tagged.share(_CONTENT))
    for step, name in enumerate(("nouns", "verbs")):
        shares = tagged.share(_CLASSES[name])
        yield Column(f"{number + step}_{side}_{name}", f"share of {name} in the {side}", shares)


def _class_ratios(batch: Batch) -> Iterator[Column]:
    for number, (name, tags) in enumerate(_CLASSES.items(), 1092):
        shares = ratio(*(batch.tagged(side).share(tags) for side in SIDES))
        yield Column(f"{number}_{name}_ratio", f"share of {name}: source over target", shares)


FAMILY = Family(
    "30 more of QuEst's black-box features",
    (
        for_both_sides(_lengths),
        Part(_mismatches, reads=(TARGET,)),
        Part(partial(_perplexity, 1010, "source"), ("source-lm",)),
        Part(partial(_perplexity, 1013, "target"), ("target-lm",), (TARGET,)),
        Part(_frequencies, ("source-index",)),
        for_both_sides(_punctuation),
        Part(_target_tokens, reads=(TARGET,)),
        Part(partial(_word_classes, 1088, "source"), ("source-tagger",)),
        Part(partial(_word_classes, 1090, "target"), ("target-tagger",), (TARGET,)),
        for_both_sides(_class_ratios, "source-tagger", "target-tagger"),
    ),
)
