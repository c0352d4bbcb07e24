"""No command writes a file that it reads, or makes its text more readable."""

import gzip
import os
import shutil
import stat
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import refree
from refree.formats import streams
from refree.model.recipes import load_recipe
from tests.helpers import CORPUS, ROOT, TRAIN, json_lines, run_process, table

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and links")

SCORE = "score in.tsv -m model"
FILTER = "filter in.tsv -m model --min-score 80"
ALIGNED = "-s src.txt -t mt.txt"


@pytest.fixture(scope="module")
def recipe():
    recipe = load_recipe("quest17")
    return replace(recipe, tuning=replace(recipe.tuning, learners=["ridge"]))


@pytest.fixture(scope="module")
def originals(recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    refree.train(TRAIN, recipe=recipe, corpus=CORPUS).save(folder / "model")
    refree.train_parser("pcfg", ROOT / "examples/gold.mrg").save(folder / "parser")
    (folder / "job").mkdir()
    for name in ("in.tsv", "labelled.tsv", "job/a.tsv", "job/b.tsv"):
        shutil.copyfile(TRAIN, folder / name)
    shutil.copyfile(CORPUS, folder / "corpus.tsv")
    shutil.copyfile(ROOT / "examples/terms.csv", folder / "terms.csv")
    for name in ("src.txt", "mt.txt", "gold.txt", "out.tsv.partial"):
        (folder / name).write_text("one line")
    for name in ("parses.mrg", "gold.mrg"):
        (folder / name).write_text("(S (NP (PRP It)) (VP (VBZ works)))\n")
    (folder / "own.prm").write_text("LABELED 1\n")
    return folder


@pytest.fixture(autouse=True)
def _files(cli, originals):
    umask = os.umask(0o022)
    shutil.copytree(originals, ".", dirs_exist_ok=True)
    for path in Path().rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    yield
    os.umask(umask)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def modes_under(path):
    return {stat.S_IMODE(one.stat().st_mode) for one in (Path(path), *Path(path).rglob("*"))}


@pytest.mark.parametrize(
    ("command", "read"),
    [
        (f"filter {ALIGNED} -m model --keep 1 -o kept.tsv --rejected", "mt.txt"),
        (f"filter {ALIGNED} -m model --keep 1 -o", "src.txt"),
        (f"{FILTER} --glossary terms.csv -o kept.tsv --rejected", "terms.csv"),
        (f"{FILTER} --rejected", "model/model.json"),
        ("filter job -m model --keep 1 -o kept --rejected", "job/b.tsv"),
        (f"{SCORE} -o", "in.tsv"),
        (f"{SCORE} --glossary terms.csv -o", "terms.csv"),
        (f"{SCORE} --to wmt -o", "model/model.json"),
        ("score job -m model --to wmt -o", "job/b.tsv"),
        ("features in.tsv -m model --to quest -o numbers --labels-to", "in.tsv"),
        ("report in.tsv -m model --glossary terms.csv -o", "terms.csv"),
        ("sample job -n 5 -o", "job/b.tsv"),
        ("triage in.tsv -m model --labelled labelled.tsv --good 70 --risk 0.2 -o", "labelled.tsv"),
        (f"label {ALIGNED} --gold gold.txt -o", "gold.txt"),
        ("label parses.mrg --gold gold.mrg -o", "gold.mrg"),
        ("label parses.mrg --gold gold.mrg --prm own.prm -o", "own.prm"),
        ("select corpus.tsv --for in.tsv --words 50 -o", "corpus.tsv"),
        ("select corpus.tsv --for in.tsv --words 50 -o", "in.tsv"),
        ("arpa model -o", "model/model.json"),
        ("parser run parser src.txt -o", "parser/model.json"),
    ],
)
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_no_output_option_writes_an_input(command, read, link, cli):
    link(Path("link.tsv"), read)
    before = contents()
    with pytest.raises(refree.OutputError, match="also an input"):
        cli(*command.split(), "link.tsv")
    assert contents() == before


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"filter {ALIGNED} -m model --keep 1 -o kept.tsv --rejected mt.txt", "also an input"),
        ("filter job -m model --keep 1 -o job", "also an input"),
        ("filter out.tsv.partial -m model --keep 1 -o out.tsv", "also an input"),
        ("filter -s src.txt -t out.tsv.partial -m model --keep 1 -o out.tsv", "out.tsv.partial"),
        ("train gold.mrg --parser parser -o parser", "also an input"),
        ("train in.tsv --recipe model/model.json -o model", "also an input"),
        (f"{FILTER} -o new.tsv --rejected ./new.tsv", "same file"),
        (f"{FILTER} -o new.tsv --rejected new.tsv.partial", "same file"),
        ("filter job -m model --keep 1 -o kept --rejected kept/b.tsv", "same file"),
        ("features in.tsv -m model --to quest -o new --labels-to new", "same file"),
    ],
)
def test_folders_journals_and_second_outputs_spoil_nothing(command, message, cli):
    before = contents()
    with pytest.raises(refree.RefreeError, match=message):
        cli(*command.split())
    assert contents() == before


def test_a_folders_first_output_does_not_replace_its_second_input(cli):
    Path("out").mkdir()
    Path("out/a.tsv").symlink_to("../job/b.tsv")
    before = contents()
    with pytest.raises(refree.OutputError, match="also an input"):
        cli("score", "job", "-m", "model", "-o", "out")
    assert contents() == before


def test_python_calls_are_guarded_one_at_a_time():
    model, before = refree.load("model"), contents()
    for call in (
        lambda: refree.score_file(refree.read_aligned("src.txt", ["mt.txt"]), "mt.txt", model),
        lambda: refree.filter_corpus(TRAIN, "terms.csv", model, keep=1, glossary="terms.csv"),
        lambda: refree.write_report(TRAIN, "terms.csv", model, glossary="terms.csv"),
        lambda: refree.write_report(TRAIN, "model/model.json", model),
        lambda: model.export_arpa("model/model.json"),
    ):
        with pytest.raises(refree.OutputError, match="also an input"):
            call()
    assert contents() == before
    refree.score_file("in.tsv", "scored.tsv", model)
    assert refree.score_file("scored.tsv", "in.tsv", model).scored == 200
    model.save("model")


def test_the_shells_redirections():
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        assert not run_process("sample", "in.tsv", "-n1", "-o/dev/stdout", stdout=log).returncode
        refused = run_process("sample", "log", "-n1", stdout=log)
    assert refused.returncode == 2 and "standard output is also an input" in refused.stderr
    assert Path("log").read_text().startswith("earlier\nsource\t")


def test_a_filter_appends_to_a_descriptor_and_keeps_no_journal(cli):
    with Path("gold.txt").open("a") as log:
        cli(*FILTER.split(), "-o", f"/dev/fd/{log.fileno()}")
    assert Path("gold.txt").read_text().startswith("one linesource\t")


@pytest.mark.parametrize(
    ("command", "private"),
    [
        (SCORE, "in.tsv"),
        (f"{SCORE} --glossary terms.csv --langs en-de", "terms.csv"),
        (FILTER, "in.tsv"),
        ("score job -m model", "job/b.tsv"),
        ("filter job -m model --keep 0.5", "job/b.tsv"),
        ("report in.tsv -m model", "in.tsv"),
        ("select corpus.tsv --for in.tsv --words 50", "corpus.tsv"),
        ("arpa model", "model/model.json"),
        ("parser train pcfg gold.mrg", "gold.mrg"),
    ],
)
def test_one_private_input_makes_the_output_private(command, private, cli):
    cli(*command.split(), "-o", "open")
    assert modes_under("open") <= {0o644, 0o755}
    Path(private).chmod(0o600)
    cli(*command.split(), "-o", "closed")
    assert modes_under("closed") <= {0o600, 0o700}


def test_a_model_remembers_that_its_text_was_private(recipe):
    Path("corpus.tsv").chmod(0o600)
    refree.train("in.tsv", recipe=recipe, corpus="corpus.tsv").save("models/own")
    refree.load("models/own").save("models/copy")
    refree.load("models/copy").export_arpa("models/target.arpa")
    Path("gold.mrg").chmod(0o600)
    refree.train_parser("pcfg", "gold.mrg").save("models/parser")
    assert modes_under("models") == {0o600, 0o700}


def test_a_filter_rejects_a_line_past_the_limit_and_goes_on(cli, monkeypatch):
    monkeypatch.setattr(streams, "LINE_LIMIT", 1000)
    rows = "source\ttarget\none\teins\n" + "x" * 5000 + "\ntwo\tzwei\n"
    Path("long.tsv.gz").write_bytes(gzip.compress(rows.encode()))
    kept = cli("filter", "long.tsv.gz", "-m", "model", "--keep", 1, "--rejected", "no.jsonl")
    assert kept == "source\ttarget\none\teins\ntwo\tzwei\n"
    (rejected,) = json_lines(Path("no.jsonl").read_text("utf-8"))
    assert (rejected["place"], rejected["reason"]) == ("long.tsv.gz, line 3", "too-long")


def test_rejected_rows_of_several_files_stay_under_their_own_columns(cli):
    Path("job/a.tsv").write_text("source\ttarget\none\teins\n")
    Path("job/b.tsv").write_text("target\tsource\nzwei\ttwo\n")
    cli("filter", "job", "-m", "model", "--min-score", 100, "-o", "kept", "--rejected", "no.tsv")
    rows = [row[:2] for row in table("no.tsv")]
    assert rows == [["source", "target"], ["one", "eins"], ["two", "zwei"]]
