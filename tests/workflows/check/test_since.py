import os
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


@pytest.fixture
def commit(git):
    def commit_all():
        git("add", ".")
        git("commit", "-m", "Change")

    return commit_all


def test_only_changed_segments_of_changed_files_are_checked(commit):
    po("po/de.po", LOST)
    po("po/same.po", LOST)
    write("po/broken.po", "nonsense")
    commit()
    assert refree.check("po", since="HEAD").files == 0
    po("po/de.po", WRONG_NUMBER, LOST)
    result = refree.check("po", since="HEAD")
    assert found(result) == [("po/de.po", 5, "numbers")]
    assert (result.files, result.segments, result.unreadable) == (1, 1, [])


def test_a_changed_segment_is_compared_with_the_unchanged_ones(commit):
    write("job.tsv", "source\ttarget\n" + "{}\t{}\n".format(*GOOD) * 2)
    commit()
    with Path("job.tsv").open("a", encoding="utf-8") as table:
        table.write(f"{GOOD[0]}\tSichern Sie die Datei, bevor Sie gehen.\n")
    assert found(refree.check("job.tsv", since="HEAD")) == [
        ("job.tsv", 4, "inconsistent-translation")
    ]


def test_untracked_and_ignored_files_are_new(commit):
    write(".gitignore", "built.po\n")
    commit()
    names = [po("built.po", LOST), po("new ü[1].po", LOST)]
    assert flags(refree.check(names, since="HEAD")) == ["placeholders"] * 2


def test_a_changed_source_rechecks_its_translations(commit):
    keyed("locales", save=GOOD, send=LOST)
    commit()
    keyed("locales", save=("Save {file} before you leave.", GOOD[1]), send=LOST, new=("Hi", None))
    result = refree.check("locales", since="HEAD")
    assert [(p.entry.key, p.finding.flag) for p in result.problems] == [
        ("save", "placeholders"),
        ("new", "missing-key"),
    ]


def test_so_does_a_changed_source_of_aligned_files(commit):
    write("en.txt", f"{LOST[0]}\n{GOOD[0]}\n")
    write("de.txt", f"{LOST[1]}\n{GOOD[1]}\n")
    commit()
    write("en.txt", f"{LOST[0]}\nSave {{file}} before you leave.\n")
    result = refree.check(sources="en.txt", translations=["de.txt"], since="HEAD")
    assert found(result) == [("de.txt", 2, "placeholders")]


def test_a_lost_inline_code_is_a_change_though_the_text_is_the_same(commit):
    def xliff(target):
        unit = f'<source>Open <g id="1">the file</g></source><target>{target}</target>'
        body = f'<file><body><trans-unit id="a">{unit}</trans-unit></body></file>'
        return write("job.xlf", f'<xliff version="1.2">{body}</xliff>')

    xliff('Öffne <g id="1">die Datei</g>')
    commit()
    assert flags(refree.check(xliff("Öffne die Datei"), since="HEAD")) == ["tags"]


def test_what_the_other_branch_changed_is_not_ours(git, commit):
    po("de.po", LOST)
    commit()
    git("branch", "ours")
    po("de.po", GOOD)
    commit()
    git("checkout", "ours")
    po("de.po", LOST, ALSO_LOST)
    commit()
    assert found(refree.check("de.po", since="main")) == [("de.po", 9, "placeholders")]


def test_all_of_a_file_is_new_if_it_was_malformed(commit):
    write("de.po", "nonsense")
    commit()
    assert refree.check(po("de.po", LOST), since="HEAD").exit_status == 1


def test_it_works_in_a_subfolder_and_inside_a_git_hook(commit, monkeypatch):
    po("app/po/de.po", LOST)
    commit()
    po("app/po/de.po", LOST, WRONG_NUMBER)
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    monkeypatch.chdir("app")
    assert flags(refree.check("po", since="HEAD")) == ["numbers"]


@pytest.mark.parametrize("ref", ["--output=made", "-h", "", "absent", "HEAD..HEAD", "^HEAD", "a\0"])
def test_a_ref_is_a_commit_and_never_an_option(ref, commit):
    po("de.po", LOST)
    commit()
    with pytest.raises(refree.InputError, match="--since"):
        refree.check("de.po", since=ref)
    assert sorted(os.listdir()) == [".git", "de.po"]  # noqa: PTH208


def test_it_needs_files_in_a_repository():
    with pytest.raises(refree.InputError, match="needs files"):
        refree.check([LOST], since="HEAD")
    if not any((folder / ".git").exists() for folder in Path.cwd().parents):
        with pytest.raises(refree.InputError, match="not in a git repository"):
            refree.check(po("de.po", LOST), since="HEAD")
