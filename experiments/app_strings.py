"""How often the checks fault apps' reviewed translations, and how many planted faults they find.

python -m experiments.app_strings APP... [--pofilter PROGRAM] [--errors FILE]

Each APP is a folder of one app's translation files. pofilter, of the Translate Toolkit, is given
the same pairs of texts as PO files.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from tabulate import tabulate

from refree.checks import TRANSLATION_CHECKS, review
from refree.formats.project import find_pairs, read_pair
from refree.formats.reading import Reading
from refree.records import Finding, Segment, in_batches

FAULTS_PER_KIND_AND_APP = 200
# Written apart from the checks' own patterns, so that it plants faults where they may be blind.
PLACEHOLDER = re.compile(
    r"%(?:\d\$)?['.\d]*l*[sdfu]|%L?(?:\d|n\b)|%\{\w+\}|\{ \$[\w-]+ \}|\{\{\w+\}\}"
    # Not the one-word branch of an ICU plural.
    r"|(?<!other )(?<!one )(?<!other)(?<!one)(?<!=\d )\{\w+\}"
)
ELEMENT = re.compile(r"(<(\w+)[^<>]*>)([^<>]*)(</\2>)")
NUMBER = re.compile(r"(?<![\w%$={\[.,:/-])\d+(?![\w$}\]/])", re.ASCII)
UNIT = re.compile(r"(?<=[\d}s] )(?:[KMGT]i?B|km|kg|cm|mm)\b")
# Those of pofilter's checks that look for the same faults.
POFILTER_CHECKS = {
    "placeholders": ("printf", "pythonbraceformat", "variables"),
    "tags": ("xmltags",),
    "quantities": ("numbers",),
    "other": ("urls", "emails", "options", "unchanged"),
}
OUR_CHECKS = {
    "placeholders": ("placeholders",),
    "tags": ("tags",),
    "quantities": ("numbers", "units"),
}
PO_FLAGS = {"c": "c-format", "java-printf": "c-format", "qt": "qt-format"}


def shared(pattern: re.Pattern[str], segment: Segment) -> re.Match[str] | None:
    """Return the last match in the target that the source has too, or whose opening tag it has."""
    found = pattern.finditer(segment.target)
    matches = [match for match in found if match[1 if pattern.groups else 0] in segment.source]
    return matches[-1] if matches else None


def rewrite(
    pattern: re.Pattern[str], change: Callable[[re.Match[str]], str]
) -> Callable[[Segment], str]:
    def plant(segment: Segment) -> str:
        text, match = segment.target, shared(pattern, segment)
        return text[: match.start()] + change(match) + text[match.end() :] if match else text

    return plant


def drop_placeholder(segment: Segment) -> str:
    """A plural form for one number may drop it, so that is no fault."""
    match, plural = shared(PLACEHOLDER, segment), segment.metadata.plural
    if match is None or (plural and plural.is_single_number):
        return segment.target
    return segment.target.replace(match[0], "")


def other_placeholder(match: re.Match[str]) -> str:
    if "{" in match[0]:
        return re.sub(r"\w+", lambda name: f"{name[0]}o", match[0])
    last = match[0][-1]
    if last.isdigit() or last == "n":
        return "%9"
    return match[0][:-1] + ("d" if last == "s" else "s")


def broken_placeholder(match: re.Match[str]) -> str:
    return match[0][:-1] if "{" in match[0] else f"{match[0][1:]}%"


def other_unit(match: re.Match[str]) -> str:
    others = {"km": "cm", "kg": "mg", "cm": "mm", "mm": "cm"}
    return others.get(match[0]) or ("M" if match[0][0] == "G" else "G") + match[0][1:]


FAULTS: dict[tuple[str, str], Callable[[Segment], str]] = {
    ("placeholders", "dropped"): drop_placeholder,
    ("placeholders", "changed"): rewrite(PLACEHOLDER, other_placeholder),
    ("placeholders", "broken"): rewrite(PLACEHOLDER, broken_placeholder),
    ("placeholders", "added"): rewrite(
        PLACEHOLDER, lambda one: f"{one[0]} {other_placeholder(one)}"
    ),
    ("tags", "dropped"): rewrite(ELEMENT, lambda one: one[3]),
    ("tags", "not closed"): rewrite(ELEMENT, lambda one: one[1] + one[3]),
    ("tags", "doubled"): rewrite(ELEMENT, lambda one: one[1] + one[0]),
    ("tags", "reversed"): rewrite(ELEMENT, lambda one: one[4] + one[3] + one[1]),
    ("quantities", "number changed"): rewrite(NUMBER, lambda one: str(int(one[0]) + 3)),
    ("quantities", "unit changed"): rewrite(UNIT, other_unit),
}


def strings_of(app: Path) -> list[Segment]:
    """Return the translated strings, without those that await review."""
    reading = Reading()
    rows = (row for pair in find_pairs([app]) for row in read_pair(pair))
    return [reading.segment(row) for row in rows if not (row.skip or row.fields.get("fuzzy"))]


def findings_of(segments: list[Segment]) -> Iterator[tuple[Finding, ...]]:
    for _, batch in in_batches((None, segment) for segment in segments):
        yield from (verdict.findings for verdict in review(batch, TRANSLATION_CHECKS))


def run_pofilter(program: str, segments: list[Segment]) -> list[set[str]]:
    """Return the checks that fail each string. Qt's strings get its rules for KDE."""
    groups = defaultdict(list)
    for number, segment in enumerate(segments):
        language = (segment.languages or ("", ""))[1].replace("-", "_")
        groups[language, "qt" in segment.metadata.syntaxes].append(po_entry(number, segment))
    failed: list[set[str]] = [set() for _ in segments]
    checks = [f"--test={name}" for names in POFILTER_CHECKS.values() for name in names]
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
    with tempfile.TemporaryDirectory() as folder:
        given, written = Path(folder, "in.po"), Path(folder, "out.po")
        for (language, is_qt), entries in groups.items():
            given.write_text("\n".join([header, *entries]), "utf-8")
            written.write_text("")
            options = [f"--language={language}", "--progress=none", *(["--kde"] if is_qt else [])]
            subprocess.run([program, *checks, *options, given, written], check=True)
            for entry in written.read_text("utf-8").split("\n\n"):
                if number := re.search(r'^msgctxt "(\d+)"', entry, re.MULTILINE):
                    failed[int(number[1])] = set(re.findall(r"\(pofilter\) (\w+)", entry))
    return failed


def po_entry(number: int, segment: Segment) -> str:
    flags = [f"#, {PO_FLAGS[name]}\n" for name in segment.metadata.syntaxes if name in PO_FLAGS]
    source, target = (json.dumps(text, ensure_ascii=False) for text in segment[:2])
    return f'{"".join(flags)}msgctxt "{number}"\nmsgid {source}\nmsgstr {target}\n'


def planted(segments: list[Segment]) -> Iterator[tuple[tuple[str, str], int, Segment]]:
    """Yield each fault's kind, the index of its string, and the string with the fault."""
    order = random.Random(1).sample(range(len(segments)), len(segments))
    for kind, plant in FAULTS.items():
        targets = ((index, plant(segments[index])) for index in order)
        changed = (one for one in targets if one[1].strip() and one[1] != segments[one[0]].target)
        for index, target in islice(changed, FAULTS_PER_KIND_AND_APP):
            yield kind, index, segments[index]._replace(target=target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="+", type=Path)
    parser.add_argument("--pofilter", help="the program, to give its figures too")
    parser.add_argument("--errors", type=Path, help="a JSONL file for the errors, to read them")
    options = parser.parse_args()
    alarms: dict[str, Counter[str]] = defaultdict(Counter)
    recall: dict[str, Counter[str]] = defaultdict(Counter)
    errors = []
    for app in options.apps:
        strings = strings_of(app)
        faults = list(planted(strings))
        segments = strings + [segment for _, _, segment in faults]
        ours = list(findings_of(segments))
        theirs = run_pofilter(options.pofilter, segments) if options.pofilter else None
        for index, segment in enumerate(strings):
            found = [one for one in ours[index] if one.severity == "error"]
            errors += [
                (
                    app.name,
                    *(segment.languages or ("", ""))[1:],
                    *segment[:2],
                    one.flag,
                    one.message,
                )
                for one in found
            ]
            counts = {
                "strings": 1,
                "errors": bool(found),
                "warnings": bool(ours[index]) and not found,
                "pofilter": bool(theirs and theirs[index]),
            }
            alarms[app.name].update(counts)
            alarms["all"].update(counts)
        for index, ((group, kind), original, _) in enumerate(faults, len(strings)):
            # A fault counts as found if its own check has something new to say.
            new = [one for one in ours[index] if one not in ours[original]]
            new = [one for one in new if one.flag in OUR_CHECKS[group]]
            failed = theirs[index] if theirs else set()
            counts = {
                "planted": 1,
                "found": bool(new),
                "errors": any(one.severity == "error" for one in new),
                "pofilter": not failed.isdisjoint(POFILTER_CHECKS[group]),
            }
            recall[f"{group}: {kind}"].update(counts)
            recall[f"all {group}"].update(counts)
    if not options.pofilter:
        for row in (*alarms.values(), *recall.values()):
            del row["pofilter"]
    print(table(alarms, "strings", 2), table(recall, "planted", 1), sep="\n\n")
    if options.errors:
        lines = (json.dumps(error, ensure_ascii=False) + "\n" for error in errors)
        options.errors.write_text("".join(lines), "utf-8")


def table(counts: dict[str, Counter[str]], total: str, decimals: int) -> str:
    rows = [
        {"": name, total: f"{row[total]:,}"}
        | {key: f"{count / row[total]:.{decimals}%}" for key, count in row.items() if key != total}
        for name, row in sorted(counts.items(), key=lambda item: item[0].startswith("all"))
    ]
    return tabulate(rows, "keys", "github", disable_numparse=True)


if __name__ == "__main__":
    main()
