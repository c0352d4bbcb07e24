"""IBM 1 probabilities of the other side, and of the translations of retrieved interpretants."""

from collections.abc import Iterator

import numpy as np

from refree._util.arrays import Array, ratio
from refree.features.batch import Batch
from refree.features.family import NEIGHBOURHOODS, Column, Family, for_each_side, mean_of_first
from refree.records import OTHER_SIDE, Side
from refree.resources.lexicon import LONGEST_UNIT
from refree.text.ragged import Ragged

_SIZES = tuple(range(1, LONGEST_UNIT + 1))


def _scores(batch: Batch, side: Side, generated: Ragged) -> Iterator[tuple[str, str, Array]]:
    """Yield names, meanings and values of shape (segment, generated sentence)."""
    lexicon = batch.lexicon(side)
    given = lexicon.given(batch.tokens(side).keys)
    unit_logs = lexicon.unit_logs(given, lexicon.generated(generated))
    fluency = batch.language_model_scores(side, "lm", _SIZES).log2
    lengths = generated.lengths.reshape(len(batch), -1)
    for size in _SIZES:
        # Each word lies in `size` units.
        conditional = unit_logs[size - 1].reshape(lengths.shape) / size
        units = np.maximum(lengths - size + 1, 0)
        joint = conditional + fluency[size - 1, :, None]
        for name, meaning, logs, words in (
            ("conditional", f"given the {side}", conditional, units),
            ("joint", f"jointly with the {side}", joint, units + given.lengths[:, None] + 1),
        ):
            how = f"{meaning}, over {size}-gram units,"
            yield f"{name}.{size}gram.log2", f"IBM 1 log2 probability, {how}", logs
            yield f"{name}.{size}gram.bpw", f"IBM 1 bits per word, {how}", ratio(-logs, words)


def _own_pair(batch: Batch, side: Side) -> Iterator[Column]:
    other = OTHER_SIDE[side]
    for name, meaning, values in _scores(batch, side, batch.tokens(other).keys):
        yield Column(name, f"{meaning} of the {other}", values[:, 0])


def _retrieved(batch: Batch, side: Side) -> Iterator[Column]:
    translations = batch.translations(side).keys.take(batch.nearest(side).ravel())
    for name, meaning, values in _scores(batch, side, translations):
        for k in NEIGHBOURHOODS:
            description = f"mean {meaning} of the translations of its {k} nearest"
            yield Column(f"{name}@{k}", description, mean_of_first(values, k))


FAMILY = Family(
    "IBM 1 translation probabilities",
    (
        *for_each_side(_own_pair, "lexicon", "lm", paired=True),
        *for_each_side(_retrieved, "lexicon", "lm", "index", "translations"),
    ),
)
