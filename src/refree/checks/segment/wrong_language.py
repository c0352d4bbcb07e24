"""Targets in another language than the one named or, if none is, in the source's language."""

from collections.abc import Iterator

import numpy as np

from refree.checks.batch import Batch
from refree.checks.check import FAILURE, SEVERE, Check, Fault
from refree.checks.shared.language_facts import identified_scripts, twins, usual_code
from refree.checks.shared.language_identification import (
    CLEAR_LEAD,
    NO_LANGUAGE,
    SAMPLE_CHARACTERS,
    SURE_LEAD,
    columns_of,
    evidence_of,
    has_enough_text,
    language_ceiling,
    lead_of,
    lead_over,
    rough_evidence,
    rough_evidence_of_both_sides,
    script_mask,
)
from refree.checks.shared.words import EVERYDAY, PARTICLES, is_ordinary, words_of
from refree.text.languages import identifier

# A lead in the rough evidence from which a row is identified in full.
_SUSPICIOUS_LEAD = 0.5


def find(batch: Batch) -> Iterator[Fault]:
    return _not_in(batch.languages[1], batch) if batch.languages else _in_source_language(batch)


def _not_in(language: str, batch: Batch) -> Iterator[Fault]:
    letters = batch.counts.letters[1::2]
    in_own_scripts = letters[:, script_mask(frozenset([language]))].sum(axis=1)
    suspicious = in_own_scripts < 0.5 * letters.sum(axis=1)
    if identified_scripts(language):
        evidence = rough_evidence(batch.texts[1::2], has_enough_text(batch)[1::2])
        suspicious |= lead_over(language, evidence) > _SUSPICIOUS_LEAD
    for row, source, target in batch.pairs(np.flatnonzero(suspicious).tolist()):
        if (ceiling := language_ceiling(_own_words(source, target), language)) is not None:
            yield Fault(row, f"the target does not read as `{language}`", ceiling=ceiling)


def _in_source_language(batch: Batch) -> Iterator[Fault]:
    evidence, letters = batch.once(rough_evidence_of_both_sides), batch.counts.letters
    sources, targets = evidence[::2], evidence[1::2]
    # How far the best language for both sides falls short of each side's own best.
    loss = sources.max(axis=1) + targets.max(axis=1) - (sources + targets).max(axis=1)
    enough = has_enough_text(batch).reshape(-1, 2).all(axis=1)
    shares = letters / np.maximum(letters.sum(axis=1, keepdims=True), 1)
    same_script = np.minimum(shares[::2], shares[1::2]).sum(axis=1) >= 0.6
    suspicious = (loss <= _SUSPICIOUS_LEAD) & enough & same_script
    for row, source, target in batch.pairs(np.flatnonzero(suspicious).tolist()):
        of_source = evidence_of(words_of(source[:SAMPLE_CHARACTERS]))
        of_target = evidence_of(_own_words(source, target))
        if of_source is None or of_target is None:
            continue
        language = usual_code(identifier().languages[of_source.argmax()])
        # A translation between twins would look the same, but none is likely from English.
        if language == NO_LANGUAGE or (len(twins(language)) > 1 and "en" not in twins(language)):
            continue
        columns = columns_of(twins(language))
        lead = min(lead_of(of_source, columns), lead_of(of_target, columns))
        if lead >= CLEAR_LEAD:
            message = f"the target reads as `{language}`, like the source"
            yield Fault(row, message, ceiling=FAILURE if lead >= SURE_LEAD else SEVERE)


def _own_words(source: str, target: str) -> list[str]:
    """Return the target's words, without the names and terms that it takes from the source."""
    borrowed = {word.lower() for word in words_of(source[: 4 * SAMPLE_CHARACTERS])}
    words = words_of(target[:SAMPLE_CHARACTERS])
    if sum(is_ordinary(word) for word in words if word.lower() not in borrowed) >= 2:
        borrowed -= PARTICLES | EVERYDAY
    return [word for word in words if word.lower() not in borrowed]


CHECK = Check(
    flag="wrong-language",
    severity="error",
    ceiling=FAILURE,
    message="the target is in the wrong language",
    find=find,
)
