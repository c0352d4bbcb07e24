"""A term that lacks the translation which it has nearly everywhere else in the job.

No glossary is needed. A term's usual translation is a stem that the targets have when the source
has the term, and seldom otherwise.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import regex

from refree.checks.check import Fault, quoted
from refree.checks.job.check import Job, JobCheck
from refree.checks.shared.scripts import is_unspaced
from refree.checks.shared.stop_words import stop_words
from refree.text.characters import UNSPACED_SCRIPTS

# A word that is not part of a placeholder, a tag or a path.
_TERM = re.compile(r"(?<![\w%{<$/.])[^\W\d_]{4,}+(?![\w}>=/])")
_UNSPACED = rf"{UNSPACED_SCRIPTS}\p{{Hangul}}ー"
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]{{2,}}")
_SPACED_WORD = regex.compile(rf"(?V1)(?<![\w%{{<$/])[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]{{4,}}+")
_LEAST_AGREEING = 3
_ROWS_FOR_EACH_ODD = 10
_LONGEST_STEM = 5
# Prose varies its words on purpose.
_LONGEST_TEXT = 300
# These bound the work for each term.
_EXAMPLES = 4
_STEMS_TO_TRY = 4
_ROWS_TO_COMPARE = 100


class _Usual(NamedTuple):
    stem: str
    examples: list[int]
    """A few of the rows that have the stem."""
    lacking: list[int]


def find(job: Job) -> Iterator[Fault]:
    # Without the marks of access keys.
    targets = [target.lower().replace("&", "").replace("_", "") for target in job.targets]
    blamed = set()
    wanted = None if job.wanted is None else set(job.wanted)
    for term, rows in _rows_by_term(job).items():
        if wanted is not None and wanted.isdisjoint(rows):
            continue
        usual = _usual_translation(rows, targets)
        if not usual or not usual.lacking or not _is_specific(usual.stem, rows, targets):
            continue
        word = _whole_word(usual.stem, [targets[row] for row in usual.examples])
        if word in stop_words(job.target_language):
            continue
        # If the examples all say "memory usage", the stem may translate either word.
        phrase = set.intersection(*(_terms_in(job.sources[row]) for row in usual.examples))
        for row in usual.lacking:
            # A term that is kept as it is belongs to a name or to code.
            if row in blamed or term in targets[row] or not phrase <= _terms_in(job.sources[row]):
                continue
            blamed.add(row)
            yield _fault(job, row, term, word, usual, len(rows))


def _terms_in(source: str) -> set[str]:
    return {word.removesuffix("s") for word in _TERM.findall(source.lower())}


def _rows_by_term(job: Job) -> dict[str, list[int]]:
    """Each source counts once. A plural in -s counts as its singular."""
    rows_by_word = defaultdict(list)
    seen = set()
    for row, (source, target) in enumerate(zip(job.sources, job.targets, strict=True)):
        is_short = len(source) <= _LONGEST_TEXT and len(target) <= 2 * _LONGEST_TEXT
        if is_short and source != target and source not in seen:
            seen.add(source)
            for word in _TERM.findall(source.lower()):
                rows_by_word[word].append(row)
    for word in [word for word in rows_by_word if word[-1] == "s" and word[:-1] in rows_by_word]:
        rows_by_word[word[:-1]] += rows_by_word.pop(word)
    return {
        word: sorted(set(rows))
        for word, rows in rows_by_word.items()
        if len(rows) > _LEAST_AGREEING and word not in stop_words(job.source_language)
    }


def _usual_translation(rows: list[int], targets: list[str]) -> _Usual | None:
    """Return the stem that most of the rows have, if few of them lack it."""
    most_odd = min(max(len(rows) // _ROWS_FOR_EACH_ODD, 1), len(rows) - _LEAST_AGREEING)
    examples = rows[:: max(len(rows) // _EXAMPLES, 1)][:_EXAMPLES]
    # At most one of the examples is expected to be odd, so two are enough to propose stems.
    shortest = sorted((targets[row] for row in examples), key=len)[:2]
    stems = dict.fromkeys(stem for target in shortest for stem in _stems_in(target))
    counts = Counter(stem for row in examples for stem in stems if stem in targets[row])
    best = None
    for stem, count in counts.most_common(_STEMS_TO_TRY):
        if count < _LEAST_AGREEING:
            break
        lacking = [row for row in rows if stem not in targets[row]]
        if len(lacking) <= most_odd:
            best = _Usual(stem, [row for row in examples if stem in targets[row]], lacking)
            most_odd = len(lacking) - 1
    return best


def _stems_in(target: str) -> list[str]:
    """Where no spaces separate the words, each pair of characters stands in for one."""
    words = _SPACED_WORD.findall(target)
    stems = [word[: min(max(len(word) - 2, 3), _LONGEST_STEM)] for word in words]
    for run in () if target.isascii() else _UNSPACED_RUN.findall(target):
        stems += [run[start : start + 2] for start in range(len(run) - 1)]
    return stems


def _is_specific(stem: str, rows: list[int], targets: list[str]) -> bool:
    """Whether the stem is much rarer without the term than with it."""
    sample = range(0, len(targets), 1 + len(targets) // _ROWS_TO_COMPARE)
    elsewhere = {row for row in sample if stem in targets[row][: 2 * _LONGEST_TEXT]}
    return 2 * len(elsewhere.difference(rows)) * sample.step <= len(rows)


def _whole_word(stem: str, targets: list[str]) -> str:
    """Return the stem's shortest word or, if there are no spaces, all that the targets share."""
    if not is_unspaced(stem[0], or_hangul=True):
        words = [word for text in targets for word in _SPACED_WORD.findall(text) if stem in word]
        return min(words, key=len, default=stem)
    text = targets[0]
    start = text.index(stem)
    end = start + len(stem)

    def is_shared(part: str) -> bool:
        return part.isalpha() and all(part in target for target in targets)

    while start > 0 and is_shared(text[start - 1 : end]):
        start -= 1
    while end < len(text) and is_shared(text[start : end + 1]):
        end += 1
    return text[start:end]


def _fault(job: Job, row: int, term: str, word: str, usual: _Usual, count: int) -> Fault:
    example = max(usual.examples, key=lambda one: word in job.targets[one].lower())
    written = _find(word, job.targets[example])
    message = (
        f"{quoted([term])} is translated with {quoted([written[0] if written else word])} in "
        f"{count - len(usual.lacking):,} of {count:,} segments, as at {job.place(example)}"
    )
    found = _find(term, job.sources[row])
    return Fault(row, message, source=[found.span()] if found else [])


def _find(word: str, text: str) -> re.Match[str] | None:
    return re.search(re.escape(word), text, re.IGNORECASE)


CHECK = JobCheck(
    flag="inconsistent-term",
    message="a term lacks the translation that it has elsewhere",
    find=find,
)
