"""Targets that copy their source, rightly or wrongly."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from refree.checks.codes import relatives, usual_code
from refree.checks.language import in_foreign_script, reads_as
from refree.checks.survey import GRAM, Survey
from refree.checks.verdict import ERROR, FAILURE, NO_CAP, SEVERE, Finding
from refree.checks.words import EVERYDAY, PARTICLES, is_ordinary, words_of
from refree.text.languages import Languages

# Longer than any usual name.
_LONG_TITLE = 7

_SENTENCE_END = re.compile(r"(?<!\bInc)(?<!\bLtd)(?<!\bCo)(?<!\bCorp)(?<!\b\w)[.!?。！？।؟]\W?$")
_STATEMENT = re.compile(
    r"(?:\$ )?(?:sudo|git|pip3?|npm|npx|yarn|apt|apt-get|brew|conda|cargo|docker|kubectl|curl"
    r"|wget|ssh|cd|ls|rm|mkdir|chmod|systemctl|python3?) (?:\S+ ?){1,5}+$"
    r"|(?:from [\w.]+ )?import [\w.]+(?: as \w+)?;?$|#include\b|def \w+\("
    r"|SELECT .{1,300} FROM |INSERT INTO |DELETE FROM |UPDATE \w+ SET |CREATE TABLE "
    r"|(?:\w+ ){0,3}[\w.\[\]]+ [-+:]?= \S|(?:if|for|while) ?\(.{1,300}[;{}]$|.{1,300}(?:\);|; ?\})$"
)
# What a locale may change in a copy: spaces, quotes, dashes and the marks within numbers.
_LOCAL_MARKS = re.compile(r"""[\s.,:;!?¿¡'"‘’‚“”„«»‹›「」、。،٫٬–—-]+""")
_DIGIT = re.compile(r"(?![0-9])\d")


def suspects(survey: Survey) -> Iterator[int]:
    """Yield the rows whose target takes much of its text from the source, or is very short."""
    later, earlier = survey.echoes
    owners = survey.owners[later]
    shared = owners != survey.owners[earlier]
    copied, repeated = (
        np.bincount(owners[chosen], minlength=len(survey.texts))[1::2]
        for chosen in (shared, ~shared)
    )
    distinct = np.diff(survey.starts)[1::2] - (GRAM - 1) - repeated
    letters = survey.letters.sum(axis=1)[1::2]
    yield from np.flatnonzero((copied >= 0.45 * distinct) | (letters <= GRAM)).tolist()


def judge_copy(
    source: str, target: str, languages: Languages | None
) -> tuple[Finding | None, bool]:
    """Return the fault in what the target copies, if any, and whether it is fine as a copy."""
    identical = _without_locale(source) == _without_locale(target)
    source_words, words = words_of(source), words_of(target)
    if not words or _STATEMENT.match(source.strip()):
        return None, identical
    if [word.lower() for word in words] == [word.lower() for word in source_words]:
        ceiling = _whole_copy_ceiling(source_words, source, languages)
        if ceiling is None:
            return None, identical and _is_label(source_words, source, languages)
    else:
        ceiling = _part_copy_ceiling(source_words, words, languages)
    if ceiling is None or (languages and _may_stay(words, languages)):
        return None, False
    if languages and usual_code(languages[1]) in relatives(languages[0]):
        # Close relatives do share short sentences, and most words of long ones.
        if not identical or len(words) < 5:
            return None, False
        ceiling = ceiling if len(words) >= 12 else NO_CAP
    return Finding("untranslated", ceiling), False


def _without_locale(text: str) -> str:
    plain = _DIGIT.sub(lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text))
    return _LOCAL_MARKS.sub("", plain).casefold()


def _whole_copy_ceiling(words: list[str], text: str, languages: Languages | None) -> float | None:
    ordinary = sum(map(is_ordinary, words))
    everyday = sum(word.lower() in EVERYDAY for word in words)
    is_sentence = bool(_SENTENCE_END.search(text.rstrip()[-8:]))
    joined = " ".join(words)
    # Latin names turn up in text of any script; other scripts rarely travel.
    if languages and in_foreign_script(joined, languages[1]) and in_foreign_script(joined, "en"):
        return FAILURE
    if len(words) == 1:
        if everyday:
            return SEVERE if is_sentence or languages else NO_CAP
        return None
    if ordinary >= 3 or (ordinary and is_sentence and len(words) >= 3):
        return FAILURE
    if ordinary == 2 or (ordinary and (is_sentence or everyday == len(words))):
        return SEVERE if everyday or is_sentence or len(words) > 2 else NO_CAP
    content = sum(len(word) > 1 and word.lower() not in PARTICLES for word in words)
    is_list = text.count(",") >= content / 3
    if not is_list and (content >= _LONG_TITLE or (is_sentence and len(words) >= 4)):
        return FAILURE if is_sentence else SEVERE
    if ordinary:
        return SEVERE if everyday and len(words) > 2 else NO_CAP
    return None


def _is_label(words: list[str], text: str, languages: Languages | None) -> bool:
    """Whether a copy that cannot be faulted is likely right, too."""
    if _SENTENCE_END.search(text.rstrip()[-8:]) and not text.isupper():
        return False
    if len(words) > 1:
        return len(words) <= 5
    (word,) = words
    if word.upper() == word.lower():
        return False
    return not (languages and is_ordinary(word) and in_foreign_script(word, languages[1]))


def _part_copy_ceiling(
    source_words: list[str], words: list[str], languages: Languages | None
) -> float | None:
    # Single words are shared by chance or borrowed; only neighbours count as copied.
    source_pairs = set(pairwise(word.lower() for word in source_words))
    shared = [pair in source_pairs for pair in pairwise(word.lower() for word in words)]
    is_copied = [before or after for before, after in pairwise([False, *shared, False])]
    copied = [word for word, was in zip(words, is_copied, strict=True) if was]
    share = sum(map(len, copied)) / sum(map(len, words))
    longest = max((len(list(run)) + 1 for was, run in groupby(shared) if was), default=0)
    ordinary = sum(map(is_ordinary, copied))
    if languages and ordinary and reads_as(" ".join(copied), languages[1]):
        return None
    if share >= 0.8 and ordinary >= 3 and longest >= 4:
        return FAILURE if share >= 0.9 else SEVERE
    if share >= 0.5 and ordinary >= 4 and longest >= 5:
        return ERROR if share >= 0.65 else NO_CAP
    return None


def _may_stay(words: list[str], languages: Languages) -> bool:
    """Whether the text was in the target's language already."""
    source, target = map(usual_code, languages)
    return source == target or (len(words) >= 4 and reads_as(" ".join(words), target))
