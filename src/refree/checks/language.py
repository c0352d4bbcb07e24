"""Targets in the wrong language, and languages that the encoder does not know."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refree.checks.codes import relatives, scripts_of, usual_code
from refree.checks.scripts import DIGIT, SCRIPTS, weighed_kinds
from refree.checks.survey import Survey
from refree.checks.verdict import FAILURE, NO_CAP, SEVERE, Finding
from refree.checks.words import PARTICLES, is_ordinary, words_of
from refree.text.languages import Languages, identifier

# Leads of one language over another, on the scale of `Identifier.evidence`.
_DOUBT = 0.3
_CLEAR = 1.0
_SURE = 1.5
# In English letters. Less text than this is judged by its script alone.
_ENOUGH_TEXT = 15
_SAMPLE_CHARACTERS = 2000
_NO_LANGUAGE = "zxx"

_UNKNOWN = Finding("unknown-language", NO_CAP)


def find_language_faults(
    survey: Survey, languages: Languages | None, known_languages: Collection[str] | None
) -> Iterator[tuple[int, Finding]]:
    known = None if known_languages is None else frozenset(map(usual_code, known_languages))
    if languages:
        yield from _not_in(languages[1], survey)
        if known is not None and not known.issuperset(map(usual_code, languages)):
            yield from ((row, _UNKNOWN) for row in range(len(survey.texts) // 2))
        return
    glances = identifier().glance([_middle(text) for text in survey.texts])
    yield from _in_source_language(survey, glances)
    if known is not None:
        yield from _not_known(known, survey, glances)


def reads_as(text: str, language: str) -> bool:
    """Whether the identifier's first choice is this very language."""
    model = identifier()
    choice = model.languages[model.evidence(text[:_SAMPLE_CHARACTERS]).argmax()]
    return usual_code(choice) == usual_code(language)


def in_foreign_script(text: str, language: str) -> bool:
    """Whether nearly all the letters are of scripts that the language does not use."""
    letters = weighed_kinds(text)[:DIGIT]
    return bool(letters[_scripts(frozenset([language]))].sum() < 0.1 * letters.sum())


def _not_in(language: str, survey: Survey) -> Iterator[tuple[int, Finding]]:
    letters = survey.letters[1::2]
    totals = letters.sum(axis=1)
    doubtful = letters[:, _scripts(frozenset([language]))].sum(axis=1) < 0.5 * totals
    columns = _columns(relatives(language))
    identifiable = _columns(frozenset([usual_code(language)])).any()
    if identifiable:
        glances = identifier().glance([_middle(text) for text in survey.texts[1::2]])
        doubtful |= (_lead(glances, ~columns) > _DOUBT) & (totals >= _ENOUGH_TEXT)
    for row in np.flatnonzero(doubtful).tolist():
        source, target = survey.texts[2 * row : 2 * row + 2]
        words = _own_words(target, source)
        text = " ".join(words)
        if in_foreign_script(text, language):
            # Any language may spell a name or a term in Latin letters.
            if in_foreign_script(text, "en") or sum(map(is_ordinary, words)) >= 2:
                yield row, Finding("wrong-language", FAILURE)
        elif identifiable and (evidence := _evidence(words)) is not None:
            lead = _lead(evidence, ~columns)
            if lead >= _CLEAR:
                yield row, Finding("wrong-language", FAILURE if lead >= _SURE else NO_CAP)


def _in_source_language(survey: Survey, glances: NDArray[Any]) -> Iterator[tuple[int, Finding]]:
    sources, targets = glances[::2], glances[1::2]
    # How far the best language for both sides falls short of each side's own best.
    loss = sources.max(axis=1) + targets.max(axis=1) - (sources + targets).max(axis=1)
    enough = survey.letters.sum(axis=1).reshape(-1, 2).min(axis=1) >= _ENOUGH_TEXT
    for row in np.flatnonzero((loss <= _DOUBT) & enough).tolist():
        source, target = survey.texts[2 * row : 2 * row + 2]
        of_source = _evidence(words_of(source[:_SAMPLE_CHARACTERS]))
        of_target = _evidence(_own_words(target, source))
        if of_source is None or of_target is None:
            continue
        language = usual_code(identifier().languages[of_source.argmax()])
        # Where a close relative is a likely target, the identifier must rule it out too.
        columns = _columns(frozenset([language, "pcm"] if language == "en" else [language]))
        lead = min(_lead(of_source, columns), _lead(of_target, columns))
        if lead >= _CLEAR / 2 and language != _NO_LANGUAGE:
            yield row, Finding("wrong-language", SEVERE)


def _not_known(
    known: frozenset[str], survey: Survey, glances: NDArray[Any]
) -> Iterator[tuple[int, Finding]]:
    totals = survey.letters.sum(axis=1)
    strange_script = survey.letters[:, ~_scripts(known)].sum(axis=1) > 0.5 * totals
    yield from ((text // 2, _UNKNOWN) for text in np.flatnonzero(strange_script).tolist())
    strange = ~_columns(known | {_NO_LANGUAGE})
    doubtful = (_lead(glances, strange) > _DOUBT) & (totals >= _ENOUGH_TEXT)
    for text in np.flatnonzero(doubtful).tolist():
        evidence = _evidence(words_of(survey.texts[text][:_SAMPLE_CHARACTERS]))
        if evidence is not None and _lead(evidence, strange) >= _SURE:
            yield text // 2, _UNKNOWN


def _middle(text: str) -> str:
    """Skip the opening of a long text, which is often a name, a date or a quotation."""
    return text[max(len(text) // 2 - 32, 0) :][:64]


def _own_words(target: str, source: str) -> list[str]:
    """Return the target's words, less the names and terms that it takes from the source."""
    borrowed = {word.lower() for word in words_of(source)} - PARTICLES
    return [word for word in words_of(target[:_SAMPLE_CHARACTERS]) if word.lower() not in borrowed]


def _evidence(words: list[str]) -> NDArray[Any] | None:
    """Identify words, unless they are too few or look like names."""
    text = " ".join(words)
    if sum(map(is_ordinary, words)) < 2 or weighed_kinds(text).sum() < _ENOUGH_TEXT:
        return None
    return identifier().evidence(text)


def _lead(evidence: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
    """Return how far the best of some columns is ahead of the best of the rest."""
    best, other = (
        evidence[..., chosen].max(axis=-1, initial=-1e9) for chosen in (columns, ~columns)
    )
    return best - other


@lru_cache(maxsize=512)
def _columns(languages: frozenset[str]) -> NDArray[Any]:
    return np.array([usual_code(code) in languages for code in identifier().languages])


@lru_cache(maxsize=512)
def _scripts(languages: frozenset[str]) -> NDArray[Any]:
    """Mark the scripts that the languages use; every script, if nothing is known of them."""
    used = set().union(*map(scripts_of, languages))
    return np.array([script in used or not used for script in SCRIPTS])
