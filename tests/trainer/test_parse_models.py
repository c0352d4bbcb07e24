import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import refree
from refree.features.parse_batch import UNIT_MODEL
from refree.learning.totals import Tally, TotalError
from refree.model.parser import Parser
from refree.model.recipes import load_recipe
from refree.syntax.trees.words import Words
from tests.helpers import TRAIN
from tests.trees import (
    GOLD,
    SENTENCES,
    TREEBANK,
    as_arcs,
    conllu,
    lines,
    nested,
    spans_and_lineages,
)


def quick(name):
    recipe = load_recipe(name, "parse")
    learners = ["prior", "ridge"] if name == "auto" else ["ridge"]
    return replace(recipe, tuning=replace(recipe.tuning, learners=learners))


@pytest.fixture(scope="module")
def arc_rows(parse_rows):
    return [{name: as_arcs(row[name]) for name in ("target", "gold")} for row in parse_rows]


@pytest.fixture(scope="module")
def arc_model(arc_rows):
    treebank = list(map(as_arcs, lines(TREEBANK)))
    return refree.train(arc_rows[:150], gold_column="gold", treebank=treebank)


@pytest.fixture(scope="module")
def plain_model():
    """It needs only the trees."""
    return refree.train(GOLD, parser="pcfg", treebank=TREEBANK, recipe=quick("auto"))


def test_auto_finds_the_wrong_attachments(parse_model, arc_model, parse_rows, arc_rows):
    for model, rows, measure in ((parse_model, parse_rows, "f1"), (arc_model, arc_rows, "las")):
        assert (model.task, model.training["measure"]) == ("parse", measure)
        assert (model.scale.lowest, model.scale.highest) == (0, 1)
        assert refree.evaluate(rows[150:], model, gold_column="gold")["pearson"] > 0.7


def test_spans_name_wrong_brackets_by_token_ids_and_label(parse_model, parse_rows):
    wrong = []
    for row, found in zip(parse_rows, parse_model.score(parse_rows, spans=True), strict=True):
        own, true = (
            spans_and_lineages(nested(row[n].replace("-SBJ", "")))[0] for n in ("target", "gold")
        )
        for span in found.spans:
            words = row["source"].split()[span.first - 1 : span.last]
            assert row["source"][span.start : span.end] == span.text == " ".join(words)
            assert (span.label, span.first - 1, span.last) in own and span.probability > 0.5
            wrong.append((span.label, span.first - 1, span.last) not in true)
    assert len(wrong) > 5 and np.mean(wrong) > 0.7


def test_spans_name_wrong_arcs_by_dependent_and_head(arc_model, arc_rows):
    wrong = []
    for row, found in zip(arc_rows, arc_model.score(arc_rows, spans=True), strict=True):
        for arc in found.spans:
            own, true = (row[n].splitlines()[arc.id - 1].split("\t") for n in ("target", "gold"))
            assert [arc.text, str(arc.head), arc.label] == [own[1], *own[6:8]]
            wrong.append(own != true)
    assert len(wrong) > 20 and np.mean(wrong) > 0.8


def test_odd_parses_are_scored_alike_alone_and_together(plain_model):
    deep = "(NP " * 999 + "(NN plan)" + ")" * 999
    wide = f"(S {'(NP (DT the) (NN plan)) ' * 600})"
    trees = ["(())", "(NN plan)", deep, wide, f"(S (NN {'x' * 100_001}))", *lines(GOLD)[:3]]
    together = list(plain_model.score(trees, spans=True))
    assert together == [next(plain_model.score([tree], spans=True)) for tree in trees]
    assert together[0] == refree.Estimate(0, 0, 0, ["failed-parse"], [])
    assert together[4] == refree.Estimate(None, None, None, ["too-long"], [])
    assert all(0 <= one.low <= one.score <= one.high <= 1 for one in together[1:4])


def test_a_rows_gold_tree_does_not_reach_its_features(parse_rows):
    changed = [
        {**parse_rows[0], "gold": parse_rows[0]["gold"].replace("(NP", "(QP")},
        *parse_rows[1:],
    ]
    found = []
    for rows in (parse_rows, changed):
        treebank = [*lines(TREEBANK), *(row["gold"] for row in rows)]
        model = refree.train(rows, gold_column="gold", treebank=treebank, recipe=quick("auto"))
        found.append(model.features(rows[:60]))
    np.testing.assert_array_equal(found[0][0], found[1][0])
    assert (found[0][1:] != found[1][1:]).any()


@pytest.mark.parametrize("treebank", [None, [TREEBANK, GOLD]])
def test_our_parser_never_parses_a_sentence_that_it_was_trained_on(treebank, monkeypatch, caplog):
    parse_rows, seen = Parser.parse_rows, []

    def watched(parser, rows, threads):
        rows = list(rows)
        seen.extend(parser.has_seen(Words([row.segment.source for row in rows])))
        return parse_rows(parser, iter(rows), threads)

    monkeypatch.setattr(Parser, "parse_rows", watched)
    model = refree.train(GOLD, parser="ccl", treebank=treebank, recipe=quick("rtm-ccl"))
    assert len(seen) == 200 and not any(seen)
    assert model.training["measure"] == "unlabelled-f1"
    assert ("200 trees of --treebank are left out" in caplog.text) == bool(treebank)


def test_a_given_parsers_own_sentences_are_left_out(caplog):
    parser = refree.train_parser("pcfg", [*lines(TREEBANK), *lines(GOLD)[:50]])
    assert refree.train(GOLD, parser=parser, recipe=quick("rtm-text")).training["rows"] == 150
    assert "50 sentences are left out" in caplog.text


def test_the_papers_settings_add_links_and_then_trees(parse_rows):
    given = {"gold_column": "gold", "treebank": TREEBANK}
    names = ("rtm-text", "rtm-ccl", "rtm-tree")
    text, ccl, tree = (refree.train(parse_rows, recipe=quick(name), **given) for name in names)
    assert not [name for name in tree.columns if "target" in name]
    assert all("link" in name for name in ccl.columns.keys() - text.columns.keys())
    added = tree.columns.keys() - ccl.columns.keys()
    assert all(name.startswith("treef.") for name in added)
    assert sum("structure" not in name for name in added) == 10 < len(added) <= 110
    for model in (text, ccl):
        raw = [row["source"].replace(" .", ".") for row in parse_rows[:5]]
        assert list(model.score(raw)) == list(model.score(parse_rows[:5]))
    with pytest.raises(refree.InputError, match="text, not a tree"):
        list(tree.score(SENTENCES))
    with pytest.raises(refree.InputError, match="cannot mark spans"):
        list(tree.score(parse_rows, spans=True))


def test_trees_of_another_scheme_are_refused(plain_model, arc_model, arc_rows):
    trees, arcs = lines(GOLD), [row["target"] for row in arc_rows]
    renamed = [tree.replace("(NP", "(SN").replace("(VP", "(SV") for tree in trees]
    for model, data, message in (
        (plain_model, arcs, "these have arcs"),
        (arc_model, trees, "these have brackets"),
        (plain_model, renamed, "new to the model, such as SN, SV"),
        (plain_model, renamed[:2], "new to the model"),
        (plain_model, [t.replace("(NP", "(VP").replace("(PP", "(VP") for t in trees], "they lack"),
    ):
        with pytest.raises(refree.InputError, match=f"(?=.*annotation scheme).*{message}"):
            list(model.score(data))
    flags = [found.flags for found in plain_model.score([*trees, renamed[0]])]
    assert flags == [[]] * 200 + [["unknown-labels"]]


def test_a_model_asks_for_the_second_parse_and_scores_that_it_was_trained_with(
    parse_model, parse_rows
):
    rows = parse_rows[:5]
    trees, seconds, scores = (
        [r[n] for r in rows] for n in ("target", "second_parse", "parser_score")
    )
    apart = parse_model.score(trees, second_parse=seconds, parser_scores=scores)
    assert list(apart) == list(parse_model.score(rows))
    for options, message in (
        ({"parser_scores": scores}, "--second-parse"),
        ({"second_parse": seconds}, "--parser-scores"),
        ({"second_parse": seconds[::-1], "parser_scores": scores}, "not the same text"),
        ({"second_parse": seconds, "parser_scores": scores[1:]}, "uneven counts"),
    ):
        with pytest.raises(refree.InputError, match=message):
            list(parse_model.score(trees, **options))


def test_trees_and_translations_are_not_mixed_up(model):
    for call, message in (
        (lambda: list(refree.load().score(GOLD)), "refree train PARSES --gold"),
        (lambda: refree.estimate(GOLD, model), "refree train PARSES --gold"),
        (lambda: refree.train(GOLD), "has no labels"),
        (lambda: refree.train(TRAIN, measure="las"), "--measure is not for the task translation"),
        (lambda: list(model.score(TRAIN, second_parse=GOLD)), "--second-parse is not for"),
    ):
        with pytest.raises(refree.InputError, match=message):
            call()


def test_the_commands_write_conllu_comments_and_the_expected_total(cli, arc_model, arc_rows):
    arc_model.save("m")
    failed = conllu([("the", "_", "_"), ("plan", "_", "_")])
    Path("a.conllu").write_text(text := "".join(row["target"] for row in arc_rows[150:]) + failed)
    Path("g.conllu").write_text(
        "".join(row["gold"] for row in arc_rows[150:])
        + conllu([("the", 2, "dt"), ("plan", 0, "root")])
    )
    written = cli("score", "a.conllu", "-m", "m", "--spans").splitlines(keepends=True)
    assert "".join(line for line in written if not line.startswith("#")) == text
    scores = [float(line[10:]) for line in written if line.startswith("# score = ")]
    assert scores == [found.score for found in arc_model.score("a.conllu")]
    total = json.loads(cli("estimate", "a.conllu", "-m", "m", "--json"))
    assert (total["measure"], total["sentences"], total["failed"]) == ("las", 51, 1)
    assert total["score"] == pytest.approx(
        refree.summarise("a.conllu", "g.conllu")["all"]["las"], abs=0.02
    )
    assert (
        json.loads(cli("evaluate", "a.conllu", "-m", "m", "--gold", "g.conllu", "--json"))["n"]
        == 51
    )
    cli("label", "a.conllu", "--gold", "g.conllu", "-o", "b.conllu")
    assert json.loads(cli("evaluate", "b.conllu", "-m", "m", "--json"))["n"] == 51
    assert json.loads(cli("plan", "b.conllu", "--json", "--no-curve"))["n"] == 51
    assert "arcs: " in cli("info", "m")


def test_a_column_of_labels_trains_a_model_with_no_spans(parse_rows, caplog):
    labels = refree.label(parse_rows, gold_column="gold")
    rows = [
        {"target": row["target"], "label": label}
        for row, label in zip(parse_rows, labels, strict=True)
    ]
    model = refree.train(rows, recipe=quick("auto"), treebank=TREEBANK)
    assert UNIT_MODEL not in model.extractor.resources and "--gold" in caplog.text
    assert refree.plan(rows, recipe=quick("auto"))["learning_curve"]["points"]


def test_the_interval_of_a_total_covers_files_from_new_documents():
    draw = np.random.default_rng(0)

    def document(size):
        scores, words = draw.uniform(0.5, 0.9, size), draw.integers(3, 40, size)
        return (
            scores,
            words,
            scores + 0.02 + draw.normal(0, 0.02) + draw.normal(0, 0.1, size),
            words,
        )

    inside = []
    for _ in range(30):
        error = TotalError.fit(*np.concatenate([document(100) for _ in range(15)], axis=1))
        for size in (10, 100, 1000) * 3:
            (scores, words, labels, _), tally = document(size), Tally()
            for pair in zip(scores, words, strict=True):
                tally.add(*pair)
            score, margin = error.estimate(tally, 0)
            inside.append(abs(np.average(labels, weights=words) - score) <= margin)
    assert 0.85 < np.mean(inside) < 0.97


def test_many_rows_are_validated_on_a_sample_and_all_learned_from(parse_rows, monkeypatch):
    recipe = load_recipe("rtm-text")
    recipe = replace(recipe, tuning=replace(recipe.tuning, learners=["ridge"]))
    whole = refree.train(parse_rows, gold_column="gold", recipe=recipe)
    monkeypatch.setattr("refree.learning.estimator.MOST_VALIDATED_ROWS", 80)
    sampled = refree.train(parse_rows, gold_column="gold", recipe=recipe)
    assert sampled.training["tuning_rows"] == 80 < whole.training["tuning_rows"]
    assert [e.score for e in sampled.score(parse_rows)] == [
        e.score for e in whole.score(parse_rows)
    ]
    total = refree.estimate(parse_rows, sampled)
    assert total["low"] < total["score"] < total["high"]
