import json
import math
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import refree
from refree._util.storage import pack, unpack
from refree.features.batch import Batch
from refree.features.extractor import Extractor, needed_resources, usable_parts
from refree.features.families import FAMILIES
from refree.formats.reading import Reading
from refree.model.recipes import BUILT_IN, load_recipe
from refree.model.scoring import Scorer
from refree.neural.inference import predict
from refree.neural.sentence_encoder import SENTENCE_ENCODER, SentenceEncoder
from refree.records import SIDES, Segment
from refree.resources.familiarity import TRAINING_TEXT, Familiarity
from refree.resources.index import Index
from refree.text.tokens import tokenise
from refree.translators import with_every_translation
from tests.helpers import CORPUS, ROOT, TRAIN, labelled_rows, table

ODD_TEXTS = [
    "",
    " ",
    "?",
    '"A" - (b)',
    "Brief",
    "我爱你。",
    "ภาษาไทย",
    "\0\ud800👍",
    "1,5 " * 30,
    "der Vertrag " * 400,
]


@pytest.fixture(scope="module")
def segments():
    chance = random.Random(0)
    texts = [row[side] for row in labelled_rows()[:20] for side in ("source", "target")] + ODD_TEXTS
    real = [Segment(row["source"], row["target"]) for row in labelled_rows()[:20]]
    odd = [Segment(text, other) for text in ODD_TEXTS for other in chance.sample(texts, 2)]
    every = [*real, *odd, *(Segment(item.target, item.source) for item in odd), Segment("", "")]
    return [
        item._replace(alternatives=tuple(chance.sample(texts, chance.randrange(3))))
        for item in every
    ]


def table_of(extractor, segments):
    return next(extractor.extract([(segments, segments)])).table


@pytest.fixture(scope="module")
def settings(model, segments, parse_model, parse_rows, dcu_model):
    """Resources, inputs and segments: of pairs of texts, and of parses."""
    resources = {**model.extractor.resources, SENTENCE_ENCODER: SentenceEncoder()}
    trees = ["(())", "(NN plan)", "(S (X ?) (Y (X 我) (X 1,5)))", f"(S {'(NN plan) ' * 150})"]
    rows = [
        *parse_rows[140:170],
        *({"target": t, "second_parse": t, "parser_score": -9} for t in trees),
    ]
    reading, extractor = Scorer.of(parse_model, {}).reading, parse_model.extractor
    parses = [reading.segment(row, extractor.numbers) for row in reading.rows(rows)]
    dcu = dcu_model.extractor.resources
    pairs = with_every_translation(((None, one) for one in segments), dcu, Reading(), 1)
    return {
        "pair": (resources, SIDES, segments),
        "dcu": (dcu, SIDES, [segment for _, segment in pairs]),
        "parse": (extractor.resources, extractor.inputs, parses),
    }


def in_built_in_recipe(family):
    return any(f'"{family}"' in path.read_text("utf-8") for path in BUILT_IN.values())


PARSE_FAMILIES = (*load_recipe("rtm-tree").families, "evidence", "units")
DCU_FAMILIES = load_recipe("dcu-svr").families
# A family that is in no built-in recipe is tested on pairs of texts.
PAIR_FAMILIES = (
    *load_recipe("auto", "similarity").families,
    *(name for name in FAMILIES if not in_built_in_recipe(name)),
)
CASES = [
    *(("pair", name) for name in PAIR_FAMILIES),
    *(("parse", name) for name in PARSE_FAMILIES),
    *(("dcu", name) for name in DCU_FAMILIES),
]


def test_every_family_is_under_contract():
    assert {family for _, family in CASES} == FAMILIES.keys()


@pytest.mark.parametrize(("setting", "family"), CASES)
def test_contract(setting, family, settings):
    resources, inputs, segments = settings[setting]
    resources = {name: resources[name] for name in needed_resources([family], inputs, resources)}
    extractor, fitted = Extractor.fit([family], [], True, resources, segments, inputs=inputs)
    matrix = fitted.matrix
    assert matrix.shape[1] == len(extractor.columns) > 0
    assert all(name.startswith(family) and text for name, text in extractor.columns.items())
    assert np.isfinite(matrix).all()
    assert (matrix.std(axis=0, dtype=np.float64) > 0).mean() > (0.8 if setting == "pair" else 0.4)

    order = np.random.default_rng(0).permutation(len(segments))
    shuffled = table_of(extractor, [segments[row] for row in order])
    np.testing.assert_array_equal(shuffled.matrix, matrix[order])
    np.testing.assert_array_equal(shuffled.terms.values, fitted[order].terms.values)
    alone = [table_of(extractor, [segment]).matrix[0] for segment in segments]
    # The last steps of a network may round the final bit otherwise for a lone row.
    np.testing.assert_allclose(
        alone, matrix, rtol=0, atol=1e-5 * (family in ("pretrained", "meaning"))
    )

    tree, arrays = pack(extractor)
    loaded = unpack(json.loads(json.dumps(tree)), arrays)
    np.testing.assert_array_equal(table_of(loaded, segments).matrix, matrix)


@pytest.mark.parametrize(("setting", "family"), CASES)
def test_each_part_declares_what_it_reads_and_is_documented(setting, family, settings):
    resources, inputs, segments = settings[setting]
    for part in usable_parts(family, inputs, resources):
        declared = {
            name: resources[name] for name in (*part.needs, *part.also_uses) if name in resources
        }
        network = declared.get("network")
        predictions = network and next(predict(network, [(None, segments[:3])], 1, "cpu"))[1]
        columns = part.compute(Batch(segments[:3], declared, predictions, inputs))
        assert all(len(column.values) == 3 for column in columns)
    assert f"`{family}`" in (ROOT / "docs" / "features.md").read_text("utf-8")


def values(family, segment, **indexes):
    resources = {f"{side}-index": Index.of(tokenise(lines).keys) for side, lines in indexes.items()}
    extractor, found = Extractor.fit([family], [], False, resources, [segment])
    names = (name.partition(".")[2] for name in extractor.columns)
    return dict(zip(names, found.matrix[0].tolist(), strict=True))


def test_quest17_has_quests_columns_in_order(model):
    ids = [int(name[8:12]) for name in model.columns if name.startswith("quest17.")]
    expected = (
        "1001 1002 1006 1009 1012 1015 1022 1036 1046 1049 1050 1053 1054 1057 1058 1074 1075"
    )
    assert ids == list(map(int, expected.split()))


def test_quest17_on_worked_values():
    corpus = ["aa"] * 9 + ["b"] * 5 + ["c"] * 4 + ["d"] * 3 + ["e"]
    found = values("quest17", Segment("aa aa d, zzz?", "¿X x y?"), source=corpus)
    expected = {
        "1001_source_tokens": 6,
        "1002_target_tokens": 5,
        "1006_token_length": 10 / 6,
        "1015_tokens_per_type": 5 / 4,
        "1046_rare_1grams": 1 / 6,
        "1049_common_1grams": 2 / 6,
        "1058_seen_types": 2 / 5,
        "1074_source_punctuation": 2,
        "1075_target_punctuation": 2,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_lix_and_character_cosine_on_worked_values():
    lix = values("length", Segment("Readability matters. We test it.", ""))["source.lix"]
    assert lix == pytest.approx(5 / 2 + 100 * 2 / 5)
    assert values("characters", Segment("abab", "ABC"))["2gram.cosine"] == pytest.approx(
        2 / math.sqrt(10)
    )


def test_coverage_and_synthetic_scores_on_worked_values():
    segment, corpus = Segment("a b c z", ""), ["a b x", "c y", "q"]
    coverage = values("coverage", segment, source=corpus)
    assert coverage["source.1gram.seen"] == 3 / 4
    assert coverage["source.1&2gram.seen"] == pytest.approx(4 / 7)
    assert (coverage["source.1gram.recall@1"], coverage["source.1gram.recall@2"]) == (2 / 4, 3 / 4)
    assert coverage["source.1gram.gm@10"] == pytest.approx(math.sqrt(3 / 4 * 3 / 5))
    synthetic = values("synthetic", segment, source=corpus)
    assert synthetic["source.bleu"] == pytest.approx((4 / 5 * 2 / 4 * 1 / 3 * 1 / 2) ** 0.25)
    assert synthetic["source.nist"] == pytest.approx(3 * math.log2(6) / 4)


def test_relative_entropy_follows_the_definition():
    corpus, sentence = [f"a b w{n} " + "c " * n for n in range(20)], "a a c z"
    overall = Counter(" ".join(corpus).split())

    def distribution(line):
        words = line.split()
        return np.array(
            [
                0.9 * words.count(w) / len(words) + 0.1 * overall.get(w, 0.5) / overall.total()
                for w in [*overall, "z"]
            ]
        )

    p = distribution(sentence)
    expected = np.mean([(p * np.log2(p / distribution(line))).sum() for line in corpus])
    assert values("entropy", Segment(sentence, ""), source=corpus)[
        "source.avgD20"
    ] == pytest.approx(expected)


def test_consensus_on_worked_values():
    found = values("consensus", Segment("", "a b", ("a b", "c d")))
    assert found == pytest.approx({"f1": 1 / 2, "nist": 2 / 2, "bleu": (1 + (1 / 6) ** 0.25) / 2})


def test_mbr_takes_the_translation_that_the_others_agree_with(quick):
    corpus = [
        *table(CORPUS),
        *([f"zebra {n}", "Ein Zebra läuft weg"] for n in "abc"),
        ["zebra", "Nein"],
    ]
    rows = [*labelled_rows()[:40], {"source": "zebra now", "target": "Jetzt", "label": 1}]
    model = refree.train(
        rows, corpus=corpus, recipe=replace(quick, families=("mbr",)), for_text=["zebra x"]
    )
    risk = model.features([("zebra", "")])[0, list(model.columns).index("mbr.source.risk")]
    assert risk == pytest.approx((1 - (1 / 5 * 1 / 4 * 1 / 3 * 1 / 2) ** 0.25) / 3)


def test_a_training_row_is_as_unfamiliar_as_a_new_one():
    rows = [Segment(row["source"], row["target"]) for row in labelled_rows()[:30]]
    rows += [rows[0]._replace(target="Ganz anders")]
    groups = np.array([0, 0, *range(1, 29), 0])

    def features(kept):
        known = {TRAINING_TEXT: Familiarity.of([rows[row] for row in kept], groups[kept])}
        return Extractor.fit(["familiarity"], [], False, known, [rows[0], rows[-1]])[1].matrix

    np.testing.assert_array_equal(features(np.arange(31)), features(np.flatnonzero(groups)))
    assert 0.5 < features(np.arange(31))[0, 0] <= 1


def test_spacing_and_composition_change_no_feature(model):
    plain, odd = "Die Redakteurin prüft.", " Die\u00a0Redakteurin \t pru\u0308ft. "
    found = model.features([("The editor checks.", plain), ("The editor checks.", odd)])
    np.testing.assert_array_equal(*found)


def test_without_a_corpus_training_says_what_one_would_add(quick, caplog):
    model = refree.train(TRAIN, recipe=quick)
    assert not model.info()["holds_corpus_text"]
    assert {"quest17", "length", "characters", "overlap"} <= set(model.info()["families"])
    assert "--corpus would add" in caplog.text
    assert "perplexity" in caplog.text
