"""The unsupervised CCL parser, and the common cover links that it finds in the interpretants."""

from refree.resources.context import BuildContext
from refree.resources.diversity import diversity_resource
from refree.resources.index import Index
from refree.resources.resource import Resource
from refree.syntax.parsers.ccl import Ccl
from refree.syntax.trees.words import Words, set_off

CCL = "source-ccl"


def _split(context: BuildContext, sentences: list[str]) -> Words:
    return Words(set_off(sentences))


def _train(context: BuildContext, words: Words) -> Ccl:
    return Ccl.train(words)


def _index(context: BuildContext, parser: Ccl, words: Words) -> Index:
    return Index.of(parser.links(words).keys)


RESOURCES = [
    Resource("source-words", _split, built_from=("source-text",)),
    Resource(
        CCL,
        _train,
        built_from=("source-words",),
        stored_as=Ccl,
        describe=lambda parser: f"a CCL parser of {len(parser.word_keys):,} words",
    ),
    Resource(
        "links-index",
        _index,
        built_from=(CCL, "source-words"),
        stored_as=Index,
        describe=Index.describe,
    ),
    diversity_resource("links"),
]
