"""The terms of a pair of texts: keys for its words, n-grams and source-target word pairs."""

import numpy as np

from refree._util.arrays import Array
from refree.text.keytable import KeyTable
from refree.text.ngrams import kept_apart, mixed_keys
from refree.text.ragged import Ragged
from refree.text.tokens import Tokens

ENDING = 3
ACROSS = ("across.before", "across.level", "across.after")

# Differs from every kind's number, since both are mixed into keys in the same way.
_EDGE = np.uint64(2**63 + 1)


def terms_by_kind(source: Tokens, target: Tokens) -> dict[str, Ragged]:
    """Return a term of each kind for every token of a side and for its end.

    The `ACROSS` kinds pair each target word with a source word at or beside the diagonal.
    """
    kinds = {}
    for name, keys, longest in (
        ("source", source.keys, 3),
        ("target", target.keys, 3),
        ("ending", target.endings(ENDING), 2),
    ):
        words = keys.padded(last=_EDGE)
        grams = words
        kinds[f"{name}.1gram"] = grams
        for order in range(2, longest + 1):
            grams = words.with_values(mixed_keys(grams.shifted(_EDGE), words.values))
            kinds[f"{name}.{order}gram"] = grams
    sources, targets = kinds["source.1gram"], kinds["target.1gram"]
    kinds = {name: _with_kind(terms, kind) for kind, (name, terms) in enumerate(kinds.items(), 1)}
    for shift, name in enumerate(ACROSS, -1):
        facing = sources.values[_diagonal(sources, targets, shift)]
        # No kind is mixed in, so a word pair is the same term at any of the three shifts.
        kinds[name] = targets.with_values(mixed_keys(facing, targets.values))
    return kinds


def unshared_words(source: Ragged, target: Ragged) -> list[Ragged]:
    """Return the words that only the source has, and only the target, as terms of one kind."""
    rows = np.arange(len(source))
    source_keys, target_keys = kept_apart(source, rows).values, kept_apart(target, rows).values
    only_source = source.where(KeyTable.of(target_keys).find(source_keys) < 0)
    only_target = target.where(KeyTable.of(source_keys).find(target_keys) < 0)
    return [_with_kind(only_source, 0), _with_kind(only_target, 0)]


def _diagonal(sources: Ragged, targets: Ragged, shift: int) -> Array:
    rows = targets.row_of_each_value()
    places = targets.place_in_row() * sources.lengths[rows] // targets.lengths[rows] + shift
    return sources.offsets[rows] + places.clip(0, sources.lengths[rows] - 1)


def _with_kind(terms: Ragged, kind: int) -> Ragged:
    return kept_apart(terms, np.full(len(terms), kind))
