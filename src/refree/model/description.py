"""What a model holds, for `refree info`."""

from typing import Any

from refree.features.extractor import Extractor
from refree.model.resources import RESOURCES
from refree.resources.resource import TextHeld


def holdings(extractor: Extractor, reads_terms: bool) -> dict[str, Any]:
    """Describe each resource, and say what text can be read back from them."""
    descriptions, text_held, sentence_counts = {}, set(), {}
    for name, value in extractor.resources.items():
        declared = RESOURCES[name]
        descriptions[name] = declared.describe(value)
        text_held.add(declared.holds)
        if declared.sentences:
            # Several resources may share the same sentences.
            sentences = declared.sentences(value)
            sentence_counts[id(sentences)] = len(sentences)
    return {
        "resources": descriptions,
        "holds_corpus_text": TextHeld.CORPUS in text_held,
        "corpus_sentences": sum(sentence_counts.values()),
        "holds_training_terms": reads_terms or TextHeld.TRAINING_TERMS in text_held,
    }
