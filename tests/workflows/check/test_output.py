import json
import os
import re
from pathlib import Path

import pytest

import refree
from tests.workflows.check.catalogues import GOOD, LOST, keyed, po, write

HOSTILE = "a\n::error::b\r\x1b[2J\x9b\u2028\u202e ##[error]c ##vso[task.complete]"


def test_json_has_each_finding_with_its_place_and_offsets(run):
    document = json.loads(run(keyed("locales", save=GOOD, send=LOST), "--to", "json").stdout)
    assert (document["passed"], document["segments"], document["errors"]) == (False, 2, 1)
    (problem,) = document["problems"]
    assert (problem["line"], problem["key"], problem["language"]) == (3, "send", "de")
    (item,) = problem["finding"]["source"]
    assert problem["source"][item["start"] : item["end"]] == item["text"] == "{name}"


def test_an_annotation_names_its_file_from_the_top_of_the_repository(run, monkeypatch):
    Path(".git").mkdir()
    po("app/a,b.po", ("Send it to %s now.", "Senden Sie es jetzt."))
    write("app/bad.po", "\nnonsense")
    monkeypatch.chdir("app")
    unreadable, lost = run("a,b.po", "bad.po", "--to", "github").stdout.splitlines()
    assert unreadable.startswith("::error file=app/bad.po,line=2,title=refree unreadable::bad.po")
    assert lost.startswith("::error file=app/a%2Cb.po,line=5,title=refree placeholders::")
    assert "`%25s`" in lost


def test_sarif_has_rules_results_and_notifications():
    refree.check([po("my app/dé.po", GOOD, LOST), write("bad.po", "?")], output="out.sarif")
    log = json.loads(Path("out.sarif").read_text())
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    (result,) = run["results"]
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert (rule["id"], result["ruleId"], result["level"]) == (*["placeholders"] * 2, "error")
    assert rule["shortDescription"]["text"]
    assert "`{{name}}`" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20app/d%C3%A9.po"},
        "region": {"startLine": 9},
    }
    (invocation,) = run["invocations"]
    assert invocation["executionSuccessful"] is False
    assert "bad.po, line 1" in invocation["toolExecutionNotifications"][0]["message"]["text"]


@pytest.mark.skipif(os.name == "nt", reason="Windows does not allow such names")
@pytest.mark.parametrize("to", ["text", "json", "github", "sarif"])
def test_a_text_or_a_file_name_cannot_act_as_a_command(to, run, caplog):
    row = {"key": HOSTILE, "source": LOST[0], "target": LOST[1], "target_language": "?"}
    names = write(f" ::{HOSTILE}.jsonl", json.dumps(row)), write(f"{HOSTILE}.po", "?")
    done = run(*names, "--to", to)
    assert done.exit_code == 2
    assert caplog.messages
    printed = "\n".join([done.stdout, done.stderr, *caplog.messages])
    assert all(line.isprintable() for line in printed.split("\n"))
    assert not re.search(r"##(vso)?\[", printed)
    assert len(re.findall(r"^\s*::", printed, re.MULTILINE)) == (2 if to == "github" else 0)
    if to == "json":
        assert json.loads(done.stdout)["problems"][0]["key"] == HOSTILE
