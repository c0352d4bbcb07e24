"""The terms of a pair of texts: keys for its words, short runs of them, and pairs across sides."""

import numpy as np

from refree._util.arrays import Array
from refree.text.keytable import KeyTable
from refree.text.ngrams import kept_apart, mixed_keys
from refree.text.ragged import Ragged
from refree.text.tokens import Tokens

ENDING = 3
ACROSS = ("across.before", "across.level", "across.after")

# Unlike any kind's number, since both are mixed into keys in the same way.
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
        kinds[f"{name}.1gram"] = grams = words = keys.padded(last=_EDGE)
        for order in range(2, longest + 1):
            grams = words.with_values(mixed_keys(grams.shifted(_EDGE), words.values))
            kinds[f"{name}.{order}gram"] = grams
    sources, targets = kinds["source.1gram"], kinds["target.1gram"]
    kinds = {name: _marked(terms, kind) for kind, (name, terms) in enumerate(kinds.items(), 1)}
    for shift, name in enumerate(ACROSS, -1):
        facing = sources.values[_diagonal(sources, targets, shift)]
        # Left unmarked, a pair is the same term wherever its words stand.
        kinds[name] = targets.with_values(mixed_keys(facing, targets.values))
    return kinds


def unshared_words(source: Ragged, target: Ragged) -> list[Ragged]:
    """Return the words that only the source has, and only the target, as terms of one kind."""
    own = [kept_apart(side, np.arange(len(side))).values for side in (source, target)]
    sides = (source, own[0], own[1]), (target, own[1], own[0])
    return [
        _marked(words.where(KeyTable.of(theirs).find(mine) < 0), 0) for words, mine, theirs in sides
    ]


def _diagonal(sources: Ragged, targets: Ragged, shift: int) -> Array:
    rows = targets.row_of_each_value()
    places = targets.place_in_row() * sources.lengths[rows] // targets.lengths[rows] + shift
    return sources.offsets[rows] + places.clip(0, sources.lengths[rows] - 1)


def _marked(terms: Ragged, kind: int) -> Ragged:
    return kept_apart(terms, np.full(len(terms), kind))
