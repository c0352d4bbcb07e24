import json
from pathlib import Path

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


def accept(data, baseline="known.json"):
    return refree.check(data, baseline=baseline, update_baseline=True)


def known(data, baseline="known.json"):
    return refree.check(data, baseline=baseline)


def test_a_known_finding_survives_moved_lines_and_a_new_one_fails():
    assert accept(po("de.po", LOST)).passed
    result = known(po("de.po", GOOD, WRONG_NUMBER, LOST))
    assert (found(result), result.accepted) == ([("de.po", 9, "numbers")], 1)


def test_it_holds_no_text_and_is_the_same_in_any_order():
    accept(po("de.po", LOST, ALSO_LOST))
    first = Path("known.json").read_text()
    accept(po("de.po", ALSO_LOST, LOST))
    assert Path("known.json").read_text() == first
    assert "Nachricht" not in first
    assert "message" not in first


@pytest.mark.parametrize(
    "changed",
    [
        {"send": (LOST[0], "Schicken Sie die Nachricht jetzt.")},
        {"send": ("Send the letter to {name} now.", LOST[1])},
        {"renamed": LOST},
    ],
)
def test_a_finding_is_new_once_its_key_or_a_text_changes(changed):
    accept(keyed("locales", send=LOST))
    assert flags(known(keyed("locales", **changed))) == ["placeholders"]


def test_serial_ids_may_change_but_a_second_copy_is_new():
    row = "{}\t{}\t{}\n"
    accept(write("job.tsv", "id\tsource\ttarget\n" + row.format(1, *LOST)))
    write("job.tsv", "id\tsource\ttarget\n" + row.format(7, *LOST) + row.format(8, *LOST))
    assert found(known("job.tsv")) == [("job.tsv", 3, "placeholders")]


def test_a_fuzzy_entry_that_is_approved_is_checked_anew():
    accept(po("de.po", (*LOST, "fuzzy")))
    assert not known(po("de.po", LOST)).passed


def test_it_works_from_another_folder(monkeypatch):
    accept(po("po/de.po", LOST))
    monkeypatch.chdir("po")
    assert known(Path("de.po").absolute(), "../known.json").passed


def test_an_update_keeps_only_what_it_did_not_check_and_what_is_still_there():
    names = [po(f"{name}.po", LOST) for name in ("other", "broken", "fixed", "deleted")]
    accept(names)
    document = json.loads(Path("known.json").read_text())
    document["files"]["fixed.po"]["high-risk"] = ["0123"]
    write("known.json", json.dumps(document))
    Path("deleted.po").unlink()
    assert accept([write("broken.po", "nonsense"), po("fixed.po", GOOD)]).exit_status == 2
    files = json.loads(Path("known.json").read_text())["files"]
    assert {name: list(by_flag) for name, by_flag in files.items()} == {
        "broken.po": ["placeholders"],
        "fixed.po": ["high-risk"],
        "other.po": ["placeholders"],
    }


@pytest.mark.parametrize("name", ["locales/de.json", "locales/en.json", "notes.txt"])
def test_an_update_replaces_nothing_but_a_baseline(name):
    keyed("locales", send=LOST)
    write("notes.txt", "mine")
    before = Path(name).read_bytes()
    with pytest.raises(refree.RefreeError, match="left as it is"):
        accept("locales", name)
    assert Path(name).read_bytes() == before


def test_the_output_cannot_replace_the_baseline():
    accept(po("de.po", LOST))
    for update in (False, True):
        with pytest.raises(refree.OutputError):
            refree.check(
                "de.po", baseline="known.json", update_baseline=update, output="known.json"
            )
        assert known("de.po").passed


def test_a_missing_baseline_is_a_mistake():
    with pytest.raises(refree.InputError, match="create it with --update-baseline"):
        known(po("de.po", LOST))
