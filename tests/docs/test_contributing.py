"""Following CONTRIBUTING.md, each part is added to a copy of refree with one file and one line."""

import json
import os
import re
import shutil
from pathlib import Path

import refree
from tests.helpers import CORPUS, ROOT, TRAIN, json_lines, run_process

STEP = re.compile(
    r"Write\s+`src/(?P<file>\S+)`:\s+```python\n(?P<code>.*?)```\s+"
    r"Add\s+`(?P<line>[^`]+)`\s+to\s+`_MODULES`\s+in\s+`src/(?P<registry>\S+)`",
    re.DOTALL,
)


def test_a_family_a_resource_a_check_and_a_format_each_take_a_file_and_a_line(tmp_path):
    shutil.copytree(Path(refree.__file__).parent, tmp_path / "refree")
    steps = list(STEP.finditer((ROOT / "CONTRIBUTING.md").read_text("utf-8")))
    assert len(steps) == 4
    for step in steps:
        assert not (tmp_path / step["file"]).exists()
        (tmp_path / step["file"]).write_text(step["code"], "utf-8")
        registry = tmp_path / step["registry"]
        before, opening, after = registry.read_text("utf-8").partition("_MODULES = (\n")
        assert opening
        registry.write_text(f"{before}{opening}    {step['line']}\n{after}", "utf-8")

    def run(*arguments):
        # `python -m` finds the copy, since it is in the working folder.
        done = run_process(*arguments, cwd=tmp_path, env=os.environ | {"PYTHONSAFEPATH": ""})
        assert done.returncode == 0, done.stderr
        return done.stdout

    (tmp_path / "recipe.toml").write_text('families = ["relative_length"]\nlearners = ["ridge"]')
    (tmp_path / "job.moses").write_text("Good morning. ||| Guten  Morgen.\n")
    run("train", TRAIN, "--recipe", "recipe.toml", "--corpus", CORPUS, "-o", "model")
    resources = json.loads(run("info", "model", "--json"))["resources"]
    assert re.fullmatch(r"\d+ characters", resources["target-mean-length"])
    (row,) = json_lines(run("features", "job.moses", "-m", "model"))
    assert row["source"] == "Good morning." and 0.1 < row["relative_length.target"] < 0.5
    (row,) = json_lines(run("score", "job.moses", "-m", "model"))
    assert "doubled-comma" not in row["flags"]
    (tmp_path / "job.moses").write_text("Yes, please. ||| Ja,, bitte.\n")
    (row,) = json_lines(run("score", "job.moses", "-m", "model"))
    assert "doubled-comma" in row["flags"]
