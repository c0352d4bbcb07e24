"""The annotation scheme of the trees that a model was trained on: their kind and their labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refree._util.arrays import Array
from refree._util.schema import require, within
from refree._util.storage import stored
from refree.errors import InputError
from refree.records import SECOND_PARSE
from refree.resources.context import BuildContext
from refree.resources.resource import Resource, TextHeld
from refree.syntax.trees import ARCS, BRACKETS, Parses, kind_of
from refree.text.ngrams import first_in_row

SCHEME = "scheme"
SECOND_SCHEME = "second-scheme"

_MOST_UNKNOWN = 0.1
# The share of unseen labels to expect in the same scheme, on top of the Good-Turing estimate.
_USUAL_UNKNOWN = 0.005
_CHANCE = 1e-4
_UNITS_TO_MISS_A_LABEL = 200


@stored("scheme")
@dataclass(frozen=True)
class AnnotationScheme:
    kind: str
    labels: tuple[str, ...]
    """Commonest first."""
    counts: Array

    def validate(self) -> None:
        require(
            self.kind in (BRACKETS, ARCS)
            and self.counts.shape == (len(self.labels),)
            and within(self.counts, 0, np.inf),
            "an annotation scheme's parts do not fit each other",
        )

    @staticmethod
    def of(sentences: Sequence[str], trees: Sequence[str]) -> "AnnotationScheme":
        kind = kind_of(next(filter(None, trees)))
        counts = _label_counts(_read(kind, sentences, trees)).most_common()
        return AnnotationScheme(
            kind, tuple(label for label, _ in counts), np.array([n for _, n in counts])
        )

    def read(self, sentences: Sequence[str], trees: Sequence[str]) -> Parses:
        return _read(self.kind, sentences, trees)

    def rows_with_unknown_labels(self, parses: Parses) -> Array:
        """Return a mask of the trees that have many unknown labels."""
        unknown = self._unknown(parses)
        return (parses.units.mean(unknown) > 2 * _MOST_UNKNOWN) & (parses.units.sum(unknown) > 1)

    def _unknown(self, parses: Parses) -> Array:
        """Return a mask of the units whose label was not seen in training."""
        known = set(self.labels)
        is_unknown = np.array([name not in known for name in parses.trees.names], bool)
        return is_unknown[parses.units.values]

    def check(self, parses: Parses, what: str) -> None:
        """Refuse trees with more new labels than chance explains, or with few of the usual ones."""
        from scipy.special import pdtrc

        found = _label_counts(parses)
        unknown = self._unknown(parses)
        total = len(parses.units.values)
        # A rare label tends to recur within its sentence.
        new_count = int((unknown & first_in_row(parses.units.with_values(parses.label_keys))).sum())
        usual = _USUAL_UNKNOWN + (1 + (self.counts == 1).sum()) / (1 + self.counts.sum())
        absent = np.array([label not in found for label in self.labels], bool)
        if unknown.sum() > _MOST_UNKNOWN * total and pdtrc(new_count - 1, usual * total) < _CHANCE:
            new = [label for label, _ in found.most_common() if label not in self.labels]
            cause = (
                f"{unknown.mean():.0%} of their labels are new to the model, such as {_few(new)}"
            )
        elif total >= _UNITS_TO_MISS_A_LABEL and 2 * self.counts[absent].sum() > self.counts.sum():
            missing = [label for label in self.labels if label not in found]
            cause = f"they lack most of the model's labels, such as {_few(missing)}"
        else:
            return
        raise InputError(
            f"{what} are in another annotation scheme: {cause}. Train a model on this parser's "
            "output, with gold trees in its scheme."
        )


def _read(kind: str, sentences: Sequence[str], trees: Sequence[str]) -> Parses:
    for tree in filter(None, trees):
        if kind_of(tree) != kind:
            raise InputError(
                f"the model is for trees with {kind}, and these have {kind_of(tree)}: another "
                "annotation scheme. Train a model on this parser's output."
            )
    return Parses.read(sentences, trees, kind)


def _label_counts(parses: Parses) -> Counter[str]:
    counts = np.bincount(parses.units.values).tolist()
    return Counter({name: n for name, n in zip(parses.trees.names, counts, strict=False) if n})


def _few(labels: Sequence[str]) -> str:
    return ", ".join(label[:20] for label in labels[:5])


def _of_parses(context: BuildContext) -> AnnotationScheme:
    trees = [segment.parse or "" for segment in context.segments]
    return AnnotationScheme.of(context.texts("source"), trees)


def _of_second_parses(context: BuildContext) -> AnnotationScheme | None:
    if SECOND_PARSE not in context.segment_inputs:
        return None
    trees = [segment.second_parse or "" for segment in context.segments]
    return AnnotationScheme.of(context.texts("source"), trees)


def _describe(scheme: AnnotationScheme) -> str:
    return f"{scheme.kind}: {' '.join(scheme.labels)}"


RESOURCES = [
    Resource(
        SCHEME, _of_parses, stored_as=AnnotationScheme, describe=_describe, holds=TextHeld.NOTHING
    ),
    Resource(
        SECOND_SCHEME,
        _of_second_parses,
        stored_as=AnnotationScheme,
        describe=_describe,
        holds=TextHeld.NOTHING,
    ),
]
