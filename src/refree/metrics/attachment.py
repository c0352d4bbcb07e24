"""UAS and LAS as in the CoNLL 2018 shared task, where tokens and sentence breaks may differ."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import Generic, NamedTuple, TypeVar

from refree.syntax.trees.conllu import Sentence
from refree.syntax.trees.words import comparable

_Tag = TypeVar("_Tag")


class Attachment(NamedTuple):
    """For each word of one parse: whether its head is right, and its relation as well."""

    heads: list[bool]
    arcs: list[bool]
    gold_words: int
    """Those that begin within this sentence."""


class OtherTextError(ValueError):
    """Its arguments are the tags of the parse and the gold sentence; None for one that ran out."""


class _Stretch(Generic[_Tag]):
    """Consecutive sentences, as one run of characters and one of words."""

    def __init__(self) -> None:
        self.tags: list[_Tag] = []
        self.sentences: list[Sentence] = []
        self.ends: list[int] = []
        self.size, self.unchecked = 0, ""
        self.forms: list[str] = []
        self.heads: list[int | None] = []
        self.relations: list[str] = []
        self.tokens: list[tuple[int, int, bool]] = []
        """The character and the word that each ends before, and whether it is a multiword."""

    def add(self, tag: _Tag, sentence: Sentence) -> None:
        first = len(self.forms)
        forms = list(map(comparable, sentence.forms))
        multiwords = {token.first: token for token in sentence.multiwords}
        word = 0
        texts = []
        while word < len(forms):
            token = multiwords.get(word)
            texts.append(comparable(token.form) if token else forms[word])
            word = token.end if token else word + 1
            self.size += len(texts[-1])
            self.tokens.append((self.size, first + word, token is not None))
        self.unchecked += "".join(texts)
        self.tags.append(tag)
        self.sentences.append(sentence)
        self.ends.append(self.size)
        self.forms += forms
        if sentence.heads:
            self.heads += [first + head - 1 if head else -1 for head in sentence.heads]
        else:
            self.heads += [None] * len(forms)
        self.relations += sentence.relations


def attachments(
    parses: Iterable[tuple[_Tag, Sentence]], gold: Iterable[tuple[_Tag, Sentence]]
) -> Iterator[tuple[_Tag, Attachment]]:
    """Compare streams, holding only the sentences up to the next break that both have."""
    streams = iter(parses), iter(gold)
    while True:
        firsts = [next(stream, None) for stream in streams]
        if firsts[0] is None or firsts[1] is None:
            if any(firsts):
                raise OtherTextError(*(first and first[0] for first in firsts))
            return
        own, theirs = _Stretch[_Tag](), _Stretch[_Tag]()
        sides = own, theirs
        own.add(*firsts[0])
        theirs.add(*firsts[1])
        if not own.forms:
            yield own.tags[0], Attachment([], [], len(theirs.forms))
            continue
        while True:
            shared = len(commonprefix([own.unchecked, theirs.unchecked]))  # noqa: RUF071
            own.unchecked, theirs.unchecked = own.unchecked[shared:], theirs.unchecked[shared:]
            if not (own.unchecked or theirs.unchecked):
                break
            behind = 1 if own.unchecked else 0
            more = None if sides[behind].unchecked else next(streams[behind], None)
            if more is None:
                raise OtherTextError(own.tags[-1], theirs.tags[-1])
            sides[behind].add(*more)
        yield from zip(own.tags, _compare(own, theirs), strict=True)


def _compare(own: _Stretch[_Tag], gold: _Stretch[_Tag]) -> Iterator[Attachment]:
    partners = {-1: -1, **_aligned(own, gold)}
    heads, arcs = [False] * len(own.forms), [False] * len(own.forms)
    for word, head in enumerate(own.heads):
        if word in partners and head in partners and partners[head] == gold.heads[partners[word]]:
            heads[word] = True
            arcs[word] = own.relations[word] == gold.relations[partners[word]]
    gold_words = [0] * len(own.ends)
    start = 0
    before = 0
    for end, word, _ in gold.tokens:
        gold_words[min(bisect_right(own.ends, start), len(own.ends) - 1)] += word - before
        start, before = end, word
    first = 0
    for sentence, count in zip(own.sentences, gold_words, strict=True):
        words = slice(first, first + len(sentence.forms))
        first = words.stop
        yield Attachment(heads[words], arcs[words], count)


def _aligned(own: _Stretch[_Tag], gold: _Stretch[_Tag]) -> dict[int, int]:
    """Pair words with the same characters or, where there are multiwords, the same form."""
    shared = {end for end, _, _ in own.tokens} & {end for end, _, _ in gold.tokens}
    partners: dict[int, int] = {}
    for (words, several), (others, other_several) in zip(
        _cells(own.tokens, shared), _cells(gold.tokens, shared), strict=False
    ):
        if several or other_several:
            forms = [own.forms[word] for word in words], [gold.forms[word] for word in others]
            for at, other_at, size in SequenceMatcher(None, *forms).get_matching_blocks():
                partners |= dict(zip(words[at : at + size], others[other_at:], strict=False))
        elif len(words) == len(others) and (len(words) == 1 or own.tokens == gold.tokens):
            partners |= dict(zip(words, others, strict=True))
    return partners


def _cells(tokens: Sequence[tuple[int, int, bool]], cuts: set[int]) -> list[tuple[range, bool]]:
    """Return the words between each two cuts, and whether a multiword is among them."""
    cells = []
    first = 0
    several = False
    for (end, word, is_multiword), following in zip(tokens, [*tokens[1:], None], strict=False):
        several |= is_multiword
        if end in cuts and (following is None or following[0] > end):
            cells.append((range(first, word), several))
            first, several = word, False
    return cells
