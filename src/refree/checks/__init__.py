"""Plain rules that every model applies beside its learner."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from refree.checks import copying
from refree.checks.language import find_language_faults
from refree.checks.length import find_length_faults
from refree.checks.numbers import judge_numbers
from refree.checks.placeholders import judge_placeholders
from refree.checks.repetition import find_repetition
from refree.checks.scripts import DIGIT, MARKUP
from refree.checks.survey import Survey
from refree.checks.tags import judge_tags
from refree.checks.terms import Glossary, Words, without_names
from refree.checks.verdict import ERROR, FLAGS, WORST, Finding, Verdict
from refree.records import Segment
from refree.text.languages import Languages

__all__ = ["FLAGS", "Verdict", "review"]

_CLEAN = Verdict()
_NOTHING_TO_TRANSLATE = "OK"
_EMPTY = Verdict(("empty",), WORST)
# Each rule sees only the rows that hold a character of its kind.
_PAIR_RULES = ((DIGIT, judge_numbers), (MARKUP, judge_placeholders), (MARKUP, judge_tags))


def review(
    segments: Sequence[Segment],
    *,
    translation: bool,
    languages: Languages | None,
    known_languages: Collection[str] | None,
    glossary: Glossary | None = None,
) -> list[Verdict]:
    """Return a verdict for each segment, which depends on that segment alone. Thread-safe.

    Parameters
    ----------
    translation
        If false, the sides are any two sentences, and only `empty` applies.
    languages
        The codes that the user named, if any. A segment's own come first.
    known_languages
        The codes that the model's encoder knows; None if it has no encoder.
    """
    verdicts, by_pair = [_CLEAN] * len(segments), defaultdict(list)
    for row, segment in enumerate(segments):
        by_pair[segment.languages or languages].append(row)
    for pair, rows in by_pair.items():
        judge = partial(
            _review, translation=translation, languages=pair, known_languages=known_languages
        )
        own = [segments[row] for row in rows]
        found = _with_glossary(own, judge, glossary, pair) if glossary else judge(own)
        for row, verdict in zip(rows, found, strict=True):
            verdicts[row] = verdict
    return verdicts


def _with_glossary(
    segments: list[Segment],
    judge: Callable[[Sequence[Segment]], list[Verdict]],
    glossary: Glossary,
    languages: Languages | None,
) -> list[Verdict]:
    """The other rules do not see a name that is on both sides."""
    findings, masked = [], []
    for segment in segments:
        found, names = glossary.judge(segment.source, segment.target, languages)
        findings.append(found)
        masked.append(_without(segment, names) if names and not found else segment)
    return [
        Verdict.of([*(Finding(flag, verdict.ceiling) for flag in verdict.flags), *found])
        if found
        else verdict
        for verdict, found in zip(judge(masked), findings, strict=True)
    ]


def _without(segment: Segment, names: list[Words]) -> Segment:
    source, target = (without_names(text, names) for text in (segment.source, segment.target))
    if not any(map(str.isalnum, source + target)):
        source = target = _NOTHING_TO_TRANSLATE
    is_on_both_sides = source != segment.source and target != segment.target
    usable = is_on_both_sides and source.strip() and target.strip()
    return segment._replace(source=source, target=target) if usable else segment


def _review(
    segments: Sequence[Segment],
    *,
    translation: bool,
    languages: Languages | None,
    known_languages: Collection[str] | None,
) -> list[Verdict]:
    survey = Survey(segments)
    is_empty = (survey.lengths.reshape(-1, 2).min(axis=1) == 0).tolist()
    verdicts = [_EMPTY if empty else _CLEAN for empty in is_empty]
    if not translation:
        return verdicts

    findings: defaultdict[int, list[Finding]] = defaultdict(list)
    for row, finding in _find_faults(survey, languages, known_languages):
        findings[row].append(finding)
    for row in (row for row, segment in enumerate(segments) if segment.lost_tags):
        findings[row].append(Finding("tags", ERROR))
    fine_copies = set()
    for row in copying.suspects(survey):
        fault, fine = copying.judge_copy(segments[row].source, segments[row].target, languages)
        if fault or fine:
            findings[row] += [fault] if fault else []
        if fine:
            fine_copies.add(row)
    for row, found in findings.items():
        if not is_empty[row]:
            verdicts[row] = Verdict.of(found, fine_as_copy=row in fine_copies)
    return verdicts


def _find_faults(
    survey: Survey, languages: Languages | None, known_languages: Collection[str] | None
) -> Iterator[tuple[int, Finding]]:
    yield from find_language_faults(survey, languages, known_languages)
    yield from find_repetition(survey)
    yield from find_length_faults(survey)
    for kind, judge in _PAIR_RULES:
        for row in survey.rows_with(kind):
            if finding := judge(*survey.texts[2 * row : 2 * row + 2]):
                yield row, finding
