import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import refree
from refree.features.families import FAMILIES
from refree.model.recipes import load_recipe
from tests.helpers import ROOT, TRAIN


def text_of(name):
    return (ROOT / name).read_text("utf-8")


def block(name, language):
    return re.search(f"```{language}\n(.*?)```", text_of(name), re.DOTALL)[1]


@pytest.fixture
def beside_examples(cli):
    shutil.copytree(ROOT / "examples", "examples")


def run_commands(cli, page, count):
    commands = re.findall(r"^    refree (.*)", text_of(f"docs/{page}.md"), re.MULTILINE)
    assert len(commands) == count
    for command in commands:
        words = shlex.split(command)
        assert cli(*words) or Path(words[words.index("-o") + 1]).stat().st_size


def test_the_dcu_page_runs(cli, beside_examples):
    run_commands(cli, "dcu", 6)


def test_the_commands_page_runs(cli, beside_examples):
    Path("translations.tsv").write_text("source\ttarget\na\tb\n")
    Path("post-edits.txt").write_text("c\n")
    run_commands(cli, "commands", 12)


@pytest.mark.parametrize(
    ("page", "count"), [("localisation", 2), ("review", 3), ("corpora", 3), ("excel", 3)]
)
def test_the_pages_about_jobs_run(page, count, cli, beside_examples):
    Path("sources.txt").write_text("Good morning.\nThank you.\n")
    Path("system-a.txt").write_text("Guten Morgen.\nDanke.\n")
    Path("system-b.txt").write_text("Gute Nacht.\nBitte.\n")
    run_commands(cli, page, count)


def test_the_parsing_page_runs(cli, beside_examples, capsys):
    run_commands(cli, "parsing", 9)
    exec(block("docs/parsing.md", "python"), {})
    assert "'measure': 'f1'" in capsys.readouterr().out


def test_the_python_page_runs(beside_examples, capsys):
    exec(block("docs/python.md", "python"), {})
    assert capsys.readouterr().out.splitlines()[-1] == "0.25"


def test_the_recipe_page_loads(tmp_path):
    (tmp_path / "own.toml").write_text(block("docs/recipes.md", "toml"))
    assert load_recipe(tmp_path / "own.toml").selection.fda.polynomial_decay == 2


def test_the_contributors_family_gives_its_column(monkeypatch):
    exec(block("CONTRIBUTING.md", "python"), module := {})
    monkeypatch.setitem(FAMILIES, "spacing", module["FAMILY"])
    model = refree.train(TRAIN, recipe=replace(load_recipe("quest17"), families=("spacing",)))
    assert model.features([("Go.", "Geh doch los.")]).tolist() == [[2]]


def test_links_lead_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", t).replace(" ", "-").lower() for t in titles]
                assert anchor in anchors, (page.name, name, anchor)


def test_ci_runs_the_readmes_test_command():
    (command,) = (line for line in text_of("README.md").splitlines() if "bin/pytest" in line)
    assert command.strip() in text_of(".ci/run")
