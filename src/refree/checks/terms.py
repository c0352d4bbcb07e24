"""Terms of a glossary that a target lacks or must not have, and names that stay as they are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, NoReturn
from unicodedata import normalize

import regex

from refree._util.progress import note
from refree.checks.verdict import NO_CAP, Finding
from refree.errors import InputError
from refree.formats.localisation.glossaries import Concept
from refree.records import SIDES
from refree.text.characters import UNSPACED_SCRIPTS
from refree.text.languages import Languages

_WORD = regex.compile(rf"(?V1)[{UNSPACED_SCRIPTS}]|[\w--[{UNSPACED_SCRIPTS}]]+[+#]*")
_SOURCE_ENDINGS = ("", "s", "es", "e", "en", "n")
_LEAST_STEM = 4

Words = tuple[str, ...]


class Term(NamedTuple):
    words: Words
    translations: list[Words]
    forbidden: list[Words]


@dataclass(frozen=True)
class Glossary:
    concepts: Sequence[Concept]
    _by_pair: dict[tuple[str, ...], dict[str, list[Term]]] = field(default_factory=dict, init=False)

    def judge(
        self, source: str, target: str, languages: Languages | None
    ) -> tuple[list[Finding], list[Words]]:
        """Return the faults, and the source's names that the glossary leaves untranslated."""
        if not (source or target):
            # A row that is not scored has no text, and no languages either.
            return [], []
        terms, words, flags, names = self._terms(languages), _words(target), set(), []
        found = [*_terms_in(_words(source), terms), *terms.get("", ())]
        approved = {
            place
            for term in found
            for own in term.translations
            for start in _places(own, words, is_loose=False)
            for place in range(start, start + len(own))
        }
        for term in found:
            if term.translations and not any(_holds(own, words) for own in term.translations):
                flags.add("missing-term")
            for own in term.forbidden:
                if any(
                    {*range(at, at + len(own))} - approved
                    for at in _places(own, words, is_loose=False)
                ):
                    flags.add("forbidden-term")
            names += [term.words] * (term.words in term.translations)
        return [Finding(flag, NO_CAP) for flag in flags], names

    def _terms(self, languages: Languages | None) -> dict[str, list[Term]]:
        """Index the terms by their first word. Those under "" apply to any source."""
        pair: tuple[str, str] = (
            SIDES if {*SIDES} & {*self._languages} else languages or self._refuse_to_guess()
        )
        if pair not in self._by_pair:
            terms: dict[Words, Term] = {}
            for concept in self.concepts:
                sources = [*concept.allowed.get(pair[0], ()), *concept.forbidden.get(pair[0], ())]
                for words in filter(None, map(_words, sources)) if sources else [()]:
                    term = terms.setdefault(words, Term(words, [], []))
                    term.translations.extend(
                        filter(None, map(_words, concept.allowed.get(pair[1], ()) if words else ()))
                    )
                    term.forbidden.extend(
                        filter(None, map(_words, concept.forbidden.get(pair[1], ())))
                    )
            index = defaultdict(list)
            for words in sorted(terms, key=len, reverse=True):
                index["".join(words[:1])].append(terms[words])
            if not any(term.translations or term.forbidden for term in terms.values()):
                note(
                    f"The glossary has no terms for {'-'.join(pair)}, only in "
                    f"{', '.join(self._languages)}."
                )
            self._by_pair[pair] = dict(index)
        return self._by_pair[pair]

    @cached_property
    def _languages(self) -> list[str]:
        return list(
            dict.fromkeys(key for one in self.concepts for key in (*one.allowed, *one.forbidden))
        )

    def _refuse_to_guess(self) -> NoReturn:
        raise InputError(
            f"the glossary has terms in {', '.join(self._languages)}, and the input does not say "
            "which its languages are. Name them, as in --langs en-de."
        )


def without_names(text: str, names: Sequence[Words]) -> str:
    for name in sorted(names, key=len, reverse=True):
        pattern = r"\W*".join(map(regex.escape, name))
        text = regex.sub(
            rf"(?<![\p{{Latin}}\d]){pattern}s?(?![\p{{Latin}}\d])",
            " ",
            text,
            flags=regex.IGNORECASE,
        )
    return text


def _words(text: str) -> Words:
    return tuple(_WORD.findall(normalize("NFC", text).lower()))


def _terms_in(words: Words, terms: dict[str, list[Term]]) -> Iterator[Term]:
    """The longest term wins, so that "hard drive" does not also ask for "drive"."""
    start = 0
    while start < len(words):
        stems = dict.fromkeys(words[start].removesuffix(ending) for ending in _SOURCE_ENDINGS)
        fitting = (
            term
            for stem in filter(None, stems)
            for term in terms.get(stem, ())
            if _matches(term.words, words[start : start + len(term.words)], is_loose=False)
        )
        term = max(fitting, key=lambda one: (len(one.words), len(one.words[-1])), default=None)
        yield from [term] if term else []
        start += len(term.words) if term else 1


def _matches(term: Words, words: Words, *, is_loose: bool) -> bool:
    """Strictly, a word may have a plural ending. Loosely, it has the stem, also in a compound."""
    if len(term) != len(words):
        return False
    for own, word in zip(term, words, strict=True):
        endings = (
            _SOURCE_ENDINGS if len(own) >= _LEAST_STEM else _SOURCE_ENDINGS[:2][: len(own) // 3 + 1]
        )
        if word.startswith(own) and word[len(own) :] in endings:
            continue
        stem, plain = _plain(own)[: max(len(own) - 2, _LEAST_STEM)], _plain(word)
        is_inflected = plain.startswith(stem) and len(word) <= len(own) + 3 and len(own) > 1
        if not is_loose or not (is_inflected or (len(own) >= _LEAST_STEM and stem in plain)):
            return False
    return True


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
