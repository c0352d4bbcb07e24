import gzip
import math
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import refree
from refree.selection import parfda
from refree.text.languages import parse_languages
from tests.helpers import CORPUS, NEW, TRAIN, labelled_rows, ngrams, random_sentences, table

POOL = sorted({f"{line} p{n}" for n, line in enumerate(random_sentences(300, 0, 60))})
TASK = random_sentences(15, 1, 60)


def features(line):
    return [gram for order in (1, 2, 3) for gram in ngrams(line.split(), order)]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"idf": 5, "length": -1, "decay": 1, "polynomial_decay": 2.3, "sentence_length": 1.5},
        {"idf": 0, "length": 2, "decay": 0.1, "polynomial_decay": 1, "sentence_length": 0},
        {"decay": 1e-40},
    ],
)
def test_each_choice_is_the_best_by_the_definition(settings):
    given = {"idf": 1, "length": 1, "decay": 0.5, "polynomial_decay": 0, "sentence_length": 1}
    i, length, d, c, s = (given | settings).values()
    wanted = {gram for line in TASK for gram in features(line)}
    own = {line: [gram for gram in features(line) if gram in wanted] for line in POOL}
    counts, uses = Counter(g for grams in own.values() for g in grams), Counter()
    words = sum(len(line.split()) for line in POOL)

    def score(line):
        logs = [
            i * math.log(math.log(words / counts[g]))
            + length * math.log(len(g))
            + uses[g] * math.log(d)
            - c * math.log(1 + uses[g])
            for g in own[line]
        ]
        total = sum(math.exp(log - max(logs)) for log in logs)
        return max(logs) + math.log(total) - s * math.log(len(line.split()))

    selected = refree.select(POOL, TASK, words=10**6, **settings).lines
    left = {line for line in POOL if own[line]}
    assert sorted(selected) == sorted(left)
    for line in selected:
        assert score(line) == pytest.approx(max(map(score, left)), rel=1e-9, abs=1e-9)
        left.remove(line)
        uses.update(own[line])


def test_selection_stops_on_reaching_the_budget():
    selected = refree.select(POOL, TASK, words=100)
    lengths = [len(line.split()) for line in selected.lines]
    assert sum(lengths[:-1]) < 100 <= sum(lengths) == selected.words


def test_coverage_is_the_share_of_bigram_types():
    selected = refree.select(
        [("a b x", "c d"), ("z", "e f")], [{"source": "a b q", "target": "c d e f"}], words=9
    )
    assert selected.lines == ["a b x\tc d"]
    assert selected.coverage == {"source": 1 / 2, "target": pytest.approx(1 / 3)}


def test_parfda_gives_the_same_with_any_number_of_workers():
    one, two = (refree.select(POOL, TASK, words=400, splits=4, threads=n) for n in (1, 2))
    whole = refree.select(POOL, TASK, words=400)
    assert one == two != whole
    assert len(set(one.lines)) == len(one.lines)
    assert one.coverage["source"] > 0.8 * whole.coverage["source"]


def test_a_large_pool_is_split_by_itself(monkeypatch):
    sizes, select_from = [], parfda._select_from
    monkeypatch.setattr(parfda, "SPLIT_BYTES", 2000)
    monkeypatch.setattr(
        parfda,
        "_select_from",
        lambda pool, *rest: sizes.append(pool.bytes) or select_from(pool, *rest),
    )
    assert refree.select(iter(POOL), TASK, words=200, threads=1).words >= 200
    assert len(sizes) > 2
    assert max(sizes) < 2400


def test_task_sentences_and_post_edits_are_kept_out():
    row = {"source": "The red house.", "target": "Das rot Haus.", "post_edit": "Das rote Haus."}
    corpus = [
        ("the RED house", "Ein rotes Haus."),
        ("A red house.", "Das rote Haus ."),
        ("That red house.", "das rot haus"),
        ("The red car is very old.", "Das rote Auto ist sehr alt."),
    ]
    selected = refree.select(corpus, [row], words=100)
    assert (selected.lines, selected.kept_out) == (["\t".join(corpus[3])], 3)


def test_a_corpus_of_the_rows_own_references_changes_no_feature(quick):
    rows, corpus = labelled_rows()[:60], table(CORPUS)
    leaking = corpus + [[row["source"], "Die Kartoffel schwimmt nicht."] for row in rows]
    clean, leaked = (refree.train(rows, recipe=quick, corpus=pairs) for pairs in (corpus, leaking))
    assert leaked.info()["resources"] == clean.info()["resources"]
    assert leaked.training["corpus"]["task_sentences_kept_out"] == 60


def test_quotation_marks_and_odd_separators_lose_no_row(cli):
    lines = ['"open a\tauf', 'a close"\tzu', "a \u2028 b\x0c c\rd\teins", 'a ""\t"']
    Path("corpus.tsv.gz").write_bytes(gzip.compress("\r\n".join(lines).encode()))
    Path("task.txt").write_text("a z\n")
    cli("select", "corpus.tsv.gz", "--for", "task.txt", "--words", 99, "-o", "out.tsv")
    assert sorted(Path("out.tsv").read_bytes().decode().split("\n")[:-1]) == sorted(lines)


@pytest.mark.parametrize("langs", ["en-de", None])
def test_a_corpus_the_wrong_way_round_is_refused(langs, quick):
    backwards = [pair[::-1] for pair in table(CORPUS)]
    with pytest.raises(refree.InputError, match="Add --swap"):
        refree.train(TRAIN, corpus=backwards, langs=langs, recipe=quick)
    with pytest.raises(refree.InputError, match="Leave out --swap"):
        refree.select(CORPUS, NEW, words=50, langs=langs, swap=True)
    with pytest.raises(refree.InputError, match="the reverse of --langs"):
        refree.select(backwards, NEW, words=50, langs="de-en")
    swapped = refree.select(pd.DataFrame(backwards), NEW, words=50, langs=langs, swap=True)
    assert swapped == refree.select(CORPUS, NEW, words=50)


def test_a_monolingual_corpus_serves_the_side_of_its_language(quick, caplog):
    german = [target for _, target in table(CORPUS)]
    assert list(refree.select(german, NEW, words=50).coverage) == ["target"]
    held = refree.train(TRAIN, corpus=german, recipe=quick).info()["resources"]
    assert sorted(held)[:-1] == [
        "target-backward-lm",
        "target-diversity",
        "target-index",
        "target-lm",
    ]
    assert "A parallel --corpus" in caplog.text


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("EN-de", ("en", "de")),
        ("en-US-pt-BR", ("en", "pt")),
        ("en_GB-zh_CN", ("en", "zh")),
        ("en", ("en", "en")),
    ],
)
def test_language_pairs(written, meant):
    assert parse_languages(written) == meant


def test_settings_that_break_the_queue_are_refused():
    with pytest.raises(refree.InputError, match="decay"):
        refree.select(POOL, TASK, words=10, decay=1.5)
