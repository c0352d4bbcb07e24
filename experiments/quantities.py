"""How often the checks of quantities flag human translations, and how many changes they find.

python -m experiments.quantities
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from babel.units import format_unit
from tabulate import tabulate

from experiments import datasets
from experiments.flags import change_a_digit
from refree.checks import Verdict, review
from refree.checks.segment import dates, numbers, units
from refree.checks.shared.cldr import locales_of
from refree.records import Segment, in_batches
from refree.text.language_tags import standard_tag

CHECKS = (numbers.CHECK, units.CHECK, dates.CHECK)
CORPORA = {
    "app strings": ("android", "chromium"),
    "prose": ("flores200", "ntrex", "tatoeba", "tico19", "wmt24pp"),
}
# Each unit is replaced by the next of its kind.
UNITS = (
    ("duration-second", "duration-minute", "duration-hour", "duration-day", "duration-year"),
    ("length-meter", "length-kilometer", "length-mile"),
    ("digital-megabyte", "digital-gigabyte"),
)


def translations(corpora: Sequence[str]) -> list[Segment]:
    segments = [
        Segment(row["texts"]["en"], text, languages=("en", standard_tag(tag)))
        for corpus in corpora
        for row in datasets.rows(f"multiway/{corpus}.dev")
        for tag, text in row["texts"].items()
        if tag != "en"
    ]
    return sorted(segments, key=lambda segment: segment.languages)


def verdicts(segments: list[Segment], named: bool) -> Iterator[Verdict]:
    given = segments if named else (one._replace(languages=None) for one in segments)
    for _, batch in in_batches((None, segment) for segment in given):
        yield from review(batch, CHECKS)


def change_a_unit(segment: Segment) -> str:
    """Find an amount of the source as CLDR would write it, and give it another unit."""
    for locale in locales_of(segment.languages[1])[:1]:
        for number in re.findall(r"\b[1-9][0-9]{0,2}\b", segment.source):
            for kind in UNITS:
                for unit, other in zip(kind, kind[1:] + kind[:1], strict=True):
                    length = "short" if unit.startswith("digital") else "long"
                    if format_unit(int(number), unit, length, locale="en") not in segment.source:
                        continue
                    old, new = (
                        format_unit(int(number), one, length, locale=locale)
                        for one in (unit, other)
                    )
                    target = re.sub(rf"\b{re.escape(old)}\b", new, segment.target, count=1)
                    if target != segment.target:
                        return target
    return segment.target


def change_a_name(segment: Segment, table: str) -> str:
    """Replace a month or a weekday that the source names too."""
    english = getattr(locales_of("en")[0], table)["format"]["wide"]
    named = [key for key, name in english.items() if re.search(rf"\w {name}\b", segment.source)]
    for locale in locales_of(segment.languages[1])[:1] if named else ():
        names = getattr(locale, table)["format"]["wide"]
        other = random.Random(segment.target).choice([key for key in names if key not in named])
        return re.sub(rf"(?i)\b{re.escape(names[named[0]])}\b", names[other], segment.target)
    return segment.target


def change_a_number(segment: Segment) -> str:
    """Change a digit of a number that the source has too, outside placeholders."""
    for number in re.findall(r"(?<![\w%{$.,/=])[0-9]+(?![\w$}])", segment.source):
        pattern = rf"(?<![\d%{{$=]){number}(?!\d)"
        return re.sub(pattern, change_a_digit(number), segment.target, count=1)
    return segment.target


FAULTS: dict[str, Callable[[Segment], str]] = {
    "number changed": change_a_number,
    "unit changed": change_a_unit,
    "month changed": lambda segment: change_a_name(segment, "months"),
    "weekday changed": lambda segment: change_a_name(segment, "days"),
}


def false_alarms(sets: dict[str, list[Segment]]) -> str:
    table = {"Flagged (errors) in 10,000": [check.flag for check in CHECKS]}
    for name, segments in sets.items():
        for named in (False, True):
            counts = defaultdict(Counter)
            for verdict in verdicts(segments, named):
                for finding in verdict.findings:
                    counts[finding.flag][finding.severity] += 10_000 / len(segments)
            table[heading(f"{len(segments):,} {name}", named)] = [
                f"{counts[check.flag].total():.1f} ({counts[check.flag]['error']:.1f})"
                for check in CHECKS
            ]
    return tabulate(table, "keys", "github", disable_numparse=True)


def faults_found(segments: list[Segment]) -> str:
    rows = []
    for name, spoil in FAULTS.items():
        spoiled = [
            segment._replace(target=target)
            for segment in segments
            if (target := spoil(segment)) != segment.target
        ]
        row = {"Found (as errors)": f"{name}, in {len(spoiled):,} pairs"}
        for named in (False, True):
            found = list(verdicts(spoiled, named))
            flagged = sum(bool(verdict.findings) for verdict in found) / len(found)
            capped = sum(verdict.ceiling < 1 for verdict in found) / len(found)
            row[heading("all", named)] = f"{flagged:.0%} ({capped:.0%})"
        rows.append(row)
    return tabulate(rows, "keys", "github")


def heading(name: str, named: bool) -> str:
    return f"{name}, --langs" if named else name


def main() -> None:
    sets = {name: translations(corpora) for name, corpora in CORPORA.items()}
    everything = [segment for segments in sets.values() for segment in segments]
    print(false_alarms(sets), faults_found(everything), sep="\n\n")


if __name__ == "__main__":
    main()
