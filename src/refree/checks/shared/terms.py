"""Find a glossary's terms in a segment, in their inflected forms too."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

import regex

from refree.text.characters import UNSPACED_SCRIPTS
from refree.text.offsets import Range, TrackedText

_WORD = regex.compile(rf"(?V1)[{UNSPACED_SCRIPTS}]|[\w--[{UNSPACED_SCRIPTS}]]+[+#]*")
_SOURCE_ENDINGS = ("", "s", "es", "e", "en", "n")
_LEAST_STEM = 4
# Stands in for a segment that holds only names, and passes as a fine copy.
_NOTHING_TO_TRANSLATE = "OK"

Words = tuple[str, ...]


class Phrase(NamedTuple):
    text: str
    """As the glossary writes it."""
    words: Words

    @classmethod
    def of(cls, text: str) -> "Phrase":
        return cls(text, _words(text))


class Term(NamedTuple):
    source: Phrase
    """With no words, the term applies to every source."""
    translations: Sequence[Phrase]
    forbidden: Sequence[Phrase]
    is_verbatim: bool = False
    """Whether the glossary says not to translate it, so that its stem is not enough."""

    @property
    def is_name(self) -> bool:
        return any(one.words == self.source.words for one in self.translations)


class TermUse(NamedTuple):
    """How one segment treats the terms that apply to it."""

    missing: list[tuple[Term, list[Range]]]
    """With their ranges in the source."""
    forbidden: list[tuple[Phrase, list[Range]]]
    """With their ranges in the target."""
    names: tuple[Words, ...]
    """The source's terms that are their own translation."""


class TermIndex:
    """The terms of one language pair, by their first word."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._by_first_word = defaultdict[str, list[Term]](list)
        self._for_every_source: list[Term] = []
        for term in terms:
            if term.source.words:
                self._by_first_word[term.source.words[0]].append(term)
            else:
                self._for_every_source.append(term)

    def use(self, source: str, target: str) -> TermUse | None:
        """Return None if no term applies."""
        found = list(self._terms_in(_words(source)))
        terms = [*{term.source: term for term, _ in found}.values(), *self._for_every_source]
        if not terms:
            return None
        words = _words(target)
        lacking = [term for term in terms if term.translations and not _is_translated(term, words)]
        missing = []
        for term in lacking:
            places = [(at, at + len(term.source.words)) for one, at in found if one is term]
            missing.append((term, _ranges(source, places)))
        forbidden = [(phrase, _ranges(target, at)) for phrase, at in _forbidden_in(words, terms)]
        return TermUse(missing, forbidden, tuple(t.source.words for t in terms if t.is_name))

    def _terms_in(self, words: Words) -> Iterator[tuple[Term, int]]:
        """The longest term wins, so that "hard drive" does not also ask for "drive"."""
        start = 0
        while start < len(words):
            stems = dict.fromkeys(words[start].removesuffix(ending) for ending in _SOURCE_ENDINGS)
            fitting = [
                term
                for stem in stems
                for term in self._by_first_word.get(stem, ())
                if _is_at(term.source.words, words, start)
            ]
            if fitting:
                term = max(fitting, key=lambda t: (len(t.source.words), len(t.source.words[-1])))
                yield term, start
                start += len(term.source.words)
            else:
                start += 1


def without_names(source: str, target: str, names: tuple[Words, ...]) -> tuple[TrackedText, ...]:
    """Return the two texts without the names, or nothing unless both sides have one."""
    pattern = _pattern_of(names)
    edited = TrackedText(source).sub(pattern, " "), TrackedText(target).sub(pattern, " ")
    if not any(map(str.isalnum, edited[0].text + edited[1].text)):
        edited = (TrackedText(_NOTHING_TO_TRANSLATE),) * 2
    is_on_both_sides = edited[0].text != source and edited[1].text != target
    return edited if is_on_both_sides and all(one.text.strip() for one in edited) else ()


@lru_cache(maxsize=1024)
def _pattern_of(names: tuple[Words, ...]) -> Any:
    longest_first = sorted(names, key=len, reverse=True)
    choices = "|".join(r"\W*".join(map(regex.escape, name)) for name in longest_first)
    return regex.compile(rf"(?i)(?<![\p{{Latin}}\d])(?:{choices})s?(?![\p{{Latin}}\d])")


def _words(text: str) -> Words:
    return tuple(_WORD.findall(normalize("NFC", text).lower()))


def _ranges(text: str, places: Iterable[Range]) -> list[Range]:
    """Turn ranges of words into ranges of characters."""
    words = [match.span() for match in _WORD.finditer(text)]
    if len(words) != len(_words(text)):
        # Normalising joined some words, as in decomposed Japanese, so their places are unknown.
        return []
    return [(words[first][0], words[end - 1][1]) for first, end in places]


def _is_translated(term: Term, words: Words) -> bool:
    if term.is_verbatim:
        return any(_has_verbatim(one.words, words) for one in term.translations)
    return any(_holds(one.words, words) for one in term.translations)


def _has_verbatim(name: Words, words: Words) -> bool:
    """A name may take an ending or join a compound, but keeps all its letters."""
    return any(
        all(own in words[at + index] for index, own in enumerate(name))
        for at in _places(name, words, is_loose=True)
    )


def _forbidden_in(words: Words, terms: Sequence[Term]) -> Iterator[tuple[Phrase, list[Range]]]:
    """A forbidden word does not count where it is part of an approved translation."""
    phrases = dict.fromkeys(phrase for term in terms for phrase in term.forbidden)
    if not phrases:
        return
    approved = {
        place
        for term in terms
        for own in term.translations
        for start in _places(own.words, words, is_loose=False)
        for place in range(start, start + len(own.words))
    }
    for phrase in phrases:
        size = len(phrase.words)
        places = [
            (at, at + size)
            for at in _places(phrase.words, words, is_loose=False)
            if not approved.issuperset(range(at, at + size))
        ]
        if places:
            yield phrase, places


def _is_at(term: Words, words: Words, start: int) -> bool:
    return _matches(term, words[start : start + len(term)], is_loose=False)


def _matches(term: Words, words: Words, *, is_loose: bool) -> bool:
    """Strictly, a word may have a plural ending. Loosely, it has the stem, also in a compound."""
    if len(term) != len(words):
        return False
    for own, word in zip(term, words, strict=True):
        if word.startswith(own) and word[len(own) :] in _endings_of(own):
            continue
        stem, plain = _plain(own)[: max(len(own) - 2, _LEAST_STEM)], _plain(word)
        is_inflected = plain.startswith(stem) and len(word) <= len(own) + 3 and len(own) > 1
        if not is_loose or not (is_inflected or (len(own) >= _LEAST_STEM and stem in plain)):
            return False
    return True


def _endings_of(word: str) -> tuple[str, ...]:
    """An ending would turn a short word into another: "a" and "as", "the" and "then"."""
    if len(word) >= _LEAST_STEM:
        return _SOURCE_ENDINGS
    return ("", "s") if len(word) == _LEAST_STEM - 1 else ("",)


def _places(term: Words, words: Words, *, is_loose: bool) -> Iterator[int]:
    starts = range(len(words) - len(term) + 1)
    return (at for at in starts if _matches(term, words[at : at + len(term)], is_loose=is_loose))


def _holds(term: Words, words: Words) -> bool:
    return any(
        next(_places(term, words, is_loose=loose), None) is not None for loose in (False, True)
    )


def _plain(word: str) -> str:
    """Inflection may move an accent or add an umlaut."""
    return word if word.isascii() else regex.sub(r"[\u0300-\u036f]", "", normalize("NFD", word))
