"""HTER: the edits that turn a translation into its post-edit, per word of the post-edit."""

import numpy as np

from refree._util.arrays import Array
from refree.metrics.ter import count_edits
from refree.text.ragged import Ragged, in_pieces
from refree.text.tokens import split_at_spaces, tokenise

# The search for shifts grows with the square of the length.
MAX_WORDS = 1000


def hter(translation: str, post_edit: str, *, tokenised: bool = False) -> float | None:
    """Return TER capped at 1, ignoring case; None if either text is past `MAX_WORDS`.

    Text is tokenised first, unless `tokenised` says that spaces already separate its tokens. An
    empty post-edit scores 1, or 0 if the translation is empty too.
    """
    if tokenised:
        keys = split_at_spaces([" ".join(t.lower().split()) for t in (translation, post_edit)]).keys
    else:
        keys = tokenise([translation, post_edit]).keys
    words, reference = keys[0], keys[1]
    if np.array_equal(words, reference):
        return 0.0
    if max(len(words), len(reference)) > MAX_WORDS:
        return None
    edits = count_edits(words, np.array([0, len(words)]), reference, np.array([0, len(reference)]))
    return min(1.0, int(edits[0]) / max(len(reference), 1))


def edit_rates(translations: Ragged, references: Ragged) -> Array:
    """Return TER, with no cap. Long pairs are compared in proportional pieces."""
    own, theirs, firsts = in_pieces(translations, references)
    edits = count_edits(own.values, own.offsets, theirs.values, theirs.offsets)
    return np.add.reduceat(edits, firsts) / np.maximum(references.lengths, 1)
