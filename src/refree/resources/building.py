"""Step two of an RTM: build from the interpretants the resources that features need.

A resource is named `<side>-<kind>`:

- `index`: that side's interpretants; `diversity`: the company of their n-grams;
- `lm` and `backward-lm`: language models;
- `translations`: an index whose sentence i goes with that side's interpretant i;
- `lexicon`: the probabilities of the other side's words, given this side's;
- `spellings`: the interpretants' characters; `ccl`: a parser that has learned from them;
- `word-vectors`: random indexing, in a space that the two sides share;
- `text` and `lm-text`: the sentences themselves, which no model keeps.

`links-index` and `links-diversity` are of the links that it finds in the source's interpretants.
"""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from refree._util.arrays import Array
from refree._util.progress import bar
from refree.records import OTHER_SIDE, SIDES, Side
from refree.resources.diversity import measure_diversity
from refree.resources.ibm import train_lexicon
from refree.resources.index import Index
from refree.resources.kneser_ney import train_language_model
from refree.resources.random_indexing import WordVectors
from refree.resources.spellings import Spellings
from refree.selection.interpretants import Interpretants, Selector
from refree.syntax.parsers.ccl import Ccl
from refree.syntax.trees.words import Words, set_off
from refree.text.tokens import tokenise

Resources = Mapping[str, Any]

LM_ORDER = 5
# Trigrams and longer that occur once are most of a model's size and little of its worth.
_PRUNE_FROM = 3

CCL = "source-ccl"

_OF_ONE_SIDE = ("index", "diversity", "lm", "backward-lm", "spellings", "ccl", "text", "lm-text")
_OF_A_PAIR = ("translations", "lexicon", "word-vectors")
_OF_LINKS = ("links-index", "links-diversity")


def buildable(interpretants: Interpretants, one_language: bool) -> set[str]:
    """Return the names of the resources that these interpretants allow."""
    kinds = _OF_ONE_SIDE + (_OF_A_PAIR if interpretants.aligned or one_language else ())
    names = {f"{side}-{kind}" for side in interpretants.sentences for kind in kinds}
    return names.union(_OF_LINKS) if CCL in names else names


def build_resources(
    names: Collection[str], interpretants: Interpretants, selector: Selector
) -> Resources:
    """Build the named resources. With one language, the two sides share each of them."""
    builder = _Builder(interpretants, selector)
    jobs = [(side, kind) for side in SIDES for kind in _OF_ONE_SIDE + _OF_A_PAIR]
    jobs = [(side, kind) for side, kind in jobs if f"{side}-{kind}" in names]
    return {
        f"{side}-{kind}": builder.get(side, kind)
        for side, kind in bar("Building resources", jobs, unit="resources")
    } | {name: builder.get("source", name) for name in _OF_LINKS if name in names}


class _Builder:
    def __init__(self, interpretants: Interpretants, selector: Selector) -> None:
        self._sentences, self._selector = interpretants.sentences, selector
        self._one_language = selector.pools.one_language
        self._built: dict[tuple[Side, str], Any] = {}

    def get(self, side: Side, kind: str) -> Any:
        key = ("source" if self._one_language else side), kind
        if key not in self._built:
            self._built[key] = self._build(*key)
        return self._built[key]

    def _build(self, side: Side, kind: str) -> Any:
        match kind:
            case "index":
                return Index.of(tokenise(self._sentences[side]).keys)
            case "diversity":
                return measure_diversity(self.get(side, "index"))
            case "translations":
                return self.get(OTHER_SIDE[side], "index")
            case "lexicon":
                index = self.get(side, "index")
                partners = _nearest_others(index) if self._one_language else None
                return train_lexicon(index, self.get(side, "translations"), partners)
            case "text":
                return self._sentences[side]
            case "word-vectors":
                return WordVectors(self.get(side, "index"))
            case "spellings":
                return Spellings.of(self._sentences[side])
            case "words":
                return Words(set_off(self._sentences[side]))
            case "ccl":
                return Ccl.train(self.get(side, "words"))
            case "links-index":
                return Index.of(self.get(side, "ccl").links(self.get(side, "words")).keys)
            case "links-diversity":
                return measure_diversity(self.get(side, "links-index"))
            case "lm-text":
                return self._selector.language_model_text(side, self._sentences[side])
            case _:
                text = tokenise(self.get(side, "lm-text"))
                backward = kind == "backward-lm"
                return train_language_model(
                    text, LM_ORDER, backward=backward, prune_from=_PRUNE_FROM
                )


def _nearest_others(index: Index) -> Array:
    """Pair each sentence with its nearest different one: a copy would teach nothing."""
    nearest = index.nearest(index.ngrams.words, 4)
    # A sum of hashes is the same only for the same words.
    contents = np.add.reduceat(index.keys.values, index.keys.offsets[:-1])
    differs = (nearest >= 0) & (contents[nearest] != contents[:, None])
    first = differs.argmax(axis=1)
    return np.where(differs.any(axis=1), nearest[np.arange(len(nearest)), first], -1)
