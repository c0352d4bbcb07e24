"""A batch of segments, with the views of it that several families share."""

from collections.abc import Callable, Collection, Sequence
from functools import wraps
from typing import Any, Literal, TypeVar, cast

import numpy as np

from refree._util.arrays import Array
from refree.features.parse_batch import ParseBatch
from refree.neural.predictions import Predictions
from refree.records import SIDES, Segment, Side, Translation
from refree.resources.index import Index
from refree.resources.language_model import LanguageModel, SentenceScores
from refree.resources.lexicon import Lexicon
from refree.resources.resource import Resources
from refree.resources.tagging import PosTagger, TaggedText
from refree.text.matching import Matches, compare
from refree.text.ngrams import Ngrams
from refree.text.ragged import Ragged
from refree.text.terms import terms_by_kind, unshared_words
from refree.text.tokens import Tokens, tokenise

_Method = TypeVar("_Method", bound=Callable[..., Any])

SideOrLinks = Literal["source", "target", "links"]
"""A sequence of keys for each segment: a side's words, or the source's common cover links."""
LINKS: SideOrLinks = "links"

RETRIEVED = 20
POOLED = 10


def _cached(method: _Method) -> _Method:
    @wraps(method)
    def cached(batch: "Batch", *arguments: Any) -> Any:
        key = method.__name__, *arguments
        if key not in batch._views:
            batch._views[key] = method(batch, *arguments)
        return batch._views[key]

    return cast(_Method, cached)


class Batch:
    """Each view is computed on first use and then kept."""

    def __init__(
        self,
        segments: Sequence[Segment],
        resources: Resources,
        predictions: Predictions | None = None,
        inputs: Collection[str] = SIDES,
    ) -> None:
        self.segments = segments
        self.resources = resources
        self.predictions = predictions
        self.sides = [side for side in SIDES if side in inputs]
        self.parsed = ParseBatch(segments, resources, inputs)
        self._views: dict[tuple[Any, ...], Any] = {}

    def __len__(self) -> int:
        return len(self.segments)

    def finished(self) -> "Batch":
        """Free the views of the text, which are large and serve only the features."""
        self._views.clear()
        return self

    def index(self, side: SideOrLinks) -> Index:
        return self.resources[f"{side}-index"]

    def translations(self, side: Side) -> Index:
        return self.resources[f"{side}-translations"]

    def lexicon(self, side: Side) -> Lexicon:
        return self.resources[f"{side}-lexicon"]

    @_cached
    def tokens(self, side: Side, keep_case: bool = False, /) -> Tokens:
        return tokenise([getattr(segment, side) for segment in self.segments], keep_case=keep_case)

    @_cached
    def tagged(self, side: Side, /) -> TaggedText:
        tagger: PosTagger = self.resources[f"{side}-tagger"]
        return tagger.tag([getattr(segment, side) for segment in self.segments])

    def translated(self, role: str) -> list[Translation]:
        """Return a translator's translation of each target."""
        blank = Translation("", (0,) * len(self.resources[role].score_names))
        return [segment.translations.get(role, blank) for segment in self.segments]

    @_cached
    def terms(self) -> dict[str, Ragged]:
        return terms_by_kind(self.tokens("source"), self.tokens("target"))

    def wording_terms(self) -> Ragged:
        """The terms that the `wording` learner weighs. Trigrams recur too rarely to help it."""
        kinds = [terms for name, terms in self.terms().items() if not name.endswith("3gram")]
        unshared = unshared_words(self.tokens("source").keys, self.tokens("target").keys)
        return Ragged.side_by_side([*kinds, *unshared])

    @_cached
    def ngrams(self, side: SideOrLinks, /) -> Ngrams:
        """The side's n-grams, in the ids of its index."""
        keys = self.parsed.links.keys if side == "links" else self.tokens(side).keys
        return self.index(side).table.number(keys)

    @_cached
    def neighbours(self, side: SideOrLinks, /) -> Array:
        """Each sentence's nearest interpretants, best first; -1 where there are too few."""
        return self.index(side).nearest(self.ngrams(side).words, RETRIEVED)

    @_cached
    def nearest(self, side: SideOrLinks, /) -> Array:
        """The neighbours that most features look at."""
        return np.ascontiguousarray(self.neighbours(side)[:, :POOLED])

    @_cached
    def pooled_matches(self, side: SideOrLinks, /) -> Matches:
        """Each sentence against its nearest 1, 2... interpretants together, weighted by idf."""
        index = self.index(side)
        grams = self.ngrams(side).up_to(3)
        return compare(grams, index.ngrams, self.nearest(side), weights=index.idf, pooled=True)

    @_cached
    def language_model_scores(
        self, side: Side, kind: str, orders: tuple[int, ...], /
    ) -> SentenceScores:
        """Scores under the given orders of the side's `lm` or `backward-lm`."""
        model: LanguageModel = self.resources[f"{side}-{kind}"]
        tokens = self.tokens(side, True) if model.keeps_case else self.tokens(side)
        return model.score(tokens.keys, orders)
