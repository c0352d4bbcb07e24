"""Each guide's commands run in a shell, and print what the guide shows.

`REFREE_UPDATE_GUIDES=1 pytest tests/docs/test_guides.py` writes today's output into the guides.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT

GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))
CONSOLE = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)


def run_again(session, folder):
    """Return a block of commands with what each prints now."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    lines = []
    for command in re.findall(r"^\$ (.*)", session, re.MULTILINE):
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout
        lines += [f"$ {command}", *map(str.rstrip, done.stdout.splitlines())]
    return "".join(f"{line}\n" for line in lines)


def without_figures(text):
    """Scores differ slightly between processors, and with them the widths of columns."""
    return [re.sub(r"[-\d.,\s]+", " ", line) for line in text.splitlines()]


@pytest.mark.skipif(os.name == "nt", reason="the guides use a POSIX shell")
@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_a_guide_shows_what_its_commands_print(guide, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shown = guide.read_text("utf-8")
    printed, count = CONSOLE.subn(lambda block: run_again(block[0], tmp_path), shown)
    assert count
    if os.environ.get("REFREE_UPDATE_GUIDES"):
        guide.write_text(printed, "utf-8")
    else:
        assert without_figures(printed) == without_figures(shown)
