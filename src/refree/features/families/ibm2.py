"""How ambiguous a sentence's words are under IBM 2, and how well they align with the other side."""

from collections.abc import Iterator

import numpy as np

from refree.features.batch import Batch
from refree.features.family import Column, Family, for_each_side
from refree.records import OTHER_SIDE, Side


def _ambiguity(batch: Batch, side: Side) -> Iterator[Column]:
    lexicon = batch.lexicon(side)
    words = lexicon.given(batch.tokens(side).keys)
    per_word = {("entropy", "-p log2 p over its translations"): lexicon.entropy(words)}
    for least in (0.2, 0.01):
        label = f"entries_{least}", f"its translations with a probability above {least}"
        per_word[label] = lexicon.translations(words, model=2, least=least)
    for (name, meaning), values in per_word.items():
        yield Column(f"{name}.sum", f"sum over {side} tokens of {meaning}", words.sum(values))
        yield Column(f"{name}.mean", f"mean over {side} tokens of {meaning}", words.mean(values))


def _alignment(batch: Batch, side: Side) -> Iterator[Column]:
    other = OTHER_SIDE[side]
    lexicon = batch.lexicon(side)
    words = lexicon.generated(batch.tokens(other).keys)
    alignment = lexicon.align(lexicon.given(batch.tokens(side).keys), words)
    logs = np.log2(alignment.probability)
    links = alignment.strongest_link
    known = words.values >= 0
    for name, meaning, values in (
        ("log2", "log2 probability", words.sum(logs)),
        ("bpw", "bits per word", words.mean(-logs)),
        ("known_bpw", "bits per known word", words.where(known).mean(-logs[known])),
        ("alignment_entropy.sum", "total alignment entropy", words.sum(alignment.entropy)),
        ("alignment_entropy.mean", "mean alignment entropy", words.mean(alignment.entropy)),
        ("jump", "mean distance of links from the diagonal", words.mean(alignment.jump)),
        ("link_strength", "mean of each token's strongest link", words.mean(links)),
        ("linked", "share of tokens with a link above 0.1", words.mean(links > 0.1)),
        (
            "unlinked",
            "share of known tokens with none above 0.01",
            words.mean(known & (links < 0.01)),
        ),
    ):
        yield Column(name, f"IBM 2, the {other} given the {side}: {meaning}", values)


FAMILY = Family(
    "IBM 2 ambiguity and alignment",
    (*for_each_side(_ambiguity, "lexicon"), *for_each_side(_alignment, "lexicon", paired=True)),
)
