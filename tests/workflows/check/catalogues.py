"""Small inputs with known findings."""

import json
from pathlib import Path

GOOD = ("Save the file before you leave.", "Speichern Sie die Datei, bevor Sie gehen.")
LOST = ("Send the message to {name} now.", "Senden Sie die Nachricht jetzt.")
ALSO_LOST = ("Delete the folder {folder} today.", "Löschen Sie den Ordner heute.")
WRONG_NUMBER = ("The trip takes 1234 days.", "Die Reise dauert 4321 Tage.")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def po(name, *entries, language="de"):
    """Entry n, from 0, has its `msgid` on line 5 + 4n. A third item is its flags."""
    lines = ['msgid ""', f'msgstr "Language: {language}\\n"']
    for source, target, *flags in entries:
        lines += ["", f"#, {flags[0]}" if flags else "#", f'msgid "{source}"', f'msgstr "{target}"']
    return write(name, "\n".join(lines) + "\n")


def keyed(folder, **pairs):
    for side, language in enumerate(("en", "de")):
        texts = {key: pair[side] for key, pair in pairs.items() if pair[side] is not None}
        write(f"{folder}/{language}.json", json.dumps(texts, indent=1))
    return folder


def found(result):
    return [
        (Path(problem.entry.file).as_posix(), problem.entry.line, problem.finding.flag)
        for problem in result.problems
    ]


def flags(result):
    return [problem.finding.flag for problem in result.problems]
