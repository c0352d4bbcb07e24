"""Targets in another language than the one named or, if none is, in the source's language."""

import re
from collections.abc import Iterator

import numpy as np

from refree.checks.batch import Batch
from refree.checks.check import FAILURE, SEVERE, Check, Fault
from refree.checks.shared.language_facts import identified_scripts, relatives, twins, usual_code
from refree.checks.shared.language_identification import (
    CLEAR_LEAD,
    NO_LANGUAGE,
    SAMPLE_CHARACTERS,
    SURE_LEAD,
    columns_of,
    evidence_of,
    has_enough_text,
    in_foreign_script,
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
# The identifier often mistakes a text of fewer words, and needs a greater lead there.
_SHORT = 6
_LEAD_IF_SHORT = 3.5
_KANA = re.compile("[ぁ-ヺｦ-ﾝ]")
_LONGEST_KANJI_LABEL = 24
# The first level of JIS X 0208, in EUC-JP: the kanji of everyday Japanese.
_EVERYDAY_KANJI = re.compile(rb"(?:[\xb0-\xcf][\xa1-\xfe]|[ -~])*")


def find(batch: Batch) -> Iterator[Fault]:
    return _not_in(batch, *batch.languages) if batch.languages else _in_source_language(batch)


def _not_in(batch: Batch, source_language: str, language: str) -> Iterator[Fault]:
    letters = batch.counts.letters[1::2]
    in_own_scripts = letters[:, script_mask(frozenset([language]))].sum(axis=1)
    suspicious = in_own_scripts < 0.5 * letters.sum(axis=1)
    if identified_scripts(language):
        evidence = rough_evidence(batch.texts[1::2], has_enough_text(batch)[1::2])
        suspicious |= lead_over(language, evidence) > _SUSPICIOUS_LEAD
    for row, source, target in batch.pairs(np.flatnonzero(suspicious).tolist()):
        words = _own_words(source, target)
        ceiling = language_ceiling(words, language)
        if ceiling is not None and not _may_be_mistaken(words, source_language or "en", language):
            yield Fault(row, f"the target does not read as `{language}`", ceiling=ceiling)


def _may_be_mistaken(words: list[str], source_language: str, language: str) -> bool:
    """Whether a text that reads as another language is too short for that to be believed."""
    text = " ".join(words)
    if language == "ja" and (_KANA.search(text) or _is_kanji_label("".join(words))):
        return True
    if len(words) >= _SHORT or in_foreign_script(text, language):
        return False
    evidence = identifier().evidence(text)
    best = usual_code(identifier().languages[evidence.argmax()])
    if best in twins(source_language):
        return False
    return best in relatives(language) or bool(lead_over(language, evidence) < _LEAD_IF_SHORT)


def _is_kanji_label(text: str) -> bool:
    """Japanese with no kana reads as Chinese, which soon needs characters that Japanese lacks."""
    try:
        encoded = text.encode("euc-jp")
    except UnicodeEncodeError:
        return False
    return len(text) <= _LONGEST_KANJI_LABEL and bool(_EVERYDAY_KANJI.fullmatch(encoded))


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
