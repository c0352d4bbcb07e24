"""Targets in the wrong language, and languages that the encoder does not know."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refree.checks.codes import identified_scripts, relatives, scripts_of, twins, usual_code
from refree.checks.scripts import DIGIT, SCRIPTS, weighed_kinds
from refree.checks.survey import Survey
from refree.checks.verdict import FAILURE, NO_CAP, SEVERE, Finding
from refree.checks.words import EVERYDAY, PARTICLES, is_ordinary, words_of
from refree.text.languages import Languages, identifier

# Leads of one language over another, on the scale of `Identifier.evidence`.
_DOUBT = 0.5
_CLEAR = 1.8
_SURE = 2.5
_EXTRA_FOR_RELATIVES = 1.2
_EXTRA_FOR_FEW_WORDS = 1.0
# In English letters. Less text than this is judged by its script alone.
_ENOUGH_TEXT = 15
_SAMPLE_CHARACTERS = 1000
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
    glances = _glances(survey.texts, _has_enough_text(survey))
    yield from _in_source_language(survey, glances)
    if known is not None:
        yield from _not_known(known, survey, glances)


def reads_as(words: list[str], language: str) -> bool:
    """Whether the identifier's first choice is this very language."""
    evidence = _evidence(words)
    return evidence is not None and bool(_lead(evidence, _columns(twins(language))) > 0)


def language_ceiling(words: list[str], language: str) -> float | None:
    """Return the ceiling for words that are clearly not in the language, or else None."""
    letters = weighed_kinds(" ".join(words))[:DIGIT]
    if _is_foreign(letters, language):
        # Any language may spell a name or a term in Latin letters.
        is_text = _is_foreign(letters, "en") or sum(map(is_ordinary, words)) >= 2
        return FAILURE if is_text else None
    if not _can_identify(letters, language) or (evidence := _evidence(words)) is None:
        return None
    lead = _lead_over(language, evidence)
    if lead < _CLEAR:
        return None
    return FAILURE if lead >= _SURE + _EXTRA_FOR_FEW_WORDS * (len(words) < 4) else NO_CAP


def in_foreign_script(text: str, language: str) -> bool:
    """Whether nearly all the letters are of scripts that the language does not use."""
    return _is_foreign(weighed_kinds(text)[:DIGIT], language)


def _not_in(language: str, survey: Survey) -> Iterator[tuple[int, Finding]]:
    letters = survey.letters[1::2]
    doubtful = letters[:, _scripts(frozenset([language]))].sum(axis=1) < 0.5 * letters.sum(axis=1)
    if identified_scripts(language):
        glances = _glances(survey.texts[1::2], _has_enough_text(survey)[1::2])
        doubtful |= _lead_over(language, glances) > _DOUBT
    for row in np.flatnonzero(doubtful).tolist():
        words = _own_words(*survey.texts[2 * row : 2 * row + 2])
        if (ceiling := language_ceiling(words, language)) is not None:
            yield row, Finding("wrong-language", ceiling)


def _in_source_language(survey: Survey, glances: NDArray[Any]) -> Iterator[tuple[int, Finding]]:
    sources, targets = glances[::2], glances[1::2]
    # How far the best language for both sides falls short of each side's own best.
    loss = sources.max(axis=1) + targets.max(axis=1) - (sources + targets).max(axis=1)
    enough = _has_enough_text(survey).reshape(-1, 2).all(axis=1)
    shares = survey.letters / np.maximum(survey.letters.sum(axis=1, keepdims=True), 1)
    same_script = np.minimum(shares[::2], shares[1::2]).sum(axis=1) >= 0.6
    for row in np.flatnonzero((loss <= _DOUBT) & enough & same_script).tolist():
        source, target = survey.texts[2 * row : 2 * row + 2]
        of_source = _evidence(words_of(source[:_SAMPLE_CHARACTERS]))
        of_target = _evidence(_own_words(source, target))
        if of_source is None or of_target is None:
            continue
        language = usual_code(identifier().languages[of_source.argmax()])
        # A translation between twins would look the same, but none is likely from English.
        if language == _NO_LANGUAGE or (len(twins(language)) > 1 and "en" not in twins(language)):
            continue
        columns = _columns(twins(language))
        lead = min(_lead(of_source, columns), _lead(of_target, columns))
        if lead >= _CLEAR:
            yield row, Finding("wrong-language", FAILURE if lead >= _SURE else SEVERE)


def _not_known(
    known: frozenset[str], survey: Survey, glances: NDArray[Any]
) -> Iterator[tuple[int, Finding]]:
    letters = survey.letters
    strange_script = letters[:, ~_scripts(known)].sum(axis=1) > 0.5 * letters.sum(axis=1)
    yield from ((text // 2, _UNKNOWN) for text in np.flatnonzero(strange_script).tolist())
    # Twins of a known language cannot be told from it.
    strange = ~_columns(frozenset([_NO_LANGUAGE]).union(*map(twins, known)))
    for text in np.flatnonzero(_lead(glances, strange) > _CLEAR).tolist():
        evidence = _evidence(words_of(survey.texts[text][:_SAMPLE_CHARACTERS]))
        if evidence is not None and _lead(evidence, strange) >= _SURE:
            yield text // 2, _UNKNOWN


def _has_enough_text(survey: Survey) -> NDArray[Any]:
    return survey.letters.sum(axis=1) >= _ENOUGH_TEXT


def _glances(texts: list[str], wanted: NDArray[Any]) -> NDArray[Any]:
    """Glance at the middle of each text, since an opening is often a name or a date."""
    middles = [
        text[max(len(text) // 2 - 32, 0) :] if is_wanted else ""
        for text, is_wanted in zip(texts, wanted.tolist(), strict=True)
    ]
    return identifier().glance(middles)


def _own_words(source: str, target: str) -> list[str]:
    """Return the target's words, less the names and terms that it takes from the source."""
    borrowed = {word.lower() for word in words_of(source[: 4 * _SAMPLE_CHARACTERS])}
    words = words_of(target[:_SAMPLE_CHARACTERS])
    if sum(is_ordinary(word) for word in words if word.lower() not in borrowed) >= 2:
        borrowed -= PARTICLES | EVERYDAY
    return [word for word in words if word.lower() not in borrowed]


def _evidence(words: list[str]) -> NDArray[Any] | None:
    """Identify words, unless they are too few or look like names."""
    text = " ".join(words)[:_SAMPLE_CHARACTERS]
    if sum(map(is_ordinary, words)) < 2 or weighed_kinds(text).sum() < _ENOUGH_TEXT:
        return None
    return identifier().evidence(text)


def _lead(evidence: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
    """Return how far the best of some columns is ahead of the best of the rest."""
    best, other = (
        evidence[..., chosen].max(axis=-1, initial=-1e9) for chosen in (columns, ~columns)
    )
    return best - other


def _lead_over(language: str, evidence: NDArray[Any]) -> NDArray[Any]:
    own = _columns(twins(language))
    handicaps = np.float32(_EXTRA_FOR_RELATIVES) * (_columns(relatives(language)) & ~own)
    return _lead(evidence - handicaps, ~own)


def _is_foreign(letters: NDArray[Any], language: str) -> bool:
    return bool(letters[_scripts(frozenset([language]))].sum() < 0.1 * letters.sum())


def _can_identify(letters: NDArray[Any], language: str) -> bool:
    return SCRIPTS[letters.argmax()] in identified_scripts(language)


@lru_cache(maxsize=512)
def _columns(languages: frozenset[str]) -> NDArray[Any]:
    return np.array([usual_code(code) in languages for code in identifier().languages])


@lru_cache(maxsize=512)
def _scripts(languages: frozenset[str]) -> NDArray[Any]:
    """Mark the scripts that the languages use; every script, if nothing is known of them."""
    used = set().union(*map(scripts_of, languages))
    return np.array([script in used or not used for script in SCRIPTS])
