"""Decide whether words are in a language, from their script and the identifier's evidence."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from refree.checks.batch import Batch
from refree.checks.check import FAILURE, NO_CAP
from refree.checks.shared.language_facts import (
    identified_scripts,
    relatives,
    scripts_of,
    twins,
    usual_code,
)
from refree.checks.shared.scripts import DIGIT, SCRIPTS, weighed_kinds
from refree.checks.shared.words import is_ordinary
from refree.text.languages import identifier

# Leads of one language over another, on the scale of `Identifier.evidence`.
CLEAR_LEAD = 1.8
SURE_LEAD = 2.5
_EXTRA_FOR_RELATIVES = 1.2
_EXTRA_FOR_FEW_WORDS = 1.0
# In English letters. Less text than this is judged by its script alone.
_ENOUGH_TEXT = 15
SAMPLE_CHARACTERS = 1000
NO_LANGUAGE = "zxx"


def reads_as(words: list[str], language: str) -> bool:
    """Whether the identifier's first choice is this very language."""
    evidence = evidence_of(words)
    return evidence is not None and bool(lead_of(evidence, columns_of(twins(language))) > 0)


def language_ceiling(words: list[str], language: str) -> float | None:
    """Return the ceiling for words that are clearly not in the language, or else None."""
    letters = weighed_kinds(" ".join(words))[:DIGIT]
    if _is_foreign(letters, language):
        # Any language may spell a name or a term in Latin letters.
        is_text = _is_foreign(letters, "en") or sum(map(is_ordinary, words)) >= 2
        return FAILURE if is_text else None
    if not _can_identify(letters, language) or (evidence := evidence_of(words)) is None:
        return None
    lead = lead_over(language, evidence)
    if lead < CLEAR_LEAD:
        return None
    return FAILURE if lead >= SURE_LEAD + _EXTRA_FOR_FEW_WORDS * (len(words) < 4) else NO_CAP


def in_foreign_script(text: str, language: str) -> bool:
    """Whether nearly all the letters are of scripts that the language does not use."""
    return _is_foreign(weighed_kinds(text)[:DIGIT], language)


def has_enough_text(batch: Batch) -> NDArray[Any]:
    return batch.counts.letters.sum(axis=1) >= _ENOUGH_TEXT


def rough_evidence_of_both_sides(batch: Batch) -> NDArray[Any]:
    return rough_evidence(batch.texts, has_enough_text(batch))


def rough_evidence(texts: list[str], wanted: NDArray[Any]) -> NDArray[Any]:
    """Identify the middle of each wanted text, since an opening is often a name or a date."""
    middles = [
        text[max(len(text) // 2 - 32, 0) :] if is_wanted else ""
        for text, is_wanted in zip(texts, wanted.tolist(), strict=True)
    ]
    return identifier().glance(middles)


def evidence_of(words: list[str]) -> NDArray[Any] | None:
    """Identify words, unless they are too few or look like names."""
    text = " ".join(words)[:SAMPLE_CHARACTERS]
    if sum(map(is_ordinary, words)) < 2 or weighed_kinds(text).sum() < _ENOUGH_TEXT:
        return None
    return identifier().evidence(text)


def lead_of(evidence: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
    """Return how far the best of some columns is ahead of the best of the rest."""
    best, other = (
        evidence[..., chosen].max(axis=-1, initial=-1e9) for chosen in (columns, ~columns)
    )
    return best - other


def lead_over(language: str, evidence: NDArray[Any]) -> NDArray[Any]:
    """Return how far the best other language is ahead of this one."""
    own = columns_of(twins(language))
    handicaps = np.float32(_EXTRA_FOR_RELATIVES) * (columns_of(relatives(language)) & ~own)
    return lead_of(evidence - handicaps, ~own)


def _is_foreign(letters: NDArray[Any], language: str) -> bool:
    return bool(letters[script_mask(frozenset([language]))].sum() < 0.1 * letters.sum())


def _can_identify(letters: NDArray[Any], language: str) -> bool:
    return SCRIPTS[letters.argmax()] in identified_scripts(language)


@lru_cache(maxsize=512)
def columns_of(languages: frozenset[str]) -> NDArray[Any]:
    """Select the identifier's columns for these languages."""
    return np.array([usual_code(code) in languages for code in identifier().languages])


@lru_cache(maxsize=512)
def script_mask(languages: frozenset[str]) -> NDArray[Any]:
    """Select the scripts that the languages use; every script, if nothing is known of them."""
    used = set().union(*map(scripts_of, languages))
    return np.array([script in used or not used for script in SCRIPTS])
