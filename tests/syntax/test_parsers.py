import math
import random
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

import refree
from refree.syntax.parsers.pcfg import MOST_WORDS
from refree.syntax.trees.words import Words
from tests.helpers import json_lines
from tests.trees import GOLD, SENTENCES, TREEBANK, conllu, lines, nested, random_tree


@pytest.fixture(scope="module")
def pcfg():
    return refree.train_parser("pcfg", TREEBANK)


def rules_of(node):
    if not isinstance(node[1], str):
        yield node[0], tuple(child[0] for child in node[1:])
        for child in node[1:]:
            yield from rules_of(child)


def test_the_pcfg_finds_the_most_probable_tree():
    chance = random.Random(1)
    sentences = [chance.choices("abcd", k=chance.randint(2, 6)) for _ in range(80)]
    trees = [f"(TOP {random_tree(chance, words)})" for words in sentences[:60]]
    parser = refree.train_parser("pcfg", trees)
    rules = Counter(rule for tree in trees for rule in rules_of(nested(tree)))
    lefts, grammar = Counter(left for left, _ in rules.elements()), parser.grammar
    logs = {rule: math.log(count / lefts[rule[0]]) for rule, count in rules.items()}

    def by_search(words):
        table = grammar.lexicon.log_probabilities(Words([" ".join(words)]))
        by_tag = dict(zip(grammar.names[grammar.phrases :], table.T.tolist(), strict=True))

        @cache
        def best(symbols, start, end, unary=0):
            first, *rest = symbols
            if rest:
                cuts = range(start + 1, end)
                options = [best((first,), start, cut) + best(tuple(rest), cut, end) for cut in cuts]
            elif first in by_tag:
                options = [by_tag[first][start]] if end == start + 1 else []
            else:
                options = [
                    log + best(right, start, end, unary + 1 if len(right) == 1 else 0)
                    for (left, right), log in logs.items()
                    if left == first and unary < 5
                ]
            return max(options, default=-math.inf)

        return best(("TOP",), 0, len(words))

    found = [row["parser_score"] for row in parser.parse(map(" ".join, sentences[60:]))]
    assert found == pytest.approx(list(map(by_search, sentences[60:])), abs=1e-3)


def test_the_pcfg_tags_unknown_words_and_keeps_the_gold_tree(pcfg):
    (found,) = pcfg.parse(["the surgeon (bends) a frobnitz."])
    assert "(NN frobnitz)" in found["target"] and " -LRB-)" in found["target"]
    rows = list(pcfg.parse(GOLD))
    assert [row["gold"] for row in rows] == lines(GOLD)
    assert refree.summarise(rows, gold_column="gold")["all"]["f1"] > 0.9


@pytest.mark.parametrize("name", ["pcfg", "ccl"])
def test_any_text_gets_a_tree_of_its_own_words(name):
    parser = refree.train_parser(name, TREEBANK)
    texts = ["", ".", ". . the the", "我 爱 \0 ( )", "the clerk signs a plan , " * (5 * MOST_WORDS)]
    rows = list(parser.parse(texts, tokenised=True, threads=2))
    assert rows[0]["target"] == "(())"
    assert list(refree.label(rows[1:], gold_column="target")) == [1] * 4
    assert [len(re.findall(r"[^ ()]\)", row["target"])) for row in rows] == [
        len(t.split()) for t in texts
    ]
    assert [row["target"] for row in rows] == [
        next(parser.parse([t], tokenised=True))["target"] for t in texts
    ]


def test_a_pcfg_needs_brackets():
    for data in (SENTENCES, [conllu([("a", 0, "root")])]):
        with pytest.raises(refree.InputError, match="learns from bracketed trees"):
            refree.train_parser("pcfg", data)


def test_the_parser_commands_train_save_and_run(cli, pcfg, caplog):
    assert "300 sentences" in cli("parser", "train", "pcfg", TREEBANK, "-o", "p")
    expected = list(pcfg.parse(SENTENCES))
    assert cli("parser", "run", "p", SENTENCES).splitlines() == [row["target"] for row in expected]
    cli("parser", "run", "p", SENTENCES, "-o", "out.jsonl")
    assert json_lines(Path("out.jsonl").read_text()) == expected
    assert not caplog.text
    cli("parser", "run", "p", TREEBANK)
    assert "trained on 300 of these" in caplog.text
    with pytest.raises(refree.ModelError, match="holds a parser"):
        refree.load("p")


def test_ccl_agrees_with_seginers_parser(public_data):
    trees = public_data.DATA / "treebanks"
    parser = refree.train_parser("ccl", trees / "gum.train.mrg.gz")
    for name in ("gum", "masc"):
        oracle = public_data.DATA / "oracles" / f"{name}.dev.ccl.mrg.gz"
        parses = list(parser.parse(trees / f"{name}.dev.mrg.gz"))
        found = refree.summarise(parses, oracle, measure="unlabelled-f1")["all"]
        assert min(found["precision"], found["recall"]) > 0.97


def test_the_pcfg_is_as_good_as_stanfords(public_data):
    trees = public_data.DATA / "treebanks"
    gold, oracle = trees / "gum.dev.mrg.gz", public_data.DATA / "oracles/gum.dev.stanford.mrg.gz"
    parses = list(refree.train_parser("pcfg", trees / "gum.train.mrg.gz").parse(gold))
    own, theirs = (refree.summarise(one, gold)["all"]["f1"] for one in (parses, oracle))
    assert own > theirs - 0.02
