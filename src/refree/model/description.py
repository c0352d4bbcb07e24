"""What a model holds, for `refree info`."""

from typing import Any

from refree.features.extractor import Extractor
from refree.features.parsed import OF_LABELLED_PARSES, UNIT_MODEL
from refree.learning.units import UnitModel
from refree.neural.network import Network
from refree.neural.sentence_encoder import SentenceEncoder
from refree.resources.error_grammars import ErrorGrammars
from refree.resources.familiarity import TRAINING_TEXT, Familiarity
from refree.resources.index import Index
from refree.resources.language_model import LanguageModel
from refree.resources.lexicon import Lexicon
from refree.resources.random_indexing import WordVectors
from refree.resources.scheme import Scheme
from refree.resources.spellings import Spellings
from refree.resources.tagging import PosTagger, TagModel
from refree.resources.treebank import Treebank
from refree.syntax.parsers.ccl import Ccl
from refree.translators import Held


def holdings(extractor: Extractor, reads_terms: bool) -> dict[str, Any]:
    """Describe each resource, and say what text can be read back from them."""
    resources = extractor.resources
    indexes = {
        id(held): held
        for name, held in resources.items()
        if isinstance(held, Index) and name != "links-index"
    }
    of_corpus = resources.keys() - {TRAINING_TEXT, *OF_LABELLED_PARSES, *extractor.runnables}
    return {
        "resources": {name: describe(resource) for name, resource in resources.items()},
        "holds_corpus_text": bool(of_corpus),
        "corpus_sentences": sum(map(len, indexes.values())),
        "holds_training_terms": reads_terms or bool({TRAINING_TEXT, UNIT_MODEL} & resources.keys()),
    }


def describe(resource: object) -> str:
    match resource:
        case Index():
            return f"{len(resource):,} sentences, {resource.words:,} tokens"
        case LanguageModel():
            words, grams = len(resource.table.word_keys), len(resource.table)
            return f"order {resource.order}, {words:,} words, {grams:,} n-grams"
        case Familiarity():
            return f"hashes of {len(resource.term_keys):,} terms of the training rows"
        case Network(name=name, shape=shape):
            return f"{name}: {shape.layers} layers of {shape.encoder.repository}"
        case SentenceEncoder(shape=shape):
            return shape.encoder.repository
        case Lexicon():
            return f"{len(resource.ibm1):,} word pairs"
        case Scheme():
            return f"{resource.kind}: {' '.join(resource.labels)}"
        case Treebank():
            return f"counts and classifiers from {len(resource.fingerprints):,} trees"
        case UnitModel():
            return f"{len(resource.raters)} classifiers, each without a fold of the rows"
        case Ccl():
            return f"a CCL parser of {len(resource.word_keys):,} words"
        case Spellings():
            return "the interpretants' text"
        case Held(decoder=None):
            return f"{resource.kind} {resource.name}".strip() + f", {'-'.join(resource.languages)}"
        case Held(decoder=decoder) if decoder:
            return f"{len(decoder.table.words):,} phrase pairs, {'-'.join(resource.languages)}"
        case PosTagger():
            return "a UDPipe model"
        case TagModel():
            return f"n-grams of tags and {len(resource.kept_words):,} stop words"
        case ErrorGrammars():
            return f"three grammars, of up to {len(resource.union.lefts):,} rules"
        case WordVectors():
            return "random indexing of the interpretants"
        case tuple():
            return f"the {len(resource)} commonest"
    return "counts by n-gram"
