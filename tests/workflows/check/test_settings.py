import json
import re
from pathlib import Path

import pytest

import refree
from tests.workflows.check.catalogues import LOST, WRONG_NUMBER, flags, keyed, po, write


@pytest.mark.parametrize(
    ("name", "head"), [("refree.toml", ""), ("pyproject.toml", "[tool.refree]")]
)
def test_settings_are_found_from_a_subfolder_of_the_repository(name, head, monkeypatch, run):
    po("po/de.po", LOST)
    write(name, f'{head}\ninputs = ["po"]\nto = "json"\n')
    Path(".git").mkdir()
    write("app/pyproject.toml", "[tool.other]\n")
    monkeypatch.chdir("app")
    assert json.loads(run().stdout)["errors"] == 1


def test_options_win_and_their_defaults_do_not(run):
    write("job.tsv", "en\tde\tfine\n{0}\t{1}\t{1} {{name}}\n".format(*LOST))
    write("refree.toml", 'source-column = "en"\ntarget_column = "de"\nmax-risk = 0.1\n')
    assert run("job.tsv", "--rules-only").exit_code == 1
    assert run("job.tsv", "--rules-only", "--target-column", "fine").exit_code == 0


@pytest.mark.parametrize(
    ("criteria", "left"),
    [
        ('flag = "numbers"', ["placeholders"]),
        ('key = "cart[0].*"', ["numbers"]),
        ('key = "cart0.*"', ["placeholders", "numbers"]),
        ('file = "./locales/"', []),
        ('file = "*/de.json"\nkey = ["trip", "other"]', ["placeholders"]),
        ('file = "local"', ["placeholders", "numbers"]),
        ('language = "DE"\nflag = "placeholders"\nreason = "no room"', ["numbers"]),
        ('language = "de-CH"', ["placeholders", "numbers"]),
    ],
)
def test_a_finding_is_silenced_if_it_meets_every_criterion(criteria, left):
    write("refree.toml", f"[[ignore]]\n{criteria}\n")
    result = refree.check(keyed("locales", **{"cart[0].send": LOST, "trip": WRONG_NUMBER}))
    assert (flags(result), result.silenced) == (left, 2 - len(left))


def test_a_language_covers_its_regions_and_a_source_stands_for_a_key():
    write("refree.toml", '[[ignore]]\nlanguage = "de"\nkey = "Send the *"\n')
    assert flags(refree.check(po("de.po", LOST, WRONG_NUMBER, language="de_AT"))) == ["numbers"]
    assert flags(refree.check([LOST, WRONG_NUMBER], langs="en-de")) == ["numbers"]


def test_a_flag_can_get_another_severity():
    write("own.toml", '[severity]\nplaceholders = "warning"\nno-target = "error"\n')
    result = refree.check(po("de.po", LOST, ("Hello", "")), config="own.toml")
    assert [problem.finding.severity for problem in result.problems] == ["warning", "error"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max-risc = 0.5", "no setting 'max-risc'. Did you mean 'max-risk'?"),
        ("max-risk = true", "'max-risk' must be a number"),
        ("inputs = []", "'inputs' must be text, or a list"),
        ("max-risk = ", "not valid TOML"),
        ("update-baseline = true", "no setting 'update-baseline'"),
        ('translator = "command:true"', "no setting 'translator'"),
        ('[[ignore]]\nflag = "placeholder"', "Did you mean 'placeholders'?"),
        ('[[ignore]]\nkeys = "a"', "number 1: there is no setting 'keys'. Did you mean 'key'?"),
        ('[[ignore]]\nreason = "all"', "would silence everything"),
        ('[[ignore]]\nlanguage = "German"', "'German' is no language"),
        ('[ignore]\nflag = "tags"', "must be a list of tables"),
        ('[severity]\ntags = "warn"', "Did you mean 'warning'?"),
    ],
)
def test_a_mistake_in_the_settings_is_named(text, message):
    write("refree.toml", text)
    with pytest.raises(refree.InputError, match=rf"^refree\.toml.*{re.escape(message)}"):
        refree.check([LOST])
