import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sacrebleu import sentence_chrf
from sacrebleu.metrics.lib_ter import translation_edit_rate
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

import refree
from refree.features.extractor import Extractor
from refree.learning.feature_table import FeatureTable
from refree.learning.grades import grades_of
from refree.learning.learners import LEARNERS
from refree.learning.projection import TrainingSet
from refree.metrics.edit_rate import edit_rates
from refree.model.recipes import load_recipe
from refree.records import BACK, Segment, Translation
from refree.resources.index import Index
from refree.resources.random_indexing import WordVectors, segment_vectors
from refree.resources.tagging import TaggedText
from refree.syntax.parsers.distortion import Distorter, with_words_of
from refree.syntax.parsers.pcfg import Pcfg
from refree.syntax.trees import BRACKETS, Parses
from refree.syntax.trees.notation import read_trees, write_trees
from refree.syntax.trees.words import Words
from refree.text.tokens import tokenise
from refree.translators import SavedTranslator
from tests.helpers import CORPUS, NEW, TRAIN, json_lines, labelled_rows, random_sentences
from tests.trees import TREEBANK


def with_ridge(name):
    recipe = load_recipe(name)
    return replace(recipe, tuning=replace(recipe.tuning, learners=["ridge"]))


def values(family, segment, **resources):
    extractor, found = Extractor.fit([family], [], False, resources, [segment])
    names = (name.partition(".")[2] for name in extractor.columns)
    return dict(zip(names, found.matrix[0].tolist(), strict=True))


def test_quest47_and_its_target_subset_have_quests_ids(tagged):
    def ids(recipe):
        model = refree.train(TRAIN, recipe=with_ridge(recipe), corpus=CORPUS, tagged=tagged)
        return sorted(int(name.partition(".")[2][:4]) for name in model.columns), model

    assert len(set(every := ids("quest47")[0])) == len(every) == 47
    found, model = ids("dcu-target")
    assert found == [1002, 1007, 1008, 1012, 1013, 1014, 1015, 1075, 1078, 1081, 1084, 1090, 1091]
    assert list(model.extractor.resources) == ["target-lm", "target-tagger"]


def test_quest30_on_worked_values():
    found = values("quest30", Segment("a, b, c.", 'Öl (b "c 12 [d]'))
    assert {name[:4]: value for name, value in found.items()} == pytest.approx(
        {
            "1003": 6 / 9,
            "1004": 9 / 6,
            "1005": 3 / 6,
            "1007": 1,
            "1008": 1,
            "1062": 1,
            "1064": 2,
            "1076": 3 / 9,
            "1078": 1 / 9,
            "1081": 6 / 9,
        }
    )


def test_stop_words_stand_among_tags(dcu_model):
    text = TaggedText([["The", "dog", "of", "Rome"]], [["DET", "NOUN", "ADP", "PROPN"]])
    tokens = text.as_tokens(text.stop_words("en"))
    assert tokens.spellings(np.arange(4), keep_case=True) == ["the", "NOUN", "of", "PROPN"]
    assert text.stop_words("xx") == ("dog", "of", "rome", "the")
    pair = [("x", "The lawyer reads the contract."), ("x", "lawyer contract The the reads.")]
    good, bad = (dict(zip(dcu_model.columns, row, strict=True)) for row in dcu_model.features(pair))
    for kind in ("pos", "stop"):
        name = f"tag_models.target.{kind}3.perplexity"
        assert good[name] < bad[name]


def test_a_users_udpipe_model_is_loaded(dcu_model, tmp_path):
    dcu_model.extractor.resources["source-tagger"].model.tofile(path := tmp_path / "de.udpipe")
    model = refree.train(TRAIN, recipe=with_ridge("dcu-svr"), corpus=CORPUS, tagged=[f"de={path}"])
    assert "tag_models.target.stop5.log2" in model.columns
    path.write_bytes(b"not a model")
    for tagged, message in (
        (f"de={path}", "not a model of UDPipe"),
        (f"fr={path}", "are in en and de"),
    ):
        with pytest.raises(refree.RefreeError, match=message):
            refree.train(TRAIN, recipe=with_ridge("quest47"), tagged=[tagged])


def test_ter_equals_sacrebleus():
    chance = random.Random(0)
    references = random_sentences(300, 0, 12, 25) + random_sentences(4, 1, 40, 90) + ["w1 " * 70]
    texts = []
    for words in map(str.split, references):
        for _ in range(chance.randrange(5)):
            start, to = chance.randrange(len(words) + 1), chance.randrange(len(words) + 1)
            run = words[start : start + chance.randint(1, 4)]
            del words[start : start + len(run)]
            words[to:to] = chance.choice([run, run, [], ["w0", "w3"]])
        texts.append(" ".join(words[: 1 if len(words) > 60 > len(set(words)) * 9 else None]))
    expected = [
        translation_edit_rate(a.split(), b.split()) for a, b in zip(texts, references, strict=True)
    ]
    found = edit_rates(tokenise(texts).keys, tokenise(references).keys)
    assert found.tolist() == [edits / length for edits, length in expected]


def test_pseudo_references_on_the_papers_example():
    source, back = "Leave for a week.", "and leave it there for a week."
    segment = Segment(source, "x", translations={BACK: Translation(back)})
    found = values(
        "pseudo_reference", segment, **{BACK: SavedTranslator("column", "", ("de", "en"), ())}
    )
    assert found["ter"] == pytest.approx(3 / 5)
    assert found["bleu"] == pytest.approx((6 / 9 * 4 / 8 * 3 / 7 * 2 / 6) ** 0.25)
    assert found["chrf"] == pytest.approx(sentence_chrf(back, [source.lower()]).score / 100)


def test_random_indexing_follows_its_definition():
    sources, targets = ["a b", "a c", "b c c"], ["x y", "x z", "y z"]
    vectors = segment_vectors(3).toarray()
    assert [Counter(row.tolist()) for row in vectors] == [{0: 990, 1: 5, -1: 5}] * 3

    def centroid(text, lines):
        sums = [vectors[[word in line for line in lines]].sum(axis=0) for word in text.split()]
        total = sum(vector / np.linalg.norm(vector) for vector in sums)
        return total / np.linalg.norm(total)

    sides = {"source": sources, "target": targets}
    resources = {
        f"{s}-word-vectors": WordVectors(Index.of(tokenise(t).keys)) for s, t in sides.items()
    }

    def cosine(*pair):
        return values("random_indexing", Segment(*pair), **resources)["cosine"]

    assert cosine("a a c q", "y z") == pytest.approx(
        centroid("a a c", sources) @ centroid("y z", targets)
    )
    assert (cosine("a b", "y x"), cosine("a", "a")) == (pytest.approx(1), 0)


def parses(*trees):
    return Parses.read(read_trees(trees).sentences(), trees, BRACKETS)


SENTENCE = "(S (NP (DT This) (NN plan)) (VP (VBZ is) (VP (VBG working))))"
OTHERS = "(S (NP (NNS plans)) (VP (VB work) (PP (IN in) (NP (PRP them)))))"


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("missing", {"plan is working", "This is working", "This plan working", "This plan is"}),
        ("spelling", {"This plans is working", "This plan in working"}),
        ("agreement", {"These plan is working", "This plans is working", "This plan are working"}),
        ("verb_form", {"This plan is work"}),
    ],
)
def test_fosters_errors_change_one_word_and_keep_the_tree(kind, expected):
    found = Distorter(parses(SENTENCE, OTHERS)).distorted(parses(*[SENTENCE] * 200), {kind: 1})
    assert set(found.words.sentences) == expected
    for tree in set(write_trees(found.brackets, found.words)):
        shape = [word for word in tree.split() if word[0] == "("]
        assert shape[1:] == [w for w in SENTENCE.split() if w[0] == "("] or kind == "missing"
        assert "()" not in tree and " )" not in tree


def test_an_extra_word_joins_its_neighbour_and_one_word_is_never_deleted():
    distorter = Distorter(parses(SENTENCE, OTHERS))
    found = distorter.distorted(parses(*[SENTENCE] * 100), {"extra": 1})
    assert set(found.words.keys.lengths) == {5} and set(found.units.lengths) == {4}
    doubled = f"(TOP {SENTENCE.replace('(NN plan)', '(NN plan) (NN plan)')})"
    assert doubled in write_trees(found.brackets, found.words)
    assert distorter.distorted(parses("(NP (NN plan))"), {"missing": 1}).words.sentences == ["plan"]


def test_post_edits_are_undone_on_their_trees():
    treebank = parses(SENTENCE, OTHERS)
    grammar = Pcfg.train(treebank.brackets, treebank.words)
    found = with_words_of(
        parses(SENTENCE, SENTENCE), Words(["This scheme is", "This plan is in working"]), grammar
    )
    assert write_trees(found.brackets, found.words) == [
        "(TOP (S (NP (DT This) (NN scheme)) (VP (VBZ is))))",
        "(TOP (S (NP (DT This) (NN plan)) (VP (VBZ is) (IN in) (VP (VBG working)))))",
    ]


def test_the_error_grammar_prefers_a_sentence_with_an_error(dcu_model):
    assert not [name for name in dcu_model.columns if name.startswith("error_grammars.source")]
    texts = ["the clerk signs a plan .", "the clerk signs plan .", "the the clerk signs a plan ."]
    column = list(dcu_model.columns).index("error_grammars.target.made.plain-error.log_ratio")
    good, *bad = dcu_model.features([("x", text) for text in texts])[:, column]
    assert good > 0 > max(bad)


def test_a_rows_own_post_edit_reaches_no_grammar():
    rows = [
        {"source": r["target"], "target": r["source"], "label": r["label"]} for r in labelled_rows()
    ]
    own = [row | {"target": "other words", "post_edit": "the words"} for row in rows]
    with pytest.raises(refree.InputError, match="--post-edits has no row"):
        refree.train(
            rows, recipe=with_ridge("dcu-svr"), langs="de-en", treebank=TREEBANK, post_edits=own
        )


@pytest.mark.parametrize(
    ("name", "threshold"), [("lr+svr", 0), ("lr0.5+svr", 0.5), ("lr0.5+svr-r", 0.5), ("svr-r", 99)]
)
def test_logistic_regression_decides_only_when_one_class_passes(name, threshold):
    draw = np.random.default_rng(0)
    matrix = draw.normal(size=(300, 4))
    labels = np.clip(np.round(2 + matrix[:, 0] + draw.normal(0, 0.6, 300)), 1, 3)
    table, settings = FeatureTable(matrix), {"gamma": 0.3, "c": 1, "epsilon": 0.1}
    data = TrainingSet(table, labels, np.ones(300, bool))
    classifier = OneVsRestClassifier(LogisticRegression(tol=1e-8)).fit(data.scaling(matrix), labels)
    passes = classifier.decision_function(data.scaling(matrix)) > threshold
    fallback = LEARNERS["svr"].fit(data, settings, 0).predict(table)
    fallback = fallback.round().clip(1, 3) if name.endswith("-r") else fallback
    expected = np.where(passes.sum(axis=1) == 1, passes.argmax(axis=1) + 1, fallback)
    found = LEARNERS[name].fit(data, settings | {"lr_c": 1}, 0).predict(table)
    np.testing.assert_allclose(found, expected)


def test_grades_suit_the_labels():
    assert grades_of(np.array([1, 2.5, 2.5, 4])).tolist() == [1, 2.5, 4]
    assert grades_of(np.linspace(1, 5, 41)).tolist() == [1, 2, 3, 4, 5]
    assert grades_of(np.linspace(0, 0.6, 61)) == pytest.approx([0.1, 0.3, 0.5])


def test_dcu_mixed_gives_grades_in_ten_folds_and_names_what_it_lacks(caplog):
    rows = [
        row | {"label": 1 + (row["label"] < 100) + (row["label"] < 75)} for row in labelled_rows()
    ]
    model = refree.train(rows, recipe="dcu-mixed", langs="en-de", lower_is_better=True)
    assert model.training["folds"] == 10
    assert {found.score for found in model.score(rows)} <= {1, 2, 3}
    for option in (
        "--corpus",
        "--translator",
        "--tagged en=",
        "--tagged de=",
        "English --treebank",
    ):
        assert option in caplog.text


def test_auto_takes_a_dcu_family_only_with_its_option(model, quick, caplog):
    assert "pseudo_reference" not in model.extractor.families
    given = refree.train(TRAIN, recipe=quick, translator="column:source")
    assert "pseudo_reference" in given.extractor.families and "--tagged" not in caplog.text
    refree.train(TRAIN, recipe="quest17", translator="column:source")
    assert "does not use --translator" in caplog.text


def test_quests_files_go_out_and_in(cli):
    cli("train", TRAIN, "--recipe", "quest17", "--corpus", CORPUS, "-o", "text")
    for name, data in (("train", TRAIN), ("test", NEW)):
        cli(
            "features",
            data,
            "-m",
            "text",
            "--to",
            "quest",
            "-o",
            f"x_{name}",
            "--labels-to",
            f"y_{name}",
        )
    lines = Path("x_test").read_text().split("\n")
    assert all(line.count("\t") == 17 and line.endswith("\t") for line in lines[:-1])
    np.testing.assert_array_equal(
        np.loadtxt("x_test", np.float32), refree.load("text").features(NEW)
    )
    cli("train", "--features", "x_train", "--labels", "y_train", "--recipe", "quest17", "-o", "m")
    rows = json_lines(cli("score", "--features", "x_test", "-m", "m"))
    assert not any(row["flags"] for row in rows) and len({row["score"] for row in rows}) > 5
    assert '"n": 10' in cli(
        "evaluate", "--features", "x_test", "--labels", "y_test", "-m", "m", "--json"
    )
    submission = cli("score", "--features", "x_test", "-m", "m", "--to", "wmt", "--method", "X")
    order = sorted(range(10), key=lambda row: -rows[row]["score"])
    expected = [f"X\t{n + 1}\t{row['score']}\t{order.index(n) + 1}" for n, row in enumerate(rows)]
    assert submission.splitlines() == expected
    for model, message in (("text", "reads text"), ("m", "has 1 features, and the model reads 17")):
        with pytest.raises(refree.InputError, match=message):
            list(refree.load(model).score(refree.QuestFiles("y_test")))


@pytest.mark.parametrize(
    "text", ["1.5\t2\t\n", "1,5\t2\r\n\r\n", "1.5,2\n", "1,5;2", "1.5  2 \n", "1.5, 2\n"]
)
def test_quests_features_read_alike_with_any_separator(text, tmp_path):
    (tmp_path / "x").write_text(text)
    (row,) = refree.QuestFiles(tmp_path / "x")
    assert [row.number(name) for name in row.fields] == [1.5, 2]


def test_quests_features_may_be_quoted(tmp_path):
    (path := tmp_path / "features").write_text('"1"\t"0.5"\n"2"\t"-3"\n')
    rows = refree.QuestFiles(path)
    assert [list(map(row.number, row.fields)) for row in rows] == [[1, 0.5], [2, -3]]
