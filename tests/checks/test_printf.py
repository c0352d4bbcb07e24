"""Placeholders in PO files are judged as the installed `msgfmt -c` judges them."""

import random
import re
import shutil
import subprocess

import pytest

from refree.checks import review
from refree.checks.segment import placeholders
from refree.formats.reading import Reading

pytestmark = pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")

CONVERSIONS = {
    "c": [
        *("d", "i", "u", "x", "5d", "ld", "lld", "zu", "hhd", "s", ".9s", "ls", "c", "f", ".2f"),
        *("g", "Lf", "p", "<PRIu64>", "<PRId64>", "<PRIx64>", "<PRIu32>", "<PRIuMAX>", "ju"),
    ],
    "python": ["d", "i", "x", "5d", "s", "r", "-9s", "c", "f", ".2f", "g"],
    "php": ["d", "u", "x", "b", "05d", "s", "'.9s", "c", "f", ".2f", "e"],
    "javascript": ["d", "x", "5d", "s", "c", "f", ".2f"],
    "python-brace": [""],
}
PLURAL_FORMS = {
    "de": "nplurals=2; plural=n != 1;",
    "fr": "nplurals=2; plural=n > 1;",
    "lv": "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2;",
    "ja": "nplurals=1; plural=0;",
}


def written(syntax, arguments, with_positions):
    if syntax == "python-brace":
        return [f"{{a{position}}}" for position, _ in arguments]
    if not with_positions:
        return [f"%{conversion}" for _, conversion in arguments]
    form = "%(a{}){}" if syntax == "python" else "%{}${}"
    return [form.format(*argument) for argument in arguments]


def random_pair(syntax, chance):
    conversions = CONVERSIONS[syntax]
    arguments = list(enumerate(chance.choices(conversions, k=chance.randint(1, 3)), 1))
    with_positions = chance.random() < 0.4
    source = written(syntax, arguments, with_positions)
    place = chance.randrange(len(arguments))
    change = chance.randrange(7)
    if change == 0:
        del arguments[place]
    elif change == 1:
        arguments[place] = place + 1, chance.choice(conversions)
    elif change == 2:
        arguments.append((len(arguments) + 1, chance.choice(conversions)))
    elif change == 3:
        arguments.append(arguments[place])
    elif change == 4:
        chance.shuffle(arguments)
    target = written(syntax, arguments, with_positions ^ (chance.random() < 0.2))
    if chance.random() < 0.2:
        target.append(chance.choice(["{", "{{"] if syntax == "python-brace" else ["%%", "%", "%y"]))
    return "a " + ", ".join(source), "b " + ", ".join(target)


def disagreements(folder, syntax, entries, language="de"):
    header = f"Content-Type: text/plain; charset=UTF-8\\nPlural-Forms: {PLURAL_FORMS[language]}\\n"
    lines = [f'msgid "" msgstr "{header}"']
    for number, entry in enumerate(entries):
        lines += [f"#, {syntax}-format", f'msgctxt "{number}" {entry}']
    path = folder / "a.po"
    path.write_text("\n".join(lines) + "\n", "utf-8")
    command = ["msgfmt", "--check-format", "--check-header", "-o", folder / "a.mo", path]
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    theirs = {int(line) for line in re.findall(r"a\.po:(\d+):", errors)} - {1}
    reading = Reading()
    rows = list(reading.rows(path))
    verdicts = review([reading.segment(row) for row in rows], [placeholders.CHECK])
    ours = {row.line for row, verdict in zip(rows, verdicts, strict=True) if verdict.ceiling < 1}
    assert 0 < len(theirs) < len(entries)
    return [lines[line - 1] for line in sorted(ours ^ theirs)]


@pytest.mark.parametrize("syntax", CONVERSIONS)
def test_order_and_types(syntax, tmp_path):
    chance = random.Random(0)
    pairs = [random_pair(syntax, chance) for _ in range(600)]
    entries = [f'msgid "{source}" msgstr "{target}"' for source, target in pairs]
    assert disagreements(tmp_path, syntax, entries) == []


@pytest.mark.parametrize("language", PLURAL_FORMS)
@pytest.mark.parametrize(
    ("syntax", "other", "number"),
    [("c", "%s", "%d"), ("python", "%(name)s", "%(count)d"), ("python", "%s", "%d")],
)
def test_plural_forms_that_drop_the_number(syntax, other, number, language, tmp_path):
    whole, entries = f"{other} {number}", []
    count = int(PLURAL_FORMS[language][9])
    for singular in (whole, other):
        for changed in range(count):
            for text in (whole, other, f"{number} {other}", f"{whole} {other}", f"{whole} %"):
                forms = [text if form == changed else whole for form in range(count)]
                written_forms = " ".join(f'msgstr[{n}] "{form}"' for n, form in enumerate(forms))
                entries.append(f'msgid "{singular}" msgid_plural "{whole}" {written_forms}')
    assert disagreements(tmp_path, syntax, entries, language) == []
