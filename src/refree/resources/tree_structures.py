"""The commonest branching structures in the labelled parses, which TreeF counts."""

from collections import Counter

from refree.resources.annotation_scheme import SCHEME, AnnotationScheme
from refree.resources.context import BuildContext
from refree.resources.resource import Resource, TextHeld
from refree.resources.treebank import parses_of
from refree.syntax.trees.shape import Shapes

STRUCTURES = "structures"

_MOST_STRUCTURES = 100


def _commonest(context: BuildContext, scheme: AnnotationScheme) -> tuple[str, ...]:
    counts = Counter(Shapes(parses_of(context.segments, scheme.kind).brackets).structures())
    return tuple(structure for structure, _ in counts.most_common(_MOST_STRUCTURES))


RESOURCES = [
    Resource(
        STRUCTURES,
        _commonest,
        built_from=(SCHEME,),
        stored_as=tuple,
        describe=lambda structures: f"the {len(structures)} commonest",
        holds=TextHeld.NOTHING,
    )
]
