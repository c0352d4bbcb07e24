"""The commands, code and links of the reference pages work."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from refree.model.recipes import load_recipe
from tests.helpers import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.md")])


def text_of(name):
    return (ROOT / name).read_text("utf-8")


def block(name, language):
    return re.search(f"```{language}\n(.*?)```", text_of(name), re.DOTALL)[1]


def commands_of(page):
    return re.findall(r"^    refree (.*)", page.read_text("utf-8"), re.MULTILINE)


@pytest.fixture
def beside_examples(cli):
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("page", list(filter(commands_of, PAGES)), ids=lambda page: page.stem)
def test_a_pages_commands_run(page, cli, beside_examples):
    for command in commands_of(page):
        words = shlex.split(command)
        assert cli(*words) or Path(words[words.index("-o") + 1]).stat().st_size


def test_the_parsing_pages_code_runs(beside_examples, capsys):
    exec(block("docs/parsing.md", "python"), {})
    assert "'measure': 'f1'" in capsys.readouterr().out


def test_the_python_pages_code_runs(beside_examples, capsys):
    exec(block("docs/python.md", "python"), {})
    assert capsys.readouterr().out.splitlines()[-1] == "0.25"


def test_the_recipe_pages_recipe_loads(tmp_path):
    (tmp_path / "own.toml").write_text(block("docs/recipes.md", "toml"))
    assert load_recipe(tmp_path / "own.toml").selection.fda.polynomial_decay == 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", t).replace(" ", "-").lower() for t in titles]
            assert anchor in anchors, f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    pages = (page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md"))
    assert [page for page in pages if f"]({page})" not in text_of("README.md")] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in text_of("README.md").splitlines() if "bin/pytest" in line)
    assert command.strip() in text_of(".ci/run")
