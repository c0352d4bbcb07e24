import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from scipy.stats import binom

import refree
from refree.metrics.risk import labels_needed, loosest_threshold
from refree.workflows.compare import ranking
from tests.formats.test_localisation import FIRST
from tests.helpers import TRAIN, json_lines, labelled_rows


@pytest.fixture(scope="module")
def rows():
    """A row's label falls with its target's length, which a model learns at once."""
    return [
        {
            "source": f"row {chr(97 + n % 26)}{chr(97 + n // 26)} here",
            "target": "Wort" + " und" * (n % 2) + "e" * (n % 10),
            "label": 100 - 10 * (n % 10),
        }
        for n in range(600)
    ]


@pytest.fixture(scope="module")
def trained(rows, quick):
    return refree.train(rows[:100], recipe=quick)


def test_the_fewest_labels_follow_from_the_binomial_test():
    for risk, bad in ((0.1, 0), (0.1, 3), (0.02, 1)):
        count = labels_needed(risk, bad)
        assert binom.cdf(bad, count, risk) <= 0.1 < binom.cdf(bad, count - 1, risk)
    assert labels_needed(0.1) == 22


def test_the_promise_holds_where_a_free_search_would_break_it():
    draw, broken, accepted = np.random.default_rng(0), [], []
    for _ in range(300):
        job, scores = draw.random(1000), draw.random(400)
        # Every threshold is just too risky.
        broken.append(loosest_threshold(job, scores, draw.random(400) < 0.105, 0.1) is not None)
        passed = loosest_threshold(job, scores, draw.random(400) < 0.4 * (1 - scores), 0.1)
        accepted.append(1 - passed.threshold if passed else 0)
    assert np.mean(broken) < 0.12
    # Here the risk is a fifth of the accepted share.
    assert np.mean(np.array(accepted) > 0.5) < 0.12 and np.mean(accepted) > 0.15


def test_triage_accepts_the_good_and_never_the_flagged(rows, trained):
    job = [
        *rows[100:],
        {**rows[100], "source": "row 1789 here"},
        {**rows[100], "target": "x" * 100_001},
    ]
    found = refree.triage(job, rows[100:400], trained, good=55, risk=0.1)
    labels = np.array([row["label"] for row in job])[found.accepted]
    assert len(labels) >= 200 and (labels < 55).mean() <= 0.1
    assert found.accepted[0] and found.accepted[-2:] == [False, False]
    assert found.summary["accepted_words"] == 3 * len(labels)
    turned = [row | {"label": -row["label"]} for row in rows[100:400]]
    assert (
        refree.triage(job, turned, trained, good=-55, risk=0.1, lower_is_better=True).accepted
        == found.accepted
    )


def test_training_rows_and_repeats_do_not_count(rows, trained):
    labelled = rows[:100] + rows[100:110] * 40
    summary = refree.triage(rows, labelled, trained, good=55, risk=0.1).summary
    assert (summary["trained_on"], summary["repeats"], summary["labels"]) == (100, 390, 10)
    assert (summary["threshold"], summary["accepted"]) == (None, 0)
    with pytest.raises(refree.InputError, match="on their scale"):
        refree.triage(
            rows, [row | {"label": row["label"] / 100} for row in rows], trained, good=55, risk=0.1
        )


def test_rows_that_the_pretrained_models_learned_from_do_not_count(public_data):
    train, dev = (public_data.rows(f"qe/mlqe-da/ro-en.{split}")[:100] for split in ("train", "dev"))
    counts = [
        refree.triage(dev[:2], own, "lite", good=70, risk=0.1).summary["trained_on"]
        for own in (train, dev)
    ]
    assert counts[0] > 70 and counts[1] == 0


def test_a_sample_is_even_and_has_no_repeat():
    pairs = [(f"s{n}", "t") for n in range(10)] + [("s0", "t")] * 50
    drawn = [row["source"] for seed in range(300) for row in refree.sample(pairs, 3, seed=seed)]
    assert all(60 < drawn.count(f"s{n}") < 120 for n in range(10))
    assert [row["source"] for row in refree.sample(pairs, 99)] == [f"s{n}" for n in range(10)]


def test_a_job_is_sampled_labelled_in_excel_and_marked(cli):
    units = "".join(
        f'<trans-unit id="u{n}"><source>{row["source"]}</source>'
        f"<target>{row['target']}</target></trans-unit>"
        for n, row in enumerate(labelled_rows())
    )
    Path("job.xlf").write_text(FIRST.replace("<body>", f"<body>{units}"), "utf-8")
    cli("sample", "job.xlf", "-n", 500, "-o", "sample.xlsx")
    book = openpyxl.load_workbook("sample.xlsx")
    assert [cell.value for cell in book.active[1]][-2:] == ["words", "label"]
    for row in list(book.active)[1:]:
        row[-1].value = 90
    book.save("sample.xlsx")
    options = "--labelled", "sample.xlsx", "--good", 70, "--risk", 0.1, "-m", "lite"
    summary = json.loads(cli("triage", "job.xlf", *options, "-o", "out.xlf", "--json"))
    assert (
        Path("out.xlf").read_text("utf-8").count('refree:accept="true"')
        == summary["accepted"]
        > 100
    )
    assert [
        row["accept"]
        for row in json_lines(
            cli("triage", "job.xlf", *options, "-o", "o.jsonl") + Path("o.jsonl").read_text()
        )
    ][-9:] == [True, False, True, *[False] * 6]


def test_the_bootstrap_is_paired():
    draw = np.random.default_rng(0)
    shared = draw.normal(50, 20, 300)
    scores = shared + draw.normal(0, 1, (3, 300)) + [[0], [1], [0]]
    found = ranking(list("abc"), scores, lower_is_better=False)
    assert (found["systems"][0]["system"], found["systems"][0]["rank"]) == ("b", 1)
    assert [one["rank"] for one in found["systems"]] == [1, 2, 2]
    assert [pair["p"] < 0.01 for pair in found["pairs"]] == [True, True, False]
    assert ranking(list("abc"), scores, lower_is_better=True)["systems"][-1]["system"] == "b"
    assert ranking(list("ab"), scores[[0, 0]], False)["pairs"][0]["p"] == 1


def test_compare_ranks_line_aligned_files(cli):
    rows = labelled_rows()[:60]
    for name, texts in (("s", "source"), ("good", "target")):
        Path(name).write_text("".join(f"{row[texts]}\n" for row in rows), "utf-8")
    Path("bad").write_text("".join(f"{row['target']}\n" for row in rows[::-1]), "utf-8")
    found = json.loads(cli("compare", "-s", "s", "-t", "bad", "good", "-m", "lite", "--json"))
    assert [(one["system"], one["rank"]) for one in found["systems"]] == [("good", 1), ("bad", 2)]
    assert "p against the next" in cli("compare", "-s", "s", "-t", "bad", "good", "-m", "lite")
    with pytest.raises(refree.InputError, match="only one system"):
        refree.compare(TRAIN, "lite")
