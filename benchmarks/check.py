"""Check 100,000 strings of PO files with the rules alone, beside Translate Toolkit's pofilter.

The strings are Autodesk's English to Spanish post-edits, repeated with a context of their own to
fill 20 catalogues. Times are CPU time, user and system, of the whole process and its children.
"""

import argparse
import json
import resource
import subprocess
import tempfile
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import REFREE, finished, use_cores
from experiments import datasets

FILES = 20
HEADER = 'msgid ""\nmsgstr "Language: es\\nContent-Type: text/plain; charset=UTF-8\\n"\n'


def entry(number: int, source: str, target: str) -> str:
    msgid, msgstr = (json.dumps(text, ensure_ascii=False) for text in (source, target))
    return f'\nmsgctxt "{number}"\nmsgid {msgid}\nmsgstr {msgstr}\n'


def write_catalogues(folder: Path, files: int, strings: int) -> None:
    rows = datasets.rows("qe/autodesk/en-es.train")
    pairs = cycle([(row["source"], row["post_edit"]) for row in rows])
    folder.mkdir()
    for index in range(files):
        own = islice(pairs, strings // files)
        entries = "".join(entry(number, *pair) for number, pair in enumerate(own))
        (folder / f"catalogue{index}.po").write_text(HEADER + entries, "utf-8")


def cpu_seconds(command: Sequence[object], repeats: int = 1) -> float:
    """Return the least time of a few runs. Status 1 only says that the check found errors."""
    times = []
    for _ in range(repeats):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode not in (0, 1) or "Traceback" in done.stderr:
            raise SystemExit(done.stderr)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def commit_and_change(folder: Path, file: Path) -> None:
    git = ["git", "-C", folder, "-c", "user.name=refree", "-c", "user.email=refree@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add catalogues"]):
        finished([*git, *arguments])
    with file.open("a", encoding="utf-8") as stream:
        stream.write(entry(-1, "Delete %d files from the list?", "¿Borrar archivos de la lista?"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="the pofilter program")
    parser.add_argument("--strings", type=int, default=100_000)
    given = parser.parse_args()
    use_cores(1)
    with tempfile.TemporaryDirectory() as work:
        folder = Path(work, "po")
        write_catalogues(folder, FILES, given.strings)
        changed = folder / "catalogue0.po"
        commit_and_change(folder, changed)
        check = [*REFREE, "check", "--rules-only"]
        write_catalogues(small := Path(work, "small"), 1, 1000)
        print(f"refree, a file of 1,000 strings: {cpu_seconds([*check, small], 3):.2f} s")
        print(f"refree, one file of {FILES}: {cpu_seconds([*check, changed], 3):.2f} s")
        since = [*check, folder, "--since", "HEAD"]
        print(f"refree, one changed string, with --since: {cpu_seconds(since, 3):.2f} s")
        print(f"refree, {given.strings:,} strings: {cpu_seconds([*check, folder]):.2f} s")
        if given.peer:
            peer = [given.peer, "--progress=none", "--language=es", folder, Path(work, "found")]
            print(f"pofilter, {given.strings:,} strings: {cpu_seconds(peer):.2f} s")


if __name__ == "__main__":
    main()
