"""A glossary, and which of its terms apply to a language pair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from refree._util.progress import note
from refree.checks.shared.terms import Phrase, Term, TermIndex, TermUse, Words
from refree.errors import InputError
from refree.formats.localisation.concepts import EVERY_LANGUAGE, Concept
from refree.records import SIDES, SOURCE, TARGET, Segment
from refree.text.language_tags import Tags, closeness, language_of

_Ranked = list[tuple[int, Phrase]]
"""Terms with the `closeness` of their tag to the target's."""


@dataclass
class _Entry:
    """What all concepts say of one source term."""

    source: Phrase
    allowed: _Ranked = field(default_factory=list)
    forbidden: _Ranked = field(default_factory=list)
    is_verbatim: bool = False

    def term(self) -> Term:
        """A region's own terms replace those of the language at large."""
        closest = max((rank for rank, _ in self.allowed), default=0)
        overruled = {phrase.words for rank, phrase in self.forbidden if rank > closest}
        translations = [
            phrase
            for rank, phrase in self.allowed
            if rank == closest and phrase.words not in overruled and self.source.words
        ]
        if self.is_verbatim:
            translations.append(self.source)
        forbidden = [phrase for _, phrase in self.forbidden]
        return Term(self.source, list(dict.fromkeys(translations)), forbidden, self.is_verbatim)


@dataclass(frozen=True)
class Glossary:
    concepts: Sequence[Concept]
    _indexes: dict[Tags, TermIndex] = field(default_factory=dict, init=False)

    def uses(self, segments: Sequence[Segment], tags: Tags | None) -> dict[int, TermUse]:
        """Return how each segment that any term applies to treats its terms."""
        uses = {}
        for row, segment in enumerate(segments):
            # A row that is not scored has no text, and no languages either.
            if segment.source or segment.target:
                index = self._index(tags or self._only_direction)
                if use := index.use(segment.source, segment.target):
                    uses[row] = use
        return uses

    def _index(self, tags: Tags) -> TermIndex:
        if tags not in self._indexes:
            self._indexes[tags] = TermIndex(self._terms(*tags))
        return self._indexes[tags]

    def _terms(self, source: str, target: str) -> list[Term]:
        # A table's plain `forbidden` column is for any of the table's languages, and no other.
        has_target = any(_rank(key, TARGET, target) is not None for key in self._languages)
        entries: dict[Words, _Entry] = {}
        for concept in self.concepts:
            allowed = list(_ranked(concept.allowed, target))
            forbidden = list(_ranked(concept.forbidden, target)) if has_target else []
            is_verbatim = _is_verbatim(concept, source, target)
            texts = _source_terms(concept, source, target)
            if is_verbatim and not texts:
                texts = [text for of_language in concept.allowed.values() for text in of_language]
            phrases = [phrase for phrase in map(Phrase.of, texts) if phrase.words]
            for phrase in phrases if texts else [Phrase.of("")]:
                entry = entries.setdefault(phrase.words, _Entry(phrase))
                entry.allowed += allowed
                entry.forbidden += forbidden
                entry.is_verbatim |= is_verbatim and bool(phrase.words)
        terms = [entry.term() for entry in entries.values()]
        if not any(
            term.forbidden or (term.translations and not term.is_verbatim) for term in terms
        ):
            self._say_no_terms(source, target)
        return terms

    def _say_no_terms(self, source: str, target: str) -> None:
        if not all(concept.untranslated for concept in self.concepts):
            note(
                f"The glossary has no translations for {source or '?'}:{target}. Its terms are in "
                f"{', '.join(self._languages)}; --langs chooses among them."
            )

    @cached_property
    def _languages(self) -> list[str]:
        keys = dict.fromkeys(key for concept in self.concepts for key in concept.allowed)
        for concept in self.concepts:
            keys |= dict.fromkeys(key for key in concept.forbidden if key != TARGET)
        return list(keys)

    @cached_property
    def _only_direction(self) -> Tags:
        """A table of sources and targets in one language pair suits an input that names none."""
        directions = {concept.direction for concept in self.concepts}
        if len(directions) == 1 and (direction := directions.pop()):
            return direction
        languages = [key for key in self._languages if key not in SIDES]
        raise InputError(
            f"the glossary has terms in {', '.join(languages)}, and the input does not say which "
            "its languages are. Name them, as in --langs en-de."
        )


def _rank(key: str, side: str, tag: str) -> int | None:
    """Return how closely a concept's key suits one side's tag; None if it does not."""
    if key in SIDES:
        return 0 if key == side else None
    return closeness(key, tag)


def _ranked(terms: Mapping[str, list[str]], target: str) -> Iterator[tuple[int, Phrase]]:
    for key, texts in terms.items():
        if (rank := _rank(key, TARGET, target)) is not None:
            yield from ((rank, phrase) for phrase in map(Phrase.of, texts) if phrase.words)


def _source_terms(concept: Concept, source: str, target: str) -> list[str]:
    """Another region's terms are used if the concept has none for the source's own."""
    terms = [*concept.allowed.items(), *concept.forbidden.items()]
    if not source:
        # The row names only its target's language, so a term in any other may be the source's.
        return [
            text
            for key, texts in terms
            if key != TARGET and language_of(key) != language_of(target)
            for text in texts
        ]
    own = [text for key, texts in terms if _rank(key, SOURCE, source) is not None for text in texts]
    language = language_of(source)
    return own or [
        text for key, texts in terms if language and language_of(key) == language for text in texts
    ]


def _is_verbatim(concept: Concept, source: str, target: str) -> bool:
    return any(
        key == EVERY_LANGUAGE
        or _rank(key, TARGET, target) is not None
        or language_of(key) == language_of(source) != ""
        for key in concept.untranslated
    )
