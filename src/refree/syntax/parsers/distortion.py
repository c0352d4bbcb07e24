"""Insert grammatical errors into the sentences of a treebank, keeping their trees (Foster 2007)."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from refree.syntax.parsers.pcfg import Pcfg
from refree.syntax.trees import Parses
from refree.syntax.trees.brackets import Trees
from refree.syntax.trees.words import Words
from refree.text.ragged import Ragged, offsets_of

Leaf = tuple[str, str]
"""A word and its tag."""
Change = tuple[int, list[Leaf]]
"""A word's place, and the words that take that place in the tree."""

KINDS = {"missing": 24, "spelling": 20, "extra": 17, "agreement": 9, "verb_form": 5}
"""With their shares in Foster's corpus of errors."""

# Wagner et al. (2007), by the start of the tag.
_MISSING = {"DT": 28, "VB": 23, "IN": 21, "PR": 10, "NN": 7, "TO": 7, "CC": 2}
_CONFUSABLE_WORDS = 300
_SINGULARS, _PLURALS = "is was has does this that", "are were have do these those"
_NUMBER_PAIRS = list(zip(_SINGULARS.split(), _PLURALS.split(), strict=True))
_OTHER_NUMBER = {"am": "is", **dict(_NUMBER_PAIRS), **{b: a for a, b in _NUMBER_PAIRS}}
_IRREGULAR = ("be been being is", "have had having has", "do done doing does", "go gone going goes")
_VERB_FORMS = ("VB", "VBN", "VBG", "VBZ")
_SINGULAR_DETERMINERS = frozenset({"a", "an", "this", "that", "each", "every", "another"})


class Distorter:
    """Makes English errors out of the words of a treebank with Penn tags."""

    def __init__(self, treebank: Parses, seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._leaves = [(word.lower(), tag) for row in _leaves(treebank) for word, tag in row]
        self._by_tag, self._verbs = defaultdict(list), defaultdict(set)
        for word, tag in self._leaves:
            self._by_tag[tag].append(word)
        self._known = set(self._leaves)
        for word, tag in self._known:
            if tag in _VERB_FORMS:
                self._verbs[_stem(word, tag)].add(word)
        counts = Counter(word for word, _ in self._leaves if word.isalpha())
        common = [word for word, _ in counts.most_common(_CONFUSABLE_WORDS)]
        self._neighbours = {
            word: [w for w in common if _one_edit_apart(word, w)] for word in common
        }

    def distorted(self, parses: Parses, kinds: Mapping[str, float] = KINDS) -> Parses:
        """Give each sentence one error, of a kind that it allows."""
        changes = []
        for row in _leaves(parses):
            found: list[Change] = []
            for kind in _by_weight(self._random, kinds) if row else ():
                if found := list(getattr(self, f"_{kind}")(row)):
                    break
            changes.append([self._random.choice(found)] if found else [])
        return _changed(parses, changes)

    def _missing(self, row: Sequence[Leaf]) -> Iterator[Change]:
        tags = {tag[:2] for _, tag in row if len(row) > 1}
        weights = {tag: share for tag, share in _MISSING.items() if tag in tags}
        for wanted in _by_weight(self._random, weights)[:1]:
            yield from ((place, []) for place, (_, tag) in enumerate(row) if tag[:2] == wanted)

    def _extra(self, row: Sequence[Leaf]) -> Iterator[Change]:
        """The same word again, another with its tag, or any word."""
        place = self._random.randrange(len(row))
        word, tag = leaf = row[place]
        alike = self._random.choice(self._by_tag.get(tag) or [word]), tag
        for extra in ((word.lower(), tag), alike, self._random.choice(self._leaves)):
            yield place, [leaf, extra]

    def _spelling(self, row: Sequence[Leaf]) -> Iterator[Change]:
        for place, (word, _) in enumerate(row):
            if others := self._neighbours.get(word.lower()):
                yield _respelled(row, place, self._random.choice(others))

    def _agreement(self, row: Sequence[Leaf]) -> Iterator[Change]:
        for place, (written, tag) in enumerate(row):
            word = written.lower()
            before = row[place - 1][0].lower() if place else ""
            if word in _OTHER_NUMBER and tag in ("VBZ", "VBP", "VBD", "DT"):
                yield _respelled(row, place, _OTHER_NUMBER[word])
            elif tag == "VBP" or (tag == "NN" and before in _SINGULAR_DETERMINERS):
                forms = word + "s", word + "es", word[:-1] + "ies"
                yield from self._if_known(row, place, forms, "VBZ" if tag == "VBP" else "NNS")
            elif tag == "VBZ":
                yield from self._if_known(row, place, (word[:-1], word[:-2], word[:-3] + "y"), "VB")

    def _verb_form(self, row: Sequence[Leaf]) -> Iterator[Change]:
        for place, (word, tag) in enumerate(row):
            if tag not in _VERB_FORMS:
                continue
            forms = self._verbs.get(_stem(word.lower(), tag), set())
            if others := sorted(forms - {word.lower()}):
                yield _respelled(row, place, self._random.choice(others))

    def _if_known(
        self, row: Sequence[Leaf], place: int, forms: Sequence[str], tag: str
    ) -> list[Change]:
        return [_respelled(row, place, form) for form in forms if (form, tag) in self._known][:1]


def with_words_of(parses: Parses, translations: Words, grammar: Pcfg) -> Parses:
    """Give the trees of post-edits the words of their translations (Wagner 2012)."""
    lexicon = grammar.lexicon
    changes = []
    likeliest = (lexicon.log_probabilities(translations) + np.log(lexicon.totals)).argmax(axis=1)
    tags = [grammar.names[grammar.phrases + tag] for tag in likeliest.tolist()]
    leaves = list(zip(translations.spellings, tags, strict=True))
    for row, ends in zip(
        _leaves(parses), pairwise(translations.keys.offsets.tolist()), strict=True
    ):
        other = leaves[slice(*ends)]
        taken = [list[Leaf]() for _ in row]
        words = [[word.lower() for word, _ in side] for side in (row, other)]
        edits = (
            SequenceMatcher(None, words[0], words[1], autojunk=False).get_opcodes() if row else []
        )
        for _, start, end, first, last in edits:
            for place, (word, tag) in enumerate(other[first:last], start):
                if place < end:
                    # A substituted word keeps the tag of the word that it replaces.
                    taken[place].append((word, row[place][1]))
                else:
                    # An inserted word is attached beside the word before it.
                    taken[max(end - 1, 0)].append((word, tag))
        changes.append(list(enumerate(taken)))
    return _changed(parses, changes)


def _leaves(parses: Parses) -> list[list[Leaf]]:
    names, tags = parses.trees.names, parses.trees.tags
    leaves = list(
        zip(parses.words.spellings, (names[tag] for tag in tags.values.tolist()), strict=True)
    )
    return [leaves[start:end] for start, end in pairwise(tags.offsets.tolist())]


def _changed(parses: Parses, changes: Sequence[Sequence[Change]]) -> Parses:
    trees = parses.brackets
    taken = []
    for row, own in zip(_leaves(parses), map(dict, changes), strict=True):
        taken.append([own.get(place, [leaf]) for place, leaf in enumerate(row)])
    rows = [[leaf for run in row for leaf in run] for row in taken]
    numbers = {n: i for i, n in enumerate(trees.names)}
    tags = [numbers.setdefault(tag, len(numbers)) for row in rows for _, tag in row]
    before = offsets_of(np.array([len(run) for row in taken for run in row], np.int64))
    offsets = before[trees.tags.offsets]
    shifts = np.repeat(offsets[:-1], trees.labels.lengths)
    starts, ends = (
        (before[w] - shifts).astype(np.int32) for w in (trees.first_words, trees.last_words + 1)
    )
    kept = starts < ends
    changed = Trees(
        list(numbers),
        Ragged(np.array(tags, np.int32), offsets),
        trees.labels.where(kept),
        starts[kept],
        ends[kept],
    )
    return Parses(Words([" ".join(word for word, _ in row) for row in rows]), changed)


def _respelled(row: Sequence[Leaf], place: int, word: str) -> Change:
    old, tag = row[place]
    return place, [(word.capitalize() if old[0].isupper() else word, tag)]


def _by_weight(generator: random.Random, weights: Mapping[str, float]) -> list[str]:
    """Shuffle, so that each comes first with a generator in proportion to its weight."""
    return sorted(weights, key=lambda name: generator.expovariate(weights[name]))


def _stem(verb: str, tag: str) -> str:
    for forms in _IRREGULAR:
        if verb in forms.split():
            return forms
    stem = verb.removesuffix({"VBN": "ed", "VBG": "ing", "VBZ": "s"}.get(tag, "")).rstrip("eiy")
    return stem[:-1] if stem[-2:-1] == stem[-1:] else stem


def _one_edit_apart(one: str, other: str) -> bool:
    if len(one) == len(other):
        return sum(a != b for a, b in zip(one, other, strict=True)) == 1
    shorter, longer = sorted((one, other), key=len)
    return any(longer[:at] + longer[at + 1 :] == shorter for at in range(len(longer)))
