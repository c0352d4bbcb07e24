"""Targets that copy their source, rightly or wrongly."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np

from refree.checks.batch import Batch
from refree.checks.check import FAILURE, MODERATE, NO_CAP, SEVERE, Check, Fault, FineCopy, quoted
from refree.checks.shared.character_counts import GRAM, CharacterCounts
from refree.checks.shared.language_facts import relatives, usual_code
from refree.checks.shared.language_identification import (
    in_foreign_script,
    language_ceiling,
    reads_as,
)
from refree.checks.shared.literals import is_statement, literals_in
from refree.checks.shared.word_use import Use, use_of
from refree.checks.shared.words import (
    EVERYDAY,
    PARTICLES,
    UTTERANCES,
    is_ordinary,
    word_ranges,
    words_of,
)
from refree.text.language_tags import language_of
from refree.text.languages import Languages
from refree.text.offsets import Range

_SENTENCE_END = re.compile(r"(?<!\bInc)(?<!\bLtd)(?<!\bCo)(?<!\bCorp)(?<!\.\w)[.!?。！？।؟]\W?$")
# What a locale may change in a copy.
_LOCAL_PUNCTUATION = re.compile(r"""[\s.,:;!?¿¡'"‘’‚“”„«»‹›「」、。،٫٬]+""")
_DASH = re.compile("[–—−]")
_NATIVE_DIGIT = re.compile(r"(?![0-9])\d")
_UNIT_SIGN = re.compile("[%$€£¥₹₽]")
_DATE = re.compile(r"(?<!\d)(\d{1,4})([./-])(\d\d?)\2(\d{2,4})(?!\d)")
_INFLECTED = re.compile(r"\w{3}(?:ly|ed)\b", re.IGNORECASE)
_REGION = re.compile(r"[a-z]{2,3}-(?:[A-Z]{2}|\d{3})")
_INITIAL = re.compile(r"\b[A-Z]\.\W")
_RAISED_PARTICLE = re.compile(rf"(?<=\w )(?:{'|'.join(map(str.title, sorted(PARTICLES)))})\b(?!\.)")
_PRODUCT_SIGN = re.compile(r"[™®]|[A-Za-z]\d|[a-z][A-Z]|\b(?:Inc|Ltd|LLC|Corp|Edition|Pro)\b")
_LONGEST_LABEL = 4


def find(batch: Batch) -> Iterator[Fault | FineCopy]:
    is_adaptation = _is_adaptation(batch)
    for row, source, target in batch.pairs(_suspects(batch.counts)):
        if is_adaptation:
            if _is_identical(source, target):
                yield FineCopy(row)
        elif found := _judge(row, source, target, batch.languages):
            yield found


def _is_adaptation(batch: Batch) -> bool:
    """Whether the target is a regional variety of the source's language, as in en to en-GB."""
    if not (batch.tags and batch.languages):
        return False
    # A file such as PO that does not name its source's language is nearly always from English.
    source = batch.tags[0] or "en"
    is_region = bool(_REGION.fullmatch(batch.tags[1])) and batch.tags[1] != source
    return is_region and language_of(source) == batch.languages[1] != "zh"


def _suspects(counts: CharacterCounts) -> Iterator[int]:
    """Yield the rows whose target takes much of its text from the source, or is very short."""
    later, earlier = counts.repeats
    owners = counts.owners[later]
    shared = owners != counts.owners[earlier]
    copied, repeated = (
        np.bincount(owners[chosen], minlength=len(counts.lengths))[1::2]
        for chosen in (shared, ~shared)
    )
    distinct = np.diff(counts.starts)[1::2] - (GRAM - 1) - repeated
    letters = counts.letters.sum(axis=1)[1::2]
    yield from np.flatnonzero((copied >= 0.45 * distinct) | (letters <= GRAM)).tolist()


def _judge(
    row: int, source: str, target: str, languages: Languages | None
) -> Fault | FineCopy | None:
    source_words, words = words_of(source), words_of(target)
    if not words or is_statement(source):
        return FineCopy(row) if _is_identical(source, target) else None
    is_whole = [word.lower() for word in words] == [word.lower() for word in source_words]
    if is_whole:
        ceiling = _whole_copy_ceiling(source_words, source, languages)
        if len(words) <= _LONGEST_LABEL and not (languages and languages[0] not in ("", "en")):
            ceiling = _label_ceiling(
                source_words, source, languages[1] if languages else "", ceiling
            )
        if ceiling is None:
            is_fine = _is_label(source_words, source, languages) and _is_identical(source, target)
            return FineCopy(row) if is_fine else None
    else:
        ceiling = _part_copy_ceiling(source_words, words, languages)
    if ceiling is None or (languages and _may_stay(words, languages, is_whole=is_whole)):
        return None
    if _is_citation(words, target):
        may_keep_script = not (languages and in_foreign_script(target, languages[1]))
        ceiling = max(ceiling, NO_CAP if may_keep_script else MODERATE)
    if is_whole:
        message = "the target is a copy of the source"
        return Fault(row, message, [(0, len(source))], [(0, len(target))], ceiling)
    runs = _copied_runs(source_words, words, target)
    message = f"the target copies {quoted(target[start:end] for start, end in runs)}"
    return Fault(row, message, target=runs, ceiling=ceiling)


def _shared_bigrams(source_words: list[str], words: list[str]) -> list[bool]:
    """Tell which pairs of neighbours the source has too. Single words are shared by chance."""
    source_pairs = set(pairwise(word.lower() for word in source_words))
    return [pair in source_pairs for pair in pairwise(word.lower() for word in words)]


def _copied_runs(source_words: list[str], words: list[str], target: str) -> list[Range]:
    ranges, runs = word_ranges(target), []
    for is_shared, run in groupby(enumerate(_shared_bigrams(source_words, words)), itemgetter(1)):
        if is_shared:
            firsts = [index for index, _ in run]
            runs.append((ranges[firsts[0]][0], ranges[firsts[-1] + 1][1]))
    return runs


def _is_identical(source: str, target: str) -> bool:
    """Whether the sides differ at most in letter case, punctuation and the format of numbers."""
    if source == target:
        return True
    plain = _without_locale(source)
    return (
        bool(plain)
        and plain == _without_locale(target)
        and literals_in(source) == literals_in(target)
    )


def _without_locale(text: str) -> str:
    text = _DASH.sub("-", unicodedata.normalize("NFKC", text))
    text = _NATIVE_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    text = _DATE.sub(lambda date: str(sorted(map(int, date.group(1, 3, 4)))), text)
    signs = "".join(_UNIT_SIGN.findall(text))
    return _LOCAL_PUNCTUATION.sub("", _UNIT_SIGN.sub("", text)).casefold() + signs


def _is_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text.rstrip()[-8:]))


def _whole_copy_ceiling(words: list[str], text: str, languages: Languages | None) -> float | None:
    words = list({word.lower(): word for word in words}.values())
    joined = " ".join(words)
    # Latin names turn up in text of any script; other scripts are rarely kept.
    if languages and in_foreign_script(joined, languages[1]) and in_foreign_script(joined, "en"):
        return FAILURE
    is_sentence = _is_sentence(text)
    ordinary = sum(map(is_ordinary, words))
    if len(words) == 1:
        return SEVERE if joined.lower() in UTTERANCES or (ordinary and is_sentence) else None
    if ordinary >= 3 or (is_sentence and len(words) >= (3 if ordinary else 4)):
        return FAILURE
    everyday = sum(word.lower() in EVERYDAY for word in words)
    if is_sentence:
        return SEVERE if ordinary or len(words) == 3 else NO_CAP
    is_sentence_case = any(word.islower() and is_ordinary(word) for word in words)
    if everyday >= 2 or (everyday and (is_sentence_case or len(words) > 3)):
        return SEVERE
    content = sum(word.lower() not in PARTICLES for word in words)
    if content > _longest_name(text):
        return SEVERE if ordinary or _RAISED_PARTICLE.search(text) else MODERATE
    if ordinary == 2 and len(words) > 2:
        return SEVERE
    return NO_CAP if ordinary else None


def _label_ceiling(
    words: list[str], text: str, language: str, by_form: float | None
) -> float | None:
    """Refine the ceiling of an English label by what the target's language does with its words."""
    has_acronyms = not text.isupper() or len(words) == 1
    uses = [
        use_of(word, language)
        for word in words
        if len(word) > 2 and word not in PARTICLES and not (has_acronyms and word.isupper())
    ]
    if not uses or Use.UNKNOWN in uses:
        return by_form
    kept = uses.count(Use.KEPT)
    if kept == len(uses):
        is_prose = (len(words) > 2 and _is_sentence(text)) or any(
            word.lower() in EVERYDAY - UTTERANCES for word in words
        )
        return by_form if is_prose else None
    if by_form is not None and by_form < NO_CAP:
        return by_form
    # One word may well be a name, such as Windows or Pages.
    if not kept and len(uses) > 1 and Use.OFTEN_TRANSLATED in uses:
        return SEVERE
    return NO_CAP if 2 * kept <= len(uses) else by_form


def _longest_name(text: str) -> int:
    """Return the number of words beyond which capitals more likely mean a heading."""
    return 7 if _PRODUCT_SIGN.search(text) else 4


def _is_citation(words: list[str], text: str) -> bool:
    """Whether capitalised text is the title of a work or a list of names, which often stay."""
    capitalised = sum(word[0].isupper() for word in words)
    content = sum(word not in PARTICLES for word in words)
    if len(words) < 5 or text.isupper() or capitalised < 0.7 * content:
        return False
    if in_foreign_script(text, "en") or (words[1].islower() and is_ordinary(words[1])):
        return False
    # A sentence gives itself away by its small words, the more so if they have capitals too.
    small = sum(word.lower() in EVERYDAY for word in words) + len(_RAISED_PARTICLE.findall(text))
    if small > 1 + len(words) // 12:
        return False
    commas = text.count(",")
    if commas >= len(words) / 5 or _INITIAL.search(text):
        return True
    return content < len(words) and (commas > 0 or (not small and "of" in words))


def _is_label(words: list[str], text: str, languages: Languages | None) -> bool:
    """Whether a copy that cannot be faulted is likely right, too."""
    if _is_sentence(text) and not text.isupper():
        return False
    if len(words) > 1:
        # Few names that stay unchanged have letters outside ASCII, or an inflected word.
        is_plain = all(word.isascii() for word in words) or len(words) == 2
        return is_plain and not _INFLECTED.search(text) and not _RAISED_PARTICLE.search(text)
    (word,) = words
    if word.isupper():
        return True
    if word.upper() == word.lower() or word.lower() in EVERYDAY:
        return False
    return not (languages and is_ordinary(word) and in_foreign_script(word, languages[1]))


def _part_copy_ceiling(
    source_words: list[str], words: list[str], languages: Languages | None
) -> float | None:
    shared = _shared_bigrams(source_words, words)
    is_copied = [before or after for before, after in pairwise([False, *shared, False])]
    copied = [word for word, was in zip(words, is_copied, strict=True) if was]
    share = sum(map(len, copied)) / sum(map(len, words))
    longest = max((len(list(run)) + 1 for was, run in groupby(shared) if was), default=0)
    ordinary = sum(map(is_ordinary, copied))
    if languages and ordinary and reads_as(copied, languages[1]):
        return None
    if share >= 0.8 and ordinary >= 3 and longest >= 4:
        return FAILURE if share >= 0.9 else SEVERE
    if share >= 0.5 and ordinary >= 4 and longest >= 5:
        return MODERATE if share >= 0.65 else NO_CAP
    return None


def _may_stay(words: list[str], languages: Languages, *, is_whole: bool) -> bool:
    """Whether copied words may be in the target's language as they are."""
    source, target = map(usual_code, languages)
    if source == target or (len(words) >= 4 and reads_as(words, target)):
        return True
    if target not in relatives(source) or language_ceiling(words, target) is not None:
        return False
    # Close relatives share short sentences, and most words of long ones.
    return not is_whole or len(words) < 8


CHECK = Check(
    flag="untranslated",
    severity="error",
    ceiling=FAILURE,
    message="the target copies text that should have been translated",
    find=find,
    finds_fine_copies=True,
)
