import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import refree
from tests.workflows.check.catalogues import (
    ALSO_LOST,
    GOOD,
    LOST,
    WRONG_NUMBER,
    flags,
    found,
    keyed,
    po,
    write,
)


def test_an_error_fails_and_is_named_with_its_file_and_line(run):
    done = run(po("de.po", GOOD, LOST))
    assert done.exit_code == 1
    (line,) = done.stdout.splitlines()
    assert line.startswith("de.po:9: error: ")
    assert "`{name}`" in line
    assert line.endswith("[placeholders]")
    assert done.stderr == "Checked 2 segments in 1 file: 1 error, 0 warnings.\n"


def test_a_fluent_error_fails_only_with_a_limit_on_the_risk(run):
    lost_negation = (
        "Do not charge the battery when it is frozen.",
        "Laden Sie den Akku auf, wenn er gefroren ist.",
    )
    catalogue = po("de.po", GOOD, lost_negation)
    assert run(catalogue).exit_code == 0
    done = run(catalogue, "--max-risk", 0.5)
    assert done.exit_code == 1
    (line,) = done.stdout.splitlines()
    assert line.startswith("de.po:9: error: the risk of a major error is ")
    assert line.endswith("[high-risk]")


def test_warnings_do_not_fail(run):
    done = run(po("de.po", GOOD, (LOST[0], "")))
    assert done.exit_code == 0
    assert "de.po:9: warning: there is no translation yet" in done.stdout


def test_a_fault_in_a_fuzzy_entry_is_a_warning():
    result = refree.check(po("de.po", (*LOST, "fuzzy")))
    assert (flags(result), result.passed) == (["placeholders"], True)


def test_a_malformed_file_is_named_and_the_others_are_checked(run):
    write("po/a.po", 'msgid "a"\nmsgstr "b"\nnonsense\n')
    po("po/b.po", LOST)
    done = run("po", "absent.po")
    assert done.exit_code == 2
    assert "a.po, line 3: not PO" in done.stderr
    assert "cannot read absent.po" in done.stderr
    assert "b.po:5: error" in done.stdout
    (fault,) = refree.check("po").unreadable
    assert (Path(fault.file).name, fault.line) == ("a.po", 3)


def test_a_malformed_source_is_named_once():
    keyed("locales", save=GOOD)
    write("locales/fr.json", '{"save": "Enregistrez le fichier avant de partir."}')
    write("locales/en.json", '{\n"save": }')
    (fault,) = refree.check("locales").unreadable
    assert (Path(fault.file).name, fault.line) == ("en.json", 2)


def test_a_damaged_unit_is_unreadable_and_a_locked_one_is_passed_over():
    unit = '<trans-unit id="{}" {}><source>{}</source><target>{}</target></trans-unit>\n'
    units = [("a", "", "x", "&#1;"), ("b", 'translate="no"', *LOST), ("c", "", *LOST)]
    body = "".join(unit.format(*parts) for parts in units)
    head = '<xliff version="1.2"><file source-language="en" target-language="de"><body>\n'
    result = refree.check(write("job.xlf", f"{head}{body}</body></file></xliff>"))
    assert [fault.line for fault in result.unreadable] == [2]
    assert found(result) == [("job.xlf", 4, "placeholders")]


def test_a_project_gives_keys_languages_and_missing_keys():
    result = refree.check(keyed("locales", save=GOOD, send=LOST, trip=(WRONG_NUMBER[0], None)))
    assert [(p.entry.key, p.entry.language, p.finding.flag) for p in result.problems] == [
        ("send", "de", "placeholders"),
        ("trip", "de", "missing-key"),
    ]


def test_a_file_that_is_named_twice_is_checked_once():
    assert flags(refree.check(["po", f"./{po('po/de.po', LOST)}"])) == ["placeholders"]


def test_each_translation_of_a_source_is_read_apart(run):
    write("en.txt", f"{GOOD[0]}\n{LOST[0]}\n")
    write("short.txt", f"{GOOD[1]}\n")
    write("de.txt", f"{GOOD[1]}\n{LOST[1]}\n")
    done = run("-s", "en.txt", "-t", "short.txt", "de.txt")
    assert done.exit_code == 2
    assert "uneven line counts" in done.stderr
    assert done.stdout.startswith("de.txt:2: error")


def test_standard_input_rows_in_memory_and_workbooks_have_places(run):
    table = "id\tsource\ttarget\nsend\t{}\t{}\n".format(*LOST)
    assert run("-", stdin=table).stdout.startswith("standard input:2: error")
    (problem,) = refree.check([GOOD, LOST]).problems
    assert problem.entry[:2] == ("", 2)
    book = openpyxl.Workbook()
    for row in (("key", "source", "target"), ("send", *LOST)):
        book.active.append(row)
    book.save("job.xlsx")
    (problem,) = refree.check("job.xlsx").problems
    assert (*problem.entry[:3], problem.entry.sheet) == ("job.xlsx", 2, "send", "Sheet")


def test_a_segment_that_is_too_long_to_check_fails():
    result = refree.check([("word " * 30_000, "Wort")])
    assert (flags(result), result.exit_status) == (["too-long"], 1)


def test_the_glossary_and_the_checks_of_a_whole_job_apply():
    glossary = write("terms.tsv", "en\tde\nfile\tAkte\n")
    other = (GOOD[0], "Sichern Sie die Akte, bevor Sie gehen.")
    result = refree.check([GOOD, GOOD, other], glossary=glossary, langs="en-de")
    assert {"missing-term", "inconsistent-translation"} <= set(flags(result))


def test_with_no_threshold_no_model_or_compiler_is_imported():
    code = "import sys, refree; refree.check('de.po'); print(*sys.modules)"
    po("de.po", GOOD, LOST, WRONG_NUMBER)
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    heavy = {"refree.model", "numba", "onnxruntime", "scipy", "huggingface_hub", "openpyxl"}
    assert heavy.isdisjoint(done.stdout.split())


def test_a_threshold_fails_the_rows_that_score_gives_a_worse_score():
    pairs = [GOOD, (GOOD[0].replace("Save", "Print"), "Die Katze schläft gern auf dem Sofa."), LOST]
    model = refree.load("lite")
    good, unrelated, _ = (estimate.score for estimate in model.score(pairs))
    result = refree.check(pairs, model, min_score=good)
    assert unrelated < good
    assert [(line, flag) for _, line, flag in found(result)] == [
        (2, "low-score"),
        (3, "placeholders"),
        (3, "low-score"),
    ]
    with pytest.raises(refree.InputError, match=r"higher is better.*Use --min-score"):
        refree.check(pairs, model, max_score=50)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"max_risk": 30}, "from 0 to 1"),
        ({"max_risk": float("nan")}, "from 0 to 1"),
        ({"min_score": float("nan")}, "plain number"),
        ({"max_risk": 0.5, "rules_only": True}, "runs no model"),
        ({"update_baseline": True}, "needs a file"),
        ({"update_baseline": True, "baseline": "b.json", "since": "HEAD"}, "Leave out --since"),
        ({"to": "xml"}, "text, json, github, sarif"),
        ({"langs": "german"}, "not a language pair"),
        ({"sources": "en.txt"}, "both -s and -t"),
        ({"max_risks": 0.5}, "Did you mean 'max_risk'"),
    ],
)
def test_a_mistake_in_the_options_is_named(keywords, message):
    with pytest.raises(refree.InputError, match=message):
        refree.check(po("de.po", ALSO_LOST), **keywords)


def test_the_output_never_replaces_an_input():
    before = Path(po("de.po", LOST)).read_bytes()
    with pytest.raises(refree.OutputError, match="also an input"):
        refree.check(".", output="de.po")
    assert Path("de.po").read_bytes() == before
