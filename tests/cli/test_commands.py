import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import refree
from tests.helpers import CORPUS, NEW, TRAIN, json_lines, labelled_rows, run_process, table

METRICS = {
    "n",
    "pearson",
    "spearman",
    "kendall",
    "mae",
    "rmse",
    "rae",
    "maer",
    "mraer",
    "delta_avg",
}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and limits")


def write_columns(path, names):
    for name, column in zip(names, zip(*table(path)[1:], strict=True), strict=False):
        Path(name).write_text("\n".join(column) + "\n", "utf-8")


def test_train_reports_its_scores_dimensions_and_top_features(cli):
    printed = cli("train", TRAIN, NEW, "--recipe", "quest17", "--corpus", CORPUS, "-o", "m")
    for expected in ("210 rows", "predicting the mean", "dimensions", "top features", "SCOV"):
        assert expected in printed
    assert "holds corpus text: 500 sentences" in cli("info", "m")
    assert json.loads(cli("info", "m", "--json"))["format_version"] == 4
    assert len(cli("info", "m", "--columns").splitlines()) == 17
    assert "fs+pls-svr" in cli("info")


def test_score_gives_what_python_gives(cli, model, model_folder):
    expected = [[found.score, found.low, found.high] for found in model.score(NEW)]
    cli("score", NEW, "-m", model_folder, "-o", "out.jsonl.gz", "--langs", "en-de")
    rows = json_lines(gzip.decompress(Path("out.jsonl.gz").read_bytes()).decode())
    assert list(rows[0])[:7] == ["source", "target", "label", "score", "low", "high", "flags"]
    assert [[row["score"], row["low"], row["high"]] for row in rows] == expected

    piped = cli(
        "score", "-", "--format", "tsv", "-m", model_folder, stdin=gzip.compress(NEW.read_bytes())
    )
    assert [list(map(float, line.split("\t")[3:6])) for line in piped.splitlines()[1:]] == expected

    write_columns(NEW, ["en", "de"])
    rows = json_lines(cli("score", "-s", "en", "-t", "de", "en", "-m", model_folder))
    assert [row["score"] for row in rows if row["system"] == "de"] == [row[0] for row in expected]
    assert len(rows) == 20
    with pytest.raises(refree.InputError, match="the model is for en-de"):
        cli("score", NEW, "-m", model_folder, "--langs", "en-fr")


def test_several_systems_train_the_consensus_features(cli):
    write_columns(TRAIN, ["en", "de", "labels"])
    Path("zeros").write_text("0\n" * 200)
    Path("own.toml").write_text('families = ["consensus", "length"]\nlearners = ["ridge"]')
    labels = "--labels", "labels", "--labels", "zeros"
    cli("train", "-s", "en", "-t", "de", "en", *labels, "--recipe", "own.toml", "-o", "m")
    assert json_lines(cli("score", "-s", "en", "-t", "de", "en", "-m", "m"))[0]["flags"] == []
    assert json_lines(cli("score", "-s", "en", "-t", "de", "-m", "m"))[0]["flags"] == [
        "missing-input"
    ]


def test_features_gives_what_python_gives(cli, model, model_folder):
    cli("features", NEW, "-m", model_folder, "-o", "out.tsv")
    header, *rows = table("out.tsv")
    assert header == ["source", "target", "label", *model.columns]
    np.testing.assert_array_equal(
        np.array([row[3:] for row in rows], np.float32), model.features(NEW)
    )


def test_evaluate_prints_every_metric_beside_the_mean(cli, model, model_folder):
    result = json.loads(cli("evaluate", NEW, "-m", model_folder, "--json"))
    assert result.keys() & result["baseline"].keys() == METRICS
    labels = np.array([float(row[2]) for row in table(NEW)[1:]])
    assert result["baseline"]["mae"] == pytest.approx(np.abs(labels - model.scale.mean).mean())
    assert result["intervals"]["mae"][0] < result["mae"] < result["intervals"]["mae"][1]
    cli("score", NEW, "-m", model_folder, "-o", "scored.csv")
    again = json.loads(cli("evaluate", "scored.csv", "--predicted", "score", "--json"))
    assert {name: again[name] for name in METRICS} == {name: result[name] for name in METRICS}
    assert "95% interval" in cli("evaluate", NEW, "-m", model_folder)


def test_evaluate_gives_no_error_across_scales_and_obeys_direction(model):
    rows = [
        row | {"hter": 1 - row["label"] / 100, "share": row["label"] / 100}
        for row in labelled_rows()
    ]
    expected = refree.evaluate(rows, model)["spearman"]
    for label in ("hter", "share"):
        result = refree.evaluate(rows, model, label=label)
        assert result["mae"] is result["coverage"] is result["baseline"]["mae"] is None
        assert result["spearman"] == pytest.approx(expected)
        assert result["delta_avg"] > 0


def test_labels_take_the_models_direction_only_on_its_scale(quick):
    rows = [row | {"effort": 5 - row["label"] / 25} for row in labelled_rows()]
    model = refree.train(rows, label="effort", lower_is_better=True, recipe=quick)
    own, other = (refree.evaluate(rows, model, label=label) for label in (None, "label"))
    assert own["pearson"] == pytest.approx(other["pearson"])
    assert own["mae"] < own["baseline"]["mae"]
    assert other["mae"] is None


def test_label_adds_hter_and_train_takes_post_edits(cli):
    Path("in.jsonl").write_text(
        '{"target": "a b", "pe": "a b"}\n{"target": "a x.", "pe": "a b c."}\n'
    )
    Path("gold.txt").write_text("a b\na b c.\n")
    for gold in (["--gold", "gold.txt"], ["--gold", "in.jsonl"], ["--gold-column", "pe"]):
        assert [row["label"] for row in json_lines(cli("label", "in.jsonl", *gold))] == [0, 0.5]
    with pytest.raises(refree.InputError, match=r"gold\.txt ends after 2 rows"):
        cli("label", NEW, "--gold", "gold.txt")

    write_columns(TRAIN, ["en", "de"])
    Path("edits").write_text(Path("de").read_text("utf-8").replace("Kartoffel", ""), "utf-8")
    printed = cli(
        "train", "-s", "en", "-t", "de", "--gold", "edits", "--recipe", "quest17", "-o", "m"
    )
    assert "lower is better" in printed
    cli("label", "-s", "en", "-t", "de", "--gold", "edits", "-o", "labelled.csv")
    assert "lower is better" in cli("train", "labelled.csv", "--recipe", "quest17", "-o", "m2")
    assert json.loads(cli("evaluate", TRAIN, "-m", "m", "--gold", "edits", "--json"))["mae"] < 0.1


def test_plan_answers_for_the_mean_and_for_a_predictor(cli):
    result = json.loads(cli("plan", TRAIN, "--recipe", "quest17", "--corpus", CORPUS, "--json"))
    assert len(result["table"]) == 10
    curve = result["learning_curve"]
    assert [point["labels"] for point in curve["points"]] == [10, 20, 40, 80, 160]
    assert curve["points"][0]["mae"] > curve["points"][-1]["mae"] >= curve["forecast"][-1]["mae"]
    assert curve["labels_needed"] > result["table"][-1]["labels"]
    printed = cli("plan", TRAIN, "--recipe", "quest17")
    assert "concerns the mean score" in printed
    assert "Learning curve" in printed
    assert refree.plan([row["label"] for row in labelled_rows()])["table"] == result["table"]


def test_an_input_is_never_the_output(cli, model_folder):
    Path("job.tsv").write_bytes(NEW.read_bytes())
    with pytest.raises(refree.OutputError, match="also an input"):
        cli("score", "job.tsv", "-m", model_folder, "-o", "./job.tsv")
    assert Path("job.tsv").read_bytes() == NEW.read_bytes()


def test_an_unwritable_output_is_refused_before_any_work(cli):
    with pytest.raises(refree.OutputError, match="cannot write"):
        cli("train", "absent.tsv", "-o", NEW / "model")


def assert_one_message(done, expected):
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert expected in done.stderr


def test_a_late_mistake_exits_with_2_and_keeps_the_earlier_output(model_folder, tmp_path):
    (tmp_path / "in.tsv").write_text("source\ttarget\n" + "a\tb\n" * 6000 + "a\tb\tc\n")
    (tmp_path / "out.tsv").write_text("earlier")
    done = run_process("score", "in.tsv", "-m", model_folder, "-o", "out.tsv", cwd=tmp_path)
    assert_one_message(done, "in.tsv, line 6002")
    assert (tmp_path / "out.tsv").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2
    assert_one_message(run_process("score", NEW, "-m", "absent"), "refree train")


@on_linux
def test_a_full_disk_gets_one_message_and_leaves_nothing(model_folder, tmp_path):
    import resource

    with Path("/dev/full").open("w") as full:
        assert_one_message(run_process("score", NEW, "-m", model_folder, stdout=full), "No space")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    for command in (
        ["features", NEW, "-m", model_folder],
        ["select", CORPUS, "--for", NEW, "--words", 9],
    ):
        assert_one_message(
            run_process(*command, "-o", "out.tsv", cwd=tmp_path, preexec_fn=limit), "cannot write"
        )
    for rows in (NEW, TRAIN):
        command = "score", rows, "-m", model_folder, "-o", "out.xlsx"
        assert_one_message(run_process(*command, cwd=tmp_path, preexec_fn=limit), "cannot write")
    assert not list(tmp_path.iterdir())


def imported_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_help_and_scoring_import_only_what_they_need(model_folder):
    assert not {"numpy", "numba"} & imported_by("import refree.cli")
    scoring = f"import refree\nlist(refree.load({str(model_folder)!r}).score([('a', 'b')]))"
    assert not {"lightgbm", "sklearn"} & imported_by(scoring)


def test_a_machine_with_no_place_for_compiled_code_scores():
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    assert len(run_process("score", NEW, "-m", "lite", env=nowhere).stdout.splitlines()) == 11


def test_kernels_compile_once(model_folder):
    script = f"""
import refree
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    list(refree.load({str(model_folder)!r}).score([("a b", "c d")]))
print(len(compiled.buffer))
"""
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs[1].strip() == "0"
