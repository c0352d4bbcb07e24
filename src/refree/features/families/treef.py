"""TreeF (Biçici and Way 2014): the shapes of the given parse and of CCL's."""

from collections.abc import Iterator

import numpy as np

from refree.features.batch import Batch
from refree.features.family import Column, Family, Part
from refree.records import PARSE
from refree.resources.annotation_scheme import SCHEME
from refree.resources.links import CCL
from refree.resources.tree_structures import STRUCTURES
from refree.syntax.trees.brackets import Trees
from refree.syntax.trees.shape import Shapes

_MEANINGS = {
    "numB": "brackets, with tags and the outer one",
    "depthB": "the deepest nesting of brackets",
    "avg_depthB": "depthB over numB",
    "R/L": "brackets on the right of the top branching over those on its left",
    "avg_R/L": "the mean of that ratio over all branchings",
}


def _statistics(prefix: str, whose: str, trees: Trees) -> Iterator[Column]:
    for name, values in Shapes(trees).statistics().items():
        yield Column(f"{prefix}.{name}", f"{whose}: {_MEANINGS[name]}", values)


def _of_ccl(batch: Batch) -> Iterator[Column]:
    return _statistics("ccl", "CCL's tree", batch.parsed.links.trees)


def _of_parse(batch: Batch) -> Iterator[Column]:
    return _statistics("parse", "the parse", batch.parsed.parses.brackets)


def _structures(batch: Batch) -> Iterator[Column]:
    shapes = Shapes(batch.parsed.parses.brackets)
    places = {name: place for place, name in enumerate(batch.resources[STRUCTURES])}
    counts = np.zeros((len(places) + 1, len(batch)))
    found = np.array([places.get(name, -1) for name in shapes.structures()], np.int64)
    np.add.at(counts, (found, shapes.branchings[1]), 1)
    for name, values in zip(places, counts, strict=False):
        yield Column(f"structure.{name}", f"nodes whose children hold {name} brackets", values)


FAMILY = Family(
    "the shapes of the parse and of CCL's tree",
    (
        Part(_of_ccl, (CCL,), (PARSE,)),
        Part(_of_parse, (SCHEME,), (PARSE,)),
        Part(_structures, (SCHEME, STRUCTURES), (PARSE,)),
    ),
)
