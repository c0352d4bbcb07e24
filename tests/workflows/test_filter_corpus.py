import gzip
import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

import refree
from refree.model.scoring import Scorer
from tests.helpers import TRAIN, json_lines, run_process, table

ROWS = table(TRAIN)[1:]
LINES = [f"{n}\t{source}\t{target}\n" for n, (source, target, _) in enumerate(ROWS * 8)]
COLUMNS = {"scol": 2, "tcol": 3}


@pytest.fixture(scope="module")
def fast(quick):
    return refree.train(TRAIN, recipe=replace(quick, families=("length", "surface")))


@pytest.fixture(scope="module")
def scores(fast):
    return [found.score for found in fast.score([row[:2] for row in ROWS])] * 8


@pytest.fixture
def corpus(cli):
    Path("in.tsv").write_text("".join(LINES), "utf-8")
    return "in.tsv"


def lines_of(path):
    return Path(path).read_text("utf-8").splitlines(keepends=True)


def test_a_threshold_keeps_rows_as_they_were_and_gives_reasons_for_the_rest(fast, scores, corpus):
    odd = [b"1\tonly two\n", b"1\tcaf\xe9\tx\n", b"1\ta\tb\textra\n", b"\n", b"1\t\tleer\r\n"]
    Path(corpus).write_bytes("".join(LINES[:200]).encode() + b"".join(odd))
    found = refree.filter_corpus(
        corpus, "out.tsv", fast, min_score=85, rejected="no.tsv", **COLUMNS
    )
    kept = [line for line, score in zip(LINES[:200], scores, strict=False) if score >= 85]
    assert lines_of("out.tsv") == kept and 20 < len(kept) < 180
    assert (found.read, found.rejected) == (
        205,
        {"low-score": 201 - len(kept), "ragged": 3, "undecodable": 1},
    )
    last = [line.rsplit(b"\t", 2) for line in Path("no.tsv").read_bytes().split(b"\n")[-6:-1]]
    assert [row[0] for row in last] == [line.rstrip(b"\r\n") for line in odd]
    assert [row[2].decode() for row in last] == [
        "ragged",
        "undecodable",
        "ragged",
        "ragged",
        "low-score empty",
    ]
    assert sorted(path.name for path in Path().iterdir()) == ["in.tsv", "no.tsv", "out.tsv"]


@pytest.mark.parametrize(
    ("name", "header", "good", "bad"),
    [
        ("a.csv", "id,source,target\r\n", '1,"Good\r\nmorning",Hallo\r\n', '2,"a"b,c\r\n3,x\r\n'),
        ("a.jsonl", "", '{"source":"a",   "target":"b"}\n', '{"source":"a"}\n[1\n'),
        ("a.tsv", "", "Hello\tHallo\n" * 3, "a\tb\tc\nd\n"),
    ],
)
def test_other_tables_are_filtered_with_their_faults(name, header, good, bad, fast, cli):
    Path(name).write_bytes((header + good + bad + good).encode())
    found = refree.filter_corpus(name, f"out-{name}", fast, keep=1, rejected="no.jsonl")
    assert Path(f"out-{name}").read_bytes().decode() == header + good * 2
    assert found.rejected.total() == 2 and all(
        row["text"] for row in json_lines(Path("no.jsonl").read_text())[1:]
    )
    refree.filter_corpus(name, "converted.jsonl", fast, keep=1)
    assert len(json_lines(Path("converted.jsonl").read_text())) == found.kept


def test_a_share_is_exact_and_has_one_cutoff_for_all_shards(fast, scores, cli):
    order = sorted(range(len(LINES)), key=lambda row: -scores[row])
    shards = {"best.tsv.gz": order[:800], "none.tsv.gz": [], "rest.tsv.gz": order[800:]}
    for name, rows in shards.items():
        Path(name).write_bytes(gzip.compress("".join(LINES[row] for row in rows).encode()))
    found = refree.filter_corpus(list(shards), "out", fast, keep=0.601, **COLUMNS)
    kept = [
        gzip.decompress(Path("out", name).read_bytes()).decode().splitlines(True) for name in shards
    ]
    assert list(map(len, kept)) == [800, 0, 162]
    assert kept[0] + kept[2] == [LINES[row] for row in order[:962]]
    assert found.cutoff == scores[order[961]]


def test_the_models_direction_is_obeyed(quick, corpus):
    recipe = replace(quick, families=("length",))
    rates = refree.train(
        [(s, t, 1 - float(n) / 100) for s, t, n in ROWS], recipe=recipe, lower_is_better=True
    )
    with pytest.raises(refree.InputError, match="Use --max-score"):
        refree.filter_corpus(corpus, "out.tsv", rates, min_score=0.2, **COLUMNS)
    cutoff = refree.filter_corpus(corpus, "share.tsv", rates, keep=0.5, **COLUMNS).cutoff
    refree.filter_corpus(corpus, "out.tsv", rates, max_score=cutoff, **COLUMNS)
    assert set(lines_of("share.tsv")) <= set(lines_of("out.tsv")) < set(LINES)


def test_a_pipe_is_filtered_by_share(fast, cli):
    fast.save("m")
    done = run_process(
        "filter", "-", "-m", "m", "--scol=2", "--tcol=3", "--keep=0.25", input="".join(LINES)
    )
    assert len(done.stdout.splitlines()) == 400
    assert done.stderr.splitlines()[-1] == "read 1600 = kept 400 + rejected 1200 (1,200 low-score)"


@pytest.mark.parametrize("rule", [{"min_score": 85}, {"keep": 0.5}])
def test_a_stopped_run_resumes_unless_something_changed(rule, fast, model, corpus, monkeypatch):
    refree.filter_corpus(corpus, "whole.tsv", fast, **rule, **COLUMNS)
    score_rows, seen, limit = Scorer.score_rows, [], [600]

    def counted(*given, **options):
        for pair in score_rows(*given, **options):
            if len(seen) == limit[0]:
                raise KeyboardInterrupt
            seen.append(pair)
            yield pair

    monkeypatch.setattr(Scorer, "score_rows", counted)
    with pytest.raises(KeyboardInterrupt):
        refree.filter_corpus(corpus, "out.tsv", fast, **rule, **COLUMNS)
    assert not Path("out.tsv").exists()
    with Path("out.tsv.partial").open("a") as file:
        file.write("[123, [[5")
    Path("other.tsv").write_text("".join(LINES[:-1]), "utf-8")
    for data, own, options, changed in (
        ("other.tsv", fast, rule, "input"),
        (corpus, model, rule, "model"),
        (corpus, fast, {"min_score": 1}, "options"),
    ):
        with pytest.raises(refree.InputError, match=f"the {changed} changed"):
            refree.filter_corpus(data, "out.tsv", own, **options, **COLUMNS)
    limit[0] = None
    refree.filter_corpus(corpus, "out.tsv", fast, **rule, **COLUMNS, threads=1)
    assert lines_of("out.tsv") == lines_of("whole.tsv")
    assert len(seen) == 600 + 1100 and not Path("out.tsv.partial").exists()


def test_a_killed_process_leaves_no_output_and_is_resumed(fast, corpus):
    fast.save("m")
    options = ["filter", "-", "-m", "m", "--scol=2", "--tcol=3", "--min-score=85", "-o", "out.tsv"]
    text = "".join(LINES * 10)
    with subprocess.Popen(
        [sys.executable, "-m", "refree", *options], stdin=subprocess.PIPE
    ) as process:
        process.stdin.write(text[:-100].encode())
        process.stdin.flush()
        while not Path("out.tsv.partial").exists() or len(lines_of("out.tsv.partial")) < 3:
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert not Path("out.tsv").exists() and json.loads(lines_of("out.tsv.partial")[1])
    assert "the input changed" in run_process(*options, input="9" + text).stderr
    assert "Resuming after" in run_process(*options, input=text).stderr
    refree.filter_corpus(corpus, "whole.tsv", fast, min_score=85, **COLUMNS)
    assert lines_of("out.tsv") == lines_of("whole.tsv") * 10
    assert sorted(path.name for path in Path().iterdir()) == ["in.tsv", "m", "out.tsv", "whole.tsv"]
