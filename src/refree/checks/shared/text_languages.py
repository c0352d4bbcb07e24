"""The language in which to read each text of a batch."""

import numpy as np

from refree.checks.batch import Batch
from refree.checks.shared.language_identification import rough_evidence_of_both_sides
from refree.text.language_tags import standard_tag
from refree.text.languages import identifier

# On the scale of `Identifier.evidence`. It keeps a stray name from loading another language.
_LEAD_OVER_ENGLISH = 0.7


def tags_of_texts(batch: Batch) -> list[str]:
    """Return a tag for each of `batch.texts`: the given one, or a guess, or "" if there is none."""
    given = [standard_tag(tag) for tag in batch.tags or ("", "")] * len(batch.segments)
    if all(given[:2]):
        return given
    evidence = batch.once(rough_evidence_of_both_sides)
    languages = identifier().languages
    best = evidence.argmax(axis=1)
    english = languages.index("en")
    lead = evidence.max(axis=1) - evidence[:, english]
    guesses = np.where((lead > _LEAD_OVER_ENGLISH) | (best == english), best, len(languages))
    names = [*languages, ""]
    return [tag or names[guess] for tag, guess in zip(given, guesses.tolist(), strict=True)]
