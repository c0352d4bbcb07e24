import gzip
import json
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import refree
from refree.formats.treebanks.parses import ParseReading
from refree.metrics.gold import Gold
from refree.metrics.parse_scores import score_parses
from refree.syntax.trees import BRACKETS, Parses
from refree.syntax.trees.shape import Shapes
from tests.helpers import json_lines
from tests.trees import conllu, nested, random_tree, spans_and_lineages

GOLD = "( (S (NP-SBJ (DT The) (NN cat)) (VP (VBD gave) (PRT (RP up)) (NP (-NONE- *))) (. .)))"
PARSE = "(TOP (S (NP (DT The)) (VP (NN cat) (VBD gave) (ADVP (RB up)) (. .))))"


def score(parse, gold, **options):
    return next(refree.label([parse], [gold], **options))


def test_f1_on_a_worked_tree():
    # S and ADVP, which equals PRT, match; each tree has four brackets.
    assert score(PARSE, GOLD) == 0.5
    assert score(PARSE.replace("ADVP", "QP"), GOLD) == 0.25
    assert score(PARSE.replace("ADVP", "QP"), GOLD, measure="unlabelled-f1") == 0.5


def test_a_disputed_punctuation_tag_and_a_failed_parse_still_get_a_score():
    parses = [PARSE.replace("(. .)", "(NN .)"), "(())"]
    assert list(refree.label(parses, [GOLD, GOLD])) == [0.5, 0]
    assert list(refree.label(parses, [GOLD, GOLD], strict=True)) == [None, None]
    strict = refree.summarise(parses, [GOLD, GOLD], strict=True)["all"]
    assert (strict["errors"], strict["skipped"], strict["valid"]) == (1, 1, 0)


def test_words_are_compared_without_escapes_and_unicode_spaces():
    assert score("(NP (X -LSB-) (X 1\\/2))", "(NP (X [) (X 1/2\u2009))") == 1


def test_a_parameter_file_is_obeyed(tmp_path):
    (prm := tmp_path / "a.prm").write_text("# mine\nLABELED 1\nDELETE_LABEL -NONE-\nCUTOFF_LEN 3\n")
    assert score(PARSE, GOLD, prm=prm) == 0.25
    assert refree.summarise([PARSE], [GOLD], prm=prm)["len<=3"]["sentences"] == 0
    prm.write_text("LABELED yes\n")
    with pytest.raises(refree.InputError, match="line 1: not a setting"):
        score(PARSE, GOLD, prm=prm)


@pytest.mark.parametrize(
    ("parses", "message"),
    [
        ([PARSE, PARSE.replace("cat", "dog"), "(X y)"], "row 2: .* word 2 is 'dog' here and 'cat'"),
        ([PARSE, PARSE], "row 3: uneven counts"),
        ([conllu([("a", 0, "root")])] * 3, "one notation"),
    ],
)
def test_files_of_other_text_are_refused_at_the_first_difference(parses, message):
    with pytest.raises(refree.InputError, match=message):
        list(refree.label(parses, [GOLD] * 3))


def test_f1_and_leaf_ancestor_equal_their_definitions_on_random_trees():
    chance = random.Random(0)
    sentences = [[f"w{n}" for n in range(chance.randint(2, 9))] for _ in range(200)]
    parses, gold = ([random_tree(chance, words) for words in sentences] for _ in range(2))
    f1s, ancestors = [], []
    for pair in zip(parses, gold, strict=True):
        (own, lineages), (true, others) = (spans_and_lineages(nested(tree)) for tree in pair)
        f1s.append(2 * (Counter(own) & Counter(true)).total() / (len(own) + len(true)))
        pairs = zip(lineages, others, strict=True)
        ancestors.append(np.mean([1 - Levenshtein.distance(a, b) / len(a + b) for a, b in pairs]))
    assert list(refree.label(parses, gold)) == pytest.approx(f1s)
    assert list(refree.label(parses, gold, measure="leaf-ancestor")) == pytest.approx(ancestors)


def test_tree_statistics_equal_the_published_example():
    tree = "((((Many fund) managers) argue) (that ((now) ('s ((the time) (to (buy)))))))"
    tree = re.sub(r"[\w']+", r"[X \g<0>]", tree).replace("(", "(NP ").translate({91: 40, 93: 41})
    shapes = Shapes(Parses.read(["words"], [tree], BRACKETS).brackets)
    found = [values[0] for values in shapes.statistics().values()]
    assert found == pytest.approx([24, 9, 0.375, 2.1429, 3.401], abs=5e-4)
    assert shapes.structures()[0] == "7,15"


def test_attachment_scores_ignore_subtypes_and_count_punctuation():
    gold = conllu([("We", 2, "nsubj"), ("go", 0, "root"), ("home", 2, "obl:to"), (".", 2, "punct")])
    parse = conllu([("We", 2, "obj"), ("go", 0, "root"), ("home", 2, "obl"), (".", 3, "punct")])
    assert (score(parse, gold), score(parse, gold, measure="uas")) == (0.5, 0.75)


def test_other_tokens_and_sentence_breaks_are_aligned_by_characters():
    gold = [
        conllu(
            [
                ("Voy", 0, "root"),
                ("al", None, 2),
                ("a", 4, "case"),
                ("el", 4, "det"),
                ("mar", 1, "obl"),
            ]
        ),
        conllu([("New", 2, "amod"), ("York", 0, "root")]),
    ]
    parses = [
        conllu([("Voy", 0, "root"), ("al", 3, "case"), ("mar", 1, "obl"), ("New York", 1, "x")])
    ]
    found = refree.summarise(parses, gold)["all"]
    assert (found["words"], found["gold_words"], found["las"]) == (4, 6, 2 * 2 / 10)
    with pytest.raises(refree.InputError, match="not the same text"):
        refree.summarise([parses[0].replace("mar", "rio")], gold)


def test_the_label_command_writes_rows_or_the_summary(cli):
    Path("p.mrg").write_text(f"{PARSE}\n(())\n")
    Path("g.mrg").write_text(f"{GOLD}\n{GOLD}\n")
    rows = json_lines(cli("label", "p.mrg", "--gold", "g.mrg"))
    assert [(row["id"], row["label"], row["gold_units"]) for row in rows] == [
        (1, 0.5, 4),
        (2, 0, 4),
    ]
    assert json.loads(cli("label", "p.mrg", "--gold", "g.mrg", "--json"))["all"]["f1"] == 4 / 12
    assert "33.33%" in cli(
        "label", "-", "--format", "mrg", "--gold", "g.mrg", "--summary", stdin=f"{PARSE}\n()"
    )


ORACLES = ["gum.dev.bllip", "masc.dev.bllip"] + [
    f"{name}.dev.{parser}" for name in ("gum", "masc", "craft") for parser in ("stanford", "ccl")
]


@pytest.mark.parametrize("name", ORACLES)
def test_sentence_scores_and_summaries_equal_evalbs(name, public_data):
    folder = public_data.DATA / "oracles"
    files = folder / f"{name}.mrg.gz", folder / f"{name.rpartition('.')[0]}.gold.mrg.gz"
    for oracle in folder.glob(f"{name}.evalb-*"):
        measure = "unlabelled-f1" if "unlabelled" in oracle.name else "f1"
        text = gzip.decompress(oracle.read_bytes()).decode()
        rows = [cells for line in text.splitlines() if len(cells := line.split()) == 12]
        table = np.array([row for row in rows if row[0].isdecimal()], float)
        accepted = table[:, 2] == 0
        for strict in (False, True):
            gold = Gold(files[1], measure=measure, strict=strict)
            blocks = list(score_parses(files[0], gold, ParseReading()))
            counts = np.concatenate([np.transpose(block.counts) for block in blocks])
            np.testing.assert_array_equal(counts[accepted], table[accepted, 5:8])
            unscored = np.isnan(np.concatenate([block.labels for block in blocks]))
            np.testing.assert_array_equal(unscored, ~accepted & strict)
        summary = refree.summarise(*files, measure=measure, strict=True)
        found = [
            value * (1 if isinstance(value, int) or key == "average_crossing" else 100)
            for part in summary.values()
            for key, value in part.items()
            if key != "failed"
        ]
        assert found == pytest.approx(
            list(map(float, re.findall(r"= +([\d.]+)", text))), abs=0.0051
        )


@pytest.mark.parametrize(
    ("name", "parser", "uas", "las"),
    [("en_ewt", "udpipe", 0.7778, 0.7330), ("en_gum", "spacy", 0.5333, 0.3888)],
)
def test_attachment_scores_equal_the_oracles(name, parser, uas, las, public_data):
    folder = public_data.DATA
    files = folder / f"oracles/{name}.dev.{parser}.conllu.gz", folder / f"ud/{name}.dev.conllu.gz"
    found = refree.summarise(*files)["all"]
    assert (found["uas"], found["las"]) == pytest.approx((uas, las), abs=5e-5)
