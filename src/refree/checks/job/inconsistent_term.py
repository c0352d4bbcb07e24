"""A term that lacks the translation which it has nearly everywhere else in the job.

No glossary is needed. A term's usual translation is a stem that the targets have when the source
has the term, and seldom otherwise.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import regex

from refree.checks.check import Fault, quoted
from refree.checks.job.check import Job, JobCheck
from refree.checks.shared.literals import without_markup
from refree.checks.shared.scripts import is_unspaced
from refree.checks.shared.stop_words import stop_words
from refree.text.characters import UNSPACED_SCRIPTS

_TERM = regex.compile(r"\p{L}[\p{L}\p{M}]{3,}")
_UNSPACED = rf"{UNSPACED_SCRIPTS}\p{{Hangul}}ー"
_TARGET_WORD = regex.compile(
    rf"(?V1)([{_UNSPACED}]{{2,}})|([[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{4,}})"
)
_LEAST_AGREEING = 3
_AGREEING_FOR_EACH_ODD = 9
_LONGEST_STEM = 5
# Prose varies its words on purpose.
_LONGEST_SOURCE = 300
# These bound the work for each term.
_ROWS_TO_PROPOSE = 4
_STEMS_TO_TRY = 4
_ROWS_TO_COMPARE = 100


class _Usual(NamedTuple):
    word: str
    """The translation, as `row` has it."""
    row: int
    lacking: list[int]


def find(job: Job) -> Iterator[Fault]:
    if len(job.segments) <= _LEAST_AGREEING:
        return
    targets = [target.lower().replace("&", "").replace("_", "") for target in job.targets]
    sample = range(0, len(targets), 1 + len(targets) // _ROWS_TO_COMPARE)
    blamed = set()
    for term, rows in _rows_by_term(job).items():
        usual = _usual_translation(job, rows, targets, sample)
        for row in usual.lacking if usual else ():
            # A term that is kept as it is belongs to a name or to code.
            if usual and row not in blamed and term not in targets[row]:
                blamed.add(row)
                yield _fault(job, row, term, usual, len(rows))


def _rows_by_term(job: Job) -> dict[str, list[int]]:
    """Each source counts once. A plural in -s counts as its singular."""
    rows_by_word = defaultdict(list)
    first_rows = dict(zip(reversed(job.sources), reversed(range(len(job.sources))), strict=True))
    for source, row in first_rows.items():
        target = job.targets[row]
        if (
            len(source) <= _LONGEST_SOURCE
            and len(target) <= 3 * _LONGEST_SOURCE
            and source != target
        ):
            for word in _TERM.findall(without_markup(source).lower()):
                rows_by_word[word].append(row)
    for word in [word for word in rows_by_word if word[-1] == "s" and word[:-1] in rows_by_word]:
        rows_by_word[word[:-1]] += rows_by_word.pop(word)
    frequent = {word: rows for word, rows in rows_by_word.items() if len(rows) > _LEAST_AGREEING}
    ignored = stop_words(job.source_language) if frequent else frozenset()
    return {word: sorted(set(frequent[word])) for word in sorted(frequent.keys() - ignored)}


def _usual_translation(
    job: Job, rows: list[int], targets: list[str], sample: range
) -> _Usual | None:
    most_odd = max(len(rows) // (_AGREEING_FOR_EACH_ODD + 1), 1)
    if len(rows) - most_odd < _LEAST_AGREEING:
        return None
    proposing = rows[:: max(len(rows) // _ROWS_TO_PROPOSE, 1)][:_ROWS_TO_PROPOSE]
    stems = Counter(stem for row in proposing for stem in _words_by_stem(targets[row]))
    best = None
    for stem, count in stems.most_common(_STEMS_TO_TRY):
        if count < 2:
            break
        lacking = [row for row in rows if stem not in targets[row]]
        if len(lacking) > most_odd or (best and len(lacking) >= len(best.lacking)):
            continue
        row = next(row for row in proposing if stem in _words_by_stem(targets[row]))
        word = _words_by_stem(targets[row])[stem]
        if word not in stop_words(job.target_language) and _is_specific(
            stem, rows, targets, sample
        ):
            agreeing = [targets[one] for one in proposing if stem in targets[one]]
            best = _Usual(_whole_word(word, agreeing), row, lacking)
    return best


def _whole_word(word: str, targets: list[str]) -> str:
    """Extend a pair of characters to all that the targets share around it."""
    if not is_unspaced(word[0], or_hangul=True):
        return word
    text = targets[0]
    start = text.index(word)
    end = start + len(word)

    def is_shared(part: str) -> bool:
        return part.isalpha() and all(part in target for target in targets)

    while start > 0 and is_shared(text[start - 1 : end]):
        start -= 1
    while end < len(text) and is_shared(text[start : end + 1]):
        end += 1
    return text[start:end]


def _is_specific(stem: str, rows: list[int], targets: list[str], sample: range) -> bool:
    """Whether the stem is much rarer without the term than with it."""
    elsewhere = {row for row in sample if stem in targets[row]}.difference(rows)
    return 2 * len(elsewhere) * sample.step <= len(rows)


def _words_by_stem(target: str) -> dict[str, str]:
    """Where no spaces separate the words, each pair of characters stands in for one."""
    words = {}
    for unspaced, word in _TARGET_WORD.findall(without_markup(target)):
        if word:
            words[word[: min(max(len(word) - 2, 3), _LONGEST_STEM)]] = word
        for start in range(len(unspaced) - 1):
            words[unspaced[start : start + 2]] = unspaced[start : start + 2]
    return words


def _fault(job: Job, row: int, term: str, usual: _Usual, count: int) -> Fault:
    found = regex.search(rf"(?i)\b{term}s?\b", job.sources[row])
    written = regex.search(rf"(?i){usual.word}", job.targets[usual.row])
    message = (
        f"{quoted([term])} is translated with {quoted([written[0] if written else usual.word])} in "
        f"{count - len(usual.lacking)} of {count} segments, as at {job.place(usual.row)}"
    )
    return Fault(row, message, source=[found.span()] if found else [])


CHECK = JobCheck(
    flag="inconsistent-term",
    message="a term lacks the translation that it has elsewhere",
    find=find,
)
