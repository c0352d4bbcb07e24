"""HTER: the edits that turn a translation into its post-edit, per word of the post-edit."""

import numpy as np

from refree.text.tokens import tokenise

# The search for shifts takes minutes on a pair much longer than this.
MAX_WORDS = 1000


def hter(translation: str, post_edit: str, *, tokenised: bool = False) -> float | None:
    """Return TER capped at 1, ignoring case; None if either text is past `MAX_WORDS`.

    Text is tokenised first, unless `tokenised` says that spaces already separate its tokens. An
    empty post-edit scores 1, or 0 if the translation is empty too.
    """
    from sacrebleu.metrics.lib_ter import translation_edit_rate

    if tokenised:
        words, reference = translation.lower().split(), post_edit.lower().split()
    else:
        tokens = tokenise([translation, post_edit])
        spellings = tokens.spellings(np.arange(len(tokens.keys.values)))
        words, reference = spellings[: tokens.keys.offsets[1]], spellings[tokens.keys.offsets[1] :]
    if words == reference:
        return 0.0
    if max(len(words), len(reference)) > MAX_WORDS:
        return None
    return min(1.0, translation_edit_rate(words, reference)[0] / max(len(reference), 1))
