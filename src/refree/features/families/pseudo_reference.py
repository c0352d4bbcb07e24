"""How close the target's back-translation comes to the source."""

from collections.abc import Iterator

from refree._util.arrays import ratio
from refree.features.batch import Batch
from refree.features.family import Column, Family, for_both_sides
from refree.metrics.edit_rate import edit_rates
from refree.records import BACK
from refree.text.matching import compare
from refree.text.ngrams import number_together
from refree.text.tokens import tokenise


def _columns(batch: Batch) -> Iterator[Column]:
    back = tokenise([found.text for found in batch.translated(BACK)])
    source = batch.tokens("source")
    words, source_words = number_together([back.keys, source.keys], 4)[1]
    sides = [side.character_keys(spaces=False) for side in (back, source)]
    letters, source_letters = number_together(sides, 6)[1]
    for name, meaning, values in (
        ("bleu", "add-one BLEU", compare(words, source_words).bleu()[:, 0]),
        ("ter", "TER", edit_rates(back.keys, source.keys)),
        ("chrf", "chrF", compare(letters, source_letters).chrf()[:, 0]),
        ("length", "length ratio", ratio(back.keys.lengths, source.keys.lengths)),
    ):
        yield Column(name, f"{meaning} of the back-translation against the source", values)


FAMILY = Family("the back-translation against the source", (for_both_sides(_columns, BACK),))
